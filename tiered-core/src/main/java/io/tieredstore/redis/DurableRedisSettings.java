package io.tieredstore.redis;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * The Redis that holds counters and membership.
 *
 * @param address read for its address, credentials and TLS
 * @param property the one that configures it, for messages
 * @param timeout how long a request is tried
 * @param replicas how many must have a change before it is acknowledged, or null for all that are in step
 */
public record DurableRedisSettings(
        LettuceConnectionFactory address,
        String property,
        Duration timeout,
        boolean timeoutIsDefault,
        @Nullable Integer replicas) {}
