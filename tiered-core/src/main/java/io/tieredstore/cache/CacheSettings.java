package io.tieredstore.cache;

import java.time.Duration;
import java.util.List;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * The servers and limits that all regions share.
 *
 * @param redis the application's own factory, read for its address, credentials and TLS
 * @param localBytes the heap that all local tiers may take together
 */
public record CacheSettings(
        LettuceConnectionFactory redis, List<String> memcachedServers, long localBytes, Duration maxStaleness) {}
