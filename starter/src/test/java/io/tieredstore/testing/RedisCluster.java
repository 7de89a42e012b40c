package io.tieredstore.testing;

import io.lettuce.core.MigrateArgs;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.StatusOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.tieredstore.devservices.LocalServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Three Redis primaries that share the slots. It needs Redis 7 or later. */
public final class RedisCluster implements AutoCloseable {

    private static final int SLOTS = 16384;

    private final List<LocalServer> nodes = new ArrayList<>();

    public RedisCluster() {
        Servers.required("REDISSERVER");
        int firstBus = freePort();
        for (int i = 0; i < 3; i++) {
            int bus = i == 0 ? firstBus : freePort();
            LocalServer node = Servers.newRedis("--cluster-enabled", "yes", "--cluster-port", Integer.toString(bus));
            nodes.add(node);
            cluster(node, "ADDSLOTSRANGE", SLOTS * i / 3, SLOTS * (i + 1) / 3 - 1);
            if (i > 0) {
                cluster(node, "MEET", "127.0.0.1", nodes.get(0).port(), firstBus);
            }
        }
        Instance.eventually()
                .until(() -> nodes.stream()
                        .allMatch(node -> RedisAdmin.on(node, redis -> redis.clusterInfo())
                                .contains("cluster_state:ok")));
    }

    public List<LocalServer> nodes() {
        return nodes;
    }

    /** Moves the slot of a key as resharding does, one key at a time, and runs {@code between} after each. */
    public void moveSlotOf(String key, LocalServer from, LocalServer to, Runnable between) {
        int slot = RedisAdmin.on(from, redis -> redis.clusterKeyslot(key)).intValue();
        String target = RedisAdmin.on(to, redis -> redis.clusterMyId());
        cluster(to, "SETSLOT", slot, "IMPORTING", RedisAdmin.on(from, redis -> redis.clusterMyId()));
        cluster(from, "SETSLOT", slot, "MIGRATING", target);
        for (String moved : RedisAdmin.on(from, redis -> redis.clusterGetKeysInSlot(slot, 1000))) {
            RedisAdmin.on(
                    from, redis -> redis.migrate("127.0.0.1", to.port(), 0, 5000, MigrateArgs.Builder.key(moved)));
            between.run();
        }
        cluster(to, "SETSLOT", slot, "NODE", target);
        cluster(from, "SETSLOT", slot, "NODE", target);
    }

    private static void cluster(LocalServer node, Object... words) {
        var arguments = new CommandArgs<>(StringCodec.UTF8);
        Stream.of(words).forEach(word -> arguments.add(word.toString()));
        RedisAdmin.on(
                node, redis -> redis.dispatch(CommandType.CLUSTER, new StatusOutput<>(StringCodec.UTF8), arguments));
    }

    private static int freePort() {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        nodes.forEach(LocalServer::close);
    }
}
