package io.tieredstore.redis;

import java.time.Duration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * The Redis that holds counters and membership.
 *
 * @param address read for its address, credentials and TLS
 * @param property the one that configures it, for messages
 * @param timeout how long a request is tried
 */
public record DurableRedisSettings(LettuceConnectionFactory address, String property, Duration timeout) {}
