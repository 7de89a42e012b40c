package io.tieredstore.redis;

import static java.util.stream.Collectors.joining;

import io.lettuce.core.RedisClient;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.api.async.RedisClusterAsyncCommands;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import io.lettuce.core.resource.ClientResources;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/**
 * A connection to Redis that is replaced in the background when it breaks or stops answering. A command is sent at most
 * once, and fails at once while there is no connection.
 */
public final class RedisLink implements AutoCloseable {

    private static final Duration CHECK_EVERY = Duration.ofMillis(100);
    private static final long PING_EVERY_NANOS = Duration.ofSeconds(1).toNanos();
    private static final Duration PING_TIMEOUT = Duration.ofSeconds(2);

    private record Connected(
            StatefulConnection<byte[], byte[]> connection, RedisClusterAsyncCommands<byte[], byte[]> commands) {}

    private final ClientResources resources = ClientResources.builder()
            .threadFactoryProvider(name -> Chore.threads("redis"))
            .build();
    private final LettuceConnectionFactory factory;
    private final List<Chore> chores = new CopyOnWriteArrayList<>();
    private volatile @Nullable Connected connected;
    private volatile long connectedAt = System.nanoTime();
    private volatile boolean distrusted;
    private volatile String connectFailure = "";
    private long pingedAt;

    public RedisLink(LettuceConnectionFactory application, Duration commandTimeout) {
        this.factory = RedisClients.like(application, resources, commandTimeout);
        chores.add(Chore.every(CHECK_EVERY, "redis-connection", this::keepConnected));
    }

    public RedisClusterAsyncCommands<byte[], byte[]> commands() {
        return current().commands();
    }

    /** When, by {@link System#nanoTime()}, the connection was last replaced. The server may have changed then. */
    public long connectedAt() {
        return connectedAt;
    }

    boolean isConnected() {
        return connected != null;
    }

    /** For faults that a ping does not show: a lost connection to one node of a cluster, or a demoted primary. */
    void replace() {
        distrusted = true;
    }

    boolean isCluster() {
        return factory.isClusterAware();
    }

    /** Why the last attempt to connect failed, or an empty text. */
    String connectFailure() {
        return connectFailure;
    }

    private Connected current() {
        Connected current = connected;
        if (current == null) {
            throw new TransientDataAccessResourceException(
                    "Redis is not connected. Check spring.data.redis and the server.");
        }
        return current;
    }

    /** Changes when any server that takes writes restarts or is replaced. */
    public String incarnation() {
        return info("server").stream()
                .map(info -> info.getProperty("run_id", ""))
                .sorted()
                .collect(joining(","));
    }

    /** One section of INFO from each server that takes writes. */
    public List<Properties> info(String section) {
        Connected current = current();
        var servers = new ArrayList<RedisClusterAsyncCommands<byte[], byte[]>>();
        if (current.connection() instanceof StatefulRedisClusterConnection<byte[], byte[]> cluster) {
            for (RedisClusterNode node : cluster.getPartitions()) {
                if (!node.hasNoSlots()) {
                    servers.add(cluster.getConnection(
                                    node.getUri().getHost(), node.getUri().getPort())
                            .async());
                }
            }
        } else {
            servers.add(current.commands());
        }
        return servers.stream()
                .map(server -> Waits.await(server.info(section), PING_TIMEOUT, "Redis"))
                .map(org.springframework.data.redis.connection.convert.Converters::toProperties)
                .toList();
    }

    private void keepConnected() {
        Connected current = connected;
        if (current != null
                && !distrusted
                && current.connection().isOpen()
                && System.nanoTime() - pingedAt < PING_EVERY_NANOS) {
            return;
        }
        if (current != null && (distrusted || !answers(current.commands()))) {
            connected = null;
            current.connection().close();
            current = null;
        }
        if (current == null) {
            try {
                current = connect();
                connectFailure = "";
            } catch (RuntimeException e) {
                connectFailure = Chore.describe(e);
                throw e;
            }
            distrusted = false;
            connectedAt = System.nanoTime();
            connected = current;
        }
        pingedAt = System.nanoTime();
    }

    private static boolean answers(io.lettuce.core.api.async.BaseRedisAsyncCommands<byte[], byte[]> commands) {
        try {
            Waits.await(commands.ping(), PING_TIMEOUT, "Redis");
            return true;
        } catch (RuntimeException e) {
            return false;
        }
    }

    private Connected connect() {
        if (factory.getRequiredNativeClient() instanceof RedisClusterClient cluster) {
            cluster.refreshPartitions();
            var connection = cluster.connect(ByteArrayCodec.INSTANCE);
            return new Connected(connection, connection.async());
        }
        var connection = ((RedisClient) factory.getRequiredNativeClient()).connect(ByteArrayCodec.INSTANCE);
        return new Connected(connection, connection.async());
    }

    /** Stays subscribed for as long as this link lives. Messages sent while it is disconnected are lost. */
    public void subscribe(byte[] channel, Consumer<byte[]> listener) {
        var subscription = new AtomicReference<@Nullable StatefulRedisPubSubConnection<byte[], byte[]>>();
        chores.add(Chore.every(Duration.ofMillis(250), "redis-subscription", () -> {
            var current = subscription.get();
            if (current == null || !answers(current.async())) {
                subscription.set(null);
                if (current != null) {
                    current.close();
                }
                subscription.set(openSubscription(channel, listener));
            }
        }));
    }

    private StatefulRedisPubSubConnection<byte[], byte[]> openSubscription(byte[] channel, Consumer<byte[]> listener) {
        StatefulRedisPubSubConnection<byte[], byte[]> connection =
                factory.getRequiredNativeClient() instanceof RedisClusterClient cluster
                        ? cluster.connectPubSub(ByteArrayCodec.INSTANCE)
                        : ((RedisClient) factory.getRequiredNativeClient()).connectPubSub(ByteArrayCodec.INSTANCE);
        connection.addListener(new RedisPubSubAdapter<>() {
            @Override
            public void message(byte[] from, byte[] message) {
                listener.accept(message);
            }
        });
        try {
            connection.sync().subscribe(channel);
            return connection;
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    @Override
    public void close() {
        chores.forEach(Chore::close);
        connected = null;
        factory.destroy();
        resources.shutdown(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
