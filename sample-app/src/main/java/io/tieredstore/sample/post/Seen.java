package io.tieredstore.sample.post;

import io.tieredstore.annotation.Membership;

/** That an account has viewed a post. One unseen post in a hundred, at most, is taken for seen. */
@Membership(expected = 1_000_000, falsePositiveRate = 0.01, window = "90d")
public record Seen(long accountId, long postId) {}
