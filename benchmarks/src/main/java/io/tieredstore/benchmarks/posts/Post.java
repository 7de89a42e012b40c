package io.tieredstore.benchmarks.posts;

import static java.util.Objects.requireNonNull;

import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.benchmarks.harness.Texts;
import java.io.Serializable;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

/** Serializable for the rivals that need it. */
@Sharded(shards = Post.SHARDS, period = ShardPeriod.MONTH)
@IndexContent(owner = "authorId", index = "visibility")
public record Post(
        @Id @Nullable Long id,
        long authorId,
        Visibility visibility,
        String text,
        @Version @Nullable Long version) implements Serializable {
    public static final int SHARDS = 16;
    static final int TEXT_BYTES = 300;

    public enum Visibility {
        PUBLIC,
        FOLLOWERS
    }

    /** A post that is not stored yet. */
    static Post draft(long authorId, SplittableRandom random) {
        String text = Texts.of(TEXT_BYTES, random);
        Visibility visibility = random.nextInt(10) == 0 ? Visibility.FOLLOWERS : Visibility.PUBLIC;
        return new Post(null, authorId, visibility, text, null);
    }

    /** This post with another text, to be saved. */
    Post edited(SplittableRandom random) {
        return new Post(id, authorId, visibility, draft(authorId, random).text(), version);
    }

    public Post with(long newId, @Nullable Long newVersion) {
        return new Post(newId, authorId, visibility, text, newVersion);
    }

    /** The id of a stored post. */
    public long key() {
        return requireNonNull(id);
    }
}
