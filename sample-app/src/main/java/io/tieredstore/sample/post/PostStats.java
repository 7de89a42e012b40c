package io.tieredstore.sample.post;

import io.tieredstore.annotation.Counter;
import org.springframework.data.annotation.Id;

/** Apart from {@link Post}, so that posts can still be read while Redis is down. */
public record PostStats(
        @Id Long postId,
        @Counter(floorAtZero = true) long likes,
        @Counter long reposts,
        @Counter long views) {}
