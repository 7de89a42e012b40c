package io.tieredstore.redis;

import static java.util.Objects.requireNonNull;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.resource.ClientResources;
import io.tieredstore.support.Alarm;
import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisSocketConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;

/** What the application's factory says of its Redis: where it is, the credentials and TLS. */
final class RedisAddress {

    static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(2);

    private static final int MAX_QUEUED_COMMANDS = 100_000;

    private final LettuceClientConfiguration client;
    private final RedisConfiguration servers;
    private final RedisCredentialsProviderFactory credentials;

    RedisAddress(LettuceConnectionFactory application) {
        this.client = application.getClientConfiguration();
        // No getter shows a static list of a primary and its replicas.
        Object given = new DirectFieldAccessor(application).getPropertyValue("configuration");
        this.servers = given instanceof RedisConfiguration known ? known : application.getStandaloneConfiguration();
        this.credentials = client.getRedisCredentialsProviderFactory().orElse(new RedisCredentialsProviderFactory() {});
    }

    Topology topology(RedisClient redis, RedisServers known, Alarm news) {
        if (servers instanceof RedisClusterConfiguration cluster) {
            return new ClusterTopology(
                    this,
                    known,
                    cluster.getClusterNodes().stream().map(this::server).toList());
        }
        if (servers instanceof RedisSentinelConfiguration sentinels) {
            List<RedisURI> uris = sentinels.getSentinels().stream()
                    .map(node -> secured(
                            RedisURI.Builder.redis(node.getRequiredHost(), node.getRequiredPort()),
                            credentials.createSentinelCredentialsProvider(sentinels)))
                    .toList();
            String name = requireNonNull(requireNonNull(sentinels.getMaster()).getName());
            return new SentinelTopology(this, known, redis, name, uris, news);
        }
        if (servers instanceof RedisSocketConfiguration socket) {
            return new FixedTopology(known, List.of(server(RedisURI.Builder.socket(socket.getSocket()))));
        }
        List<RedisStandaloneConfiguration> nodes = servers instanceof RedisStaticMasterReplicaConfiguration list
                ? list.getNodes()
                : List.of((RedisStandaloneConfiguration) servers);
        return new FixedTopology(
                known,
                nodes.stream()
                        .map(node -> server(node.getHostName(), node.getPort()))
                        .toList());
    }

    boolean isCluster() {
        return servers instanceof RedisClusterConfiguration;
    }

    boolean isSingle() {
        return servers instanceof RedisStandaloneConfiguration;
    }

    RedisURI server(String host, int port) {
        return server(RedisURI.Builder.redis(host, port));
    }

    private RedisURI server(RedisNode node) {
        return server(node.getRequiredHost(), node.getRequiredPort());
    }

    private RedisURI server(RedisURI.Builder place) {
        return secured(
                place.withDatabase(RedisConfiguration.getDatabaseOrElse(servers, () -> 0)),
                credentials.createCredentialsProvider(servers));
    }

    private RedisURI secured(RedisURI.Builder place, @Nullable RedisCredentialsProvider account) {
        RedisURI uri = place.withTimeout(CONNECT_TIMEOUT).build();
        uri.setSsl(client.isUseSsl());
        uri.setVerifyPeer(client.getVerifyMode());
        uri.setStartTls(client.isStartTls());
        Optional.ofNullable(account).ifPresent(uri::setCredentialsProvider);
        return uri;
    }

    ClientResources newResources() {
        var resources = ClientResources.builder().threadFactoryProvider(name -> Chore.threads("redis"));
        client.getClientResources()
                .ifPresent(theirs -> resources.socketAddressResolver(theirs.socketAddressResolver()));
        return resources.build();
    }

    ClientOptions options(Duration commandTimeout) {
        // Lettuce's own reconnection resends commands, and hides that the server may be another one now.
        var options = ClientOptions.builder()
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .requestQueueSize(MAX_QUEUED_COMMANDS)
                .socketOptions(
                        SocketOptions.builder().connectTimeout(CONNECT_TIMEOUT).build())
                .timeoutOptions(TimeoutOptions.enabled(commandTimeout));
        client.getClientOptions().ifPresent(theirs -> options.sslOptions(theirs.getSslOptions()));
        return options.build();
    }

    /** A server's place, without its credentials. */
    static String nameOf(RedisURI uri) {
        return uri.getSocket() != null ? uri.getSocket() : uri.getHost() + ":" + uri.getPort();
    }
}
