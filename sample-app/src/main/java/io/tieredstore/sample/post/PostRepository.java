package io.tieredstore.sample.post;

import io.tieredstore.repository.TieredRepository;
import io.tieredstore.sample.web.Problem;
import java.util.Collection;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Window;

public interface PostRepository extends TieredRepository<Post, Long> {

    Window<Post> findByAuthorIdOrderByIdDesc(long authorId, ScrollPosition position, Limit limit);

    Window<Post> findByAuthorIdInOrderByIdDesc(Collection<Long> authorIds, ScrollPosition position, Limit limit);

    Window<Long> findIdsByAuthorIdInOrderByIdDesc(Collection<Long> authorIds, ScrollPosition position, Limit limit);

    default Post require(long id) {
        return findById(id).orElseThrow(() -> Problem.notFound("post " + id));
    }
}
