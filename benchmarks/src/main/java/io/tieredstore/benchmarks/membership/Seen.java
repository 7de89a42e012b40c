package io.tieredstore.benchmarks.membership;

import io.tieredstore.annotation.Membership;

/** That a user has seen a post. */
@Membership(expected = Seen.EXPECTED, falsePositiveRate = Seen.RATE)
public record Seen(long userId, long postId) {
    static final long EXPECTED = 1_000_000;
    static final double RATE = 0.01;
}
