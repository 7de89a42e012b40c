package io.tieredstore.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.resource.ClientResources;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Makes a client for the application's Redis: its address, credentials and TLS, with options that suit a cache. */
final class RedisClients {

    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);
    private static final int MAX_QUEUED_COMMANDS = 100_000;

    private RedisClients() {}

    static LettuceConnectionFactory like(
            LettuceConnectionFactory application, ClientResources resources, Duration timeout) {
        LettuceClientConfiguration theirs = application.getClientConfiguration();
        var ours = LettuceClientConfiguration.builder()
                .clientResources(resources)
                .commandTimeout(CONNECT_TIMEOUT)
                .shutdownQuietPeriod(Duration.ZERO)
                .clientOptions(options(application, timeout));
        theirs.getRedisCredentialsProviderFactory().ifPresent(ours::redisCredentialsProviderFactory);
        if (theirs.isUseSsl()) {
            var ssl = ours.useSsl().verifyPeer(theirs.getVerifyMode());
            if (theirs.isStartTls()) {
                ssl.startTls();
            }
        }
        var factory = new LettuceConnectionFactory(address(application), ours.build());
        factory.afterPropertiesSet();
        factory.start();
        return factory;
    }

    private static RedisConfiguration address(LettuceConnectionFactory application) {
        return Stream.<@Nullable RedisConfiguration>of(
                        application.getClusterConfiguration(),
                        application.getSentinelConfiguration(),
                        application.getSocketConfiguration())
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(application::getStandaloneConfiguration);
    }

    private static ClientOptions options(LettuceConnectionFactory application, Duration timeout) {
        // Lettuce's own reconnection resends commands, and hides that the server may be another one now.
        var options = ClientOptions.builder()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .requestQueueSize(MAX_QUEUED_COMMANDS)
                .socketOptions(
                        SocketOptions.builder().connectTimeout(CONNECT_TIMEOUT).build())
                .timeoutOptions(TimeoutOptions.enabled(timeout));
        application
                .getClientConfiguration()
                .getClientOptions()
                .ifPresent(theirs -> options.sslOptions(theirs.getSslOptions()));
        return !application.isClusterAware()
                ? options.build()
                : ClusterClientOptions.builder(options.build())
                        .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                                .enablePeriodicRefresh(Duration.ofSeconds(5))
                                .build())
                        .build();
    }
}
