package io.tieredstore.benchmarks.counters;

import io.tieredstore.annotation.Counter;
import io.tieredstore.support.Hashes;
import java.util.SplittableRandom;
import org.springframework.data.annotation.Id;

/** Four counters of a post. */
public record PostStats(
        @Id Long postId,
        @Counter long likes,
        @Counter long reposts,
        @Counter long comments,
        @Counter long views) {

    /** Ids as a busy site issues them: rising with time, and far apart. */
    static long id(long seed, long number) {
        return (1L << 61) + (number << 26) + (Hashes.of(seed + number) >>> 38);
    }

    /** Most posts get little attention and a few a great deal: half have under 40 views, one in a hundred over 2,000. */
    static PostStats typical(long postId, SplittableRandom random) {
        long views = (long) (20 / (1 - random.nextDouble()));
        return new PostStats(
                postId,
                random.nextLong(views / 4),
                random.nextLong(views / 20 + 1),
                random.nextLong(views / 10),
                views);
    }
}
