package io.tieredstore.autoconfigure;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.tieredstore.autoconfigure.TieredProperties.CounterProperties;
import io.tieredstore.autoconfigure.TieredProperties.RedisProperties;
import io.tieredstore.autoconfigure.TieredProperties.SentinelProperties;
import io.tieredstore.redis.DurableRedisSettings;
import io.tieredstore.support.TieredConfigurationException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Turns {@code tiered.counters} into the address of the Redis for counters and membership. */
final class CounterSettingsReader {

    private static final String OWN_REDIS = "tiered.counters.redis";

    private CounterSettingsReader() {}

    static DurableRedisSettings read(
            CounterProperties properties, LettuceConnectionFactory application, @Nullable SslBundles bundles) {
        Duration timeout = Objects.requireNonNullElse(properties.timeout(), Duration.ofSeconds(5));
        if (timeout.compareTo(Duration.ofMillis(100)) < 0 || timeout.compareTo(Duration.ofMinutes(10)) > 0) {
            throw new TieredConfigurationException(
                    "tiered.counters.timeout is " + timeout.toMillis() + " ms.",
                    "Set it from 100ms to 10m, with its unit.");
        }
        Integer replicas = properties.replicas();
        if (replicas != null && replicas < 0) {
            throw new TieredConfigurationException(
                    "tiered.counters.replicas is " + replicas + ".", "Set it to 0 or more, or leave it out.");
        }
        LettuceConnectionFactory own = address(properties.redis(), application, bundles);
        return own == null
                ? new DurableRedisSettings(
                        application, "spring.data.redis", timeout, properties.timeout() == null, replicas)
                : new DurableRedisSettings(own, OWN_REDIS, timeout, properties.timeout() == null, replicas);
    }

    // Neither the URL nor the parser's message is shown, since both can hold the password.
    private static RedisURI parse(String url) {
        try {
            var uri = URI.create(url);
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
    private static @Nullable LettuceConnectionFactory address(
            RedisProperties own, LettuceConnectionFactory application, @Nullable SslBundles bundles) {
        var client = LettuceClientConfiguration.builder();
        var given = new ArrayList<RedisConfiguration>();
        if (own.url() != null) {
            RedisURI uri = parse(own.url());
            client.apply(uri);
            given.add(LettuceConnectionFactory.createRedisConfiguration(uri));
        }
        if (own.sentinel().master() != null || !own.sentinel().nodes().isEmpty()) {
            given.add(sentinels(own.sentinel()));
        }
        if (!own.cluster().nodes().isEmpty()) {
            var cluster = new RedisClusterConfiguration();
            cluster.setClusterNodes(nodes(own.cluster().nodes(), "cluster"));
            given.add(cluster);
        }
        boolean tls = own.ssl().enabled() || own.ssl().bundle() != null;
        if (given.isEmpty()
                && !tls
                && own.username() == null
                && own.password() == null
                && own.sentinel().password() == null) {
            return null;
        }
        if (given.size() != 1) {
            throw new TieredConfigurationException(
                    OWN_REDIS + " names " + (given.isEmpty() ? "no" : "more than one") + " Redis.",
                    "Set exactly one of its url, sentinel.nodes and cluster.nodes.");
        }
        authenticate(given.get(0), own);
        if (tls) {
            client.useSsl();
        }
        application.getClientConfiguration().getClientOptions().ifPresent(client::clientOptions);
        Optional.ofNullable(own.ssl().bundle()).ifPresent(name -> client.clientOptions(optionsOf(name, bundles)));
        return new LettuceConnectionFactory(given.get(0), client.build());
    }

    private static RedisConfiguration sentinels(SentinelProperties properties) {
        if (properties.master() == null || properties.nodes().isEmpty()) {
            throw new TieredConfigurationException(
                    OWN_REDIS + ".sentinel is incomplete.", "Set both its master and its nodes.");
        }
        var sentinels = new RedisSentinelConfiguration().master(properties.master());
        sentinels.setSentinels(nodes(properties.nodes(), "sentinel"));
        return sentinels;
    }

    private static List<RedisNode> nodes(List<String> addresses, String group) {
        if (!addresses.stream().allMatch(address -> address.matches("[^\\s@/]+:\\d{1,5}"))) {
            throw badNodes(group);
        }
        try {
            return addresses.stream().map(RedisNode::fromString).toList();
        } catch (IllegalArgumentException e) {
            throw badNodes(group);
        }
    }

    private static TieredConfigurationException badNodes(String group) {
        return new TieredConfigurationException(
                OWN_REDIS + "." + group + ".nodes has an entry that is no address.", "List them as host:port.");
    }

    private static void authenticate(RedisConfiguration server, RedisProperties own) {
        if (server instanceof RedisConfiguration.WithPassword account
                && !account.getPassword().isPresent()) {
            account.setUsername(own.username());
            account.setPassword(RedisPassword.of(own.password()));
        }
        if (server instanceof RedisSentinelConfiguration sentinels
                && own.sentinel().password() != null) {
            sentinels.setSentinelUsername(own.sentinel().username());
            sentinels.setSentinelPassword(RedisPassword.of(own.sentinel().password()));
        }
    }

    private static ClientOptions optionsOf(String name, @Nullable SslBundles bundles) {
        if (bundles == null || !bundles.getBundleNames().contains(name)) {
            throw new TieredConfigurationException(
                    OWN_REDIS + ".ssl.bundle names '" + name + "', and there is no such bundle.",
                    "Define it under spring.ssl.bundle.");
        }
        SslBundle bundle = bundles.getBundle(name);
        var ssl = SslOptions.builder()
                .keyManager(bundle.getManagers().getKeyManagerFactory())
                .trustManager(bundle.getManagers().getTrustManagerFactory());
        Optional.ofNullable(bundle.getOptions().getCiphers()).ifPresent(ssl::cipherSuites);
        Optional.ofNullable(bundle.getOptions().getEnabledProtocols()).ifPresent(ssl::protocols);
        return ClientOptions.builder().sslOptions(ssl.build()).build();
    }
}
