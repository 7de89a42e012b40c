package io.tieredstore.sample.post;

import static java.util.Objects.requireNonNull;

import io.tieredstore.id.Ids;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A post as clients see it. Ids are strings, because JavaScript rounds numbers above 2^53. Counts are null while Redis is down. */
public record PostView(
        String id,
        String authorId,
        String text,
        Instant createdAt,
        long version,
        @Nullable Long likes,
        @Nullable Long reposts,
        @Nullable Long views) {

    static PostView of(Post post, @Nullable PostStats stats, Ids ids) {
        long id = requireNonNull(post.id());
        return new PostView(
                Long.toString(id),
                Long.toString(post.authorId()),
                post.text(),
                ids.decode(id).time(),
                requireNonNull(post.version()),
                stats == null ? null : stats.likes(),
                stats == null ? null : stats.reposts(),
                stats == null ? null : stats.views());
    }
}
