package io.tieredstore.sample.follow;

import io.tieredstore.repository.TieredRepository;
import java.util.List;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;

public interface FollowRepository extends TieredRepository<Follow, String> {

    Window<Follow> findByFollowerIdOrderByIdAsc(long followerId, ScrollPosition position, Limit limit);

    Window<Follow> findByFolloweeIdOrderByIdAsc(long followeeId, ScrollPosition position, Limit limit);

    long countByFollowerId(long followerId);

    List<String> findIdsByFollowerId(long followerId);

    /** Reads the index alone: the keys say all that is needed. */
    default List<Long> followeesOf(long followerId) {
        return findIdsByFollowerId(followerId).stream().map(Follow::followeeIn).toList();
    }
}
