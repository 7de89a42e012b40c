package io.tieredstore.sample.post;

import static java.util.Objects.requireNonNull;

import io.tieredstore.id.Ids;
import java.time.Instant;

/** A post as clients see it. Ids are strings, because JavaScript rounds numbers above 2^53. */
public record PostView(String id, String authorId, String text, Instant createdAt, long version) {

    public static PostView of(Post post, Ids ids) {
        long id = requireNonNull(post.id());
        return new PostView(
                Long.toString(id),
                Long.toString(post.authorId()),
                post.text(),
                ids.decode(id).time(),
                requireNonNull(post.version()));
    }
}
