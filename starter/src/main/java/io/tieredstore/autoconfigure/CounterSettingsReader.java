package io.tieredstore.autoconfigure;

import io.lettuce.core.RedisURI;
import io.tieredstore.autoconfigure.TieredProperties.CounterProperties;
import io.tieredstore.autoconfigure.TieredProperties.RedisProperties;
import io.tieredstore.redis.DurableRedisSettings;
import io.tieredstore.support.TieredConfigurationException;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Turns {@code tiered.counters} into the address of the Redis for counters and membership. */
final class CounterSettingsReader {

    private static final String OWN_REDIS = "tiered.counters.redis";

    private CounterSettingsReader() {}

    static DurableRedisSettings read(CounterProperties properties, LettuceConnectionFactory application) {
        Duration timeout = properties.timeout();
        if (timeout.compareTo(Duration.ofMillis(100)) < 0 || timeout.compareTo(Duration.ofMinutes(10)) > 0) {
            throw new TieredConfigurationException(
                    "tiered.counters.timeout is " + timeout.toMillis() + " ms.",
                    "Set it from 100ms to 10m, with its unit.");
        }
        RedisProperties own = properties.redis();
        if (own.url() == null && !own.cluster()) {
            return new DurableRedisSettings(application, "spring.data.redis", timeout);
        }
        return new DurableRedisSettings(address(parse(own.url()), own.cluster(), application), OWN_REDIS, timeout);
    }

    // Neither the URL nor the parser's message is shown, since both can hold the password.
    private static RedisURI parse(@Nullable String url) {
        try {
            var uri = URI.create(Objects.toString(url, ""));
            // A bare # or ? in a password would make a host of its first half, and hosts are logged.
            if (uri.toString().contains("@")
                    && !Objects.toString(uri.getRawAuthority(), "").contains("@")) {
                throw badUrl();
            }
            return RedisURI.create(uri);
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw badUrl();
        }
    }

    private static TieredConfigurationException badUrl() {
        return new TieredConfigurationException(
                OWN_REDIS + ".url is not the URL of a Redis.",
                "Write it as redis://[[user]:password@]host[:port][/database], with rediss:// for TLS and the password percent-encoded.");
    }

    // Never started: the engine reads the address from it and makes its own client.
    private static LettuceConnectionFactory address(
            RedisURI uri, boolean cluster, LettuceConnectionFactory application) {
        var client = LettuceClientConfiguration.builder().apply(uri);
        application.getClientConfiguration().getClientOptions().ifPresent(client::clientOptions);
        RedisConfiguration server = LettuceConnectionFactory.createRedisConfiguration(uri);
        if (!(server instanceof RedisStandaloneConfiguration node)) {
            if (cluster) {
                throw badUrl();
            }
            return new LettuceConnectionFactory(server, client.build());
        }
        if (!cluster) {
            return new LettuceConnectionFactory(node, client.build());
        }
        var nodes = new RedisClusterConfiguration().clusterNode(node.getHostName(), node.getPort());
        nodes.setUsername(node.getUsername());
        nodes.setPassword(node.getPassword());
        return new LettuceConnectionFactory(nodes, client.build());
    }
}
