package io.tieredstore.benchmarks.posts;

import io.tieredstore.repository.TieredRepository;
import java.util.Collection;
import java.util.List;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;

public interface PostRepository extends TieredRepository<Post, Long> {
    Window<Post> findByAuthorIdOrderByIdDesc(long authorId, ScrollPosition position, Limit limit);

    List<Post> findByAuthorIdInOrderByIdDesc(Collection<Long> authorIds, Limit limit);
}
