package io.tieredstore.manual;

import io.tieredstore.annotation.Sharded;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.repository.TieredRepository;
import org.slf4j.Logger;
import org.springframework.data.annotation.Id;

/** What every example may use without declaring it. A page's own declarations hide these. */
public class Given {
    @Sharded
    public record Post(@Id Long id, long authorId, String text) {}

    public interface PostRepository extends TieredRepository<Post, Long> {}

    public static PostRepository posts;
    public static TieredOperations operations;
    public static Logger log;
}
