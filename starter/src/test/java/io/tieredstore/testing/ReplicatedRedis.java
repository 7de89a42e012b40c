package io.tieredstore.testing;

import static java.util.stream.Collectors.joining;

import io.lettuce.core.KillArgs;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.api.sync.RedisCommands;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.support.Closer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.springframework.util.StringUtils;

/** Redis servers that fail over by themselves. The application needs TLS and a password. It needs Redis 7.2 or later. */
public abstract class ReplicatedRedis implements AutoCloseable {

    static final String PASSWORD = "s3cret";

    final Closer closer = new Closer();
    private final Map<LocalServer, Integer> tlsPorts = new LinkedHashMap<>();

    /** The properties that lead to it, under {@code spring.data.redis} or {@code tiered.counters.redis}. */
    public Map<String, String> properties(String prefix) {
        var properties = new HashMap<>(Certificate.shared().bundleProperties());
        properties.put(prefix + ".ssl.bundle", Certificate.BUNDLE);
        properties.put(prefix + ".password", PASSWORD);
        addresses().forEach((name, value) -> properties.put(prefix + "." + name, value));
        return properties;
    }

    abstract Map<String, String> addresses();

    public abstract LocalServer primaryOf(String key);

    /** Has a replica take over from a primary that keeps running, and waits until all is in order again. */
    public abstract void failOver(LocalServer primary);

    /** Kills a server if it is running, starts it again, and waits until all is in order. */
    public abstract void restart(LocalServer server);

    final LocalServer start(String... more) {
        Servers.required("REDISSERVER");
        int tlsPort = freePort();
        var arguments = new ArrayList<>(Certificate.shared().serverArguments(tlsPort));
        arguments.addAll(
                List.of("--requirepass", PASSWORD, "--masterauth", PASSWORD, "--repl-diskless-sync-delay", "0"));
        arguments.addAll(List.of(more));
        LocalServer server = closer.add(Servers.newRedis(arguments.toArray(String[]::new)));
        tlsPorts.put(server, tlsPort);
        return server;
    }

    /** Those that hold data. */
    public List<LocalServer> servers() {
        return List.copyOf(tlsPorts.keySet());
    }

    final int tlsPort(LocalServer server) {
        return tlsPorts.get(server);
    }

    public <T> T on(LocalServer server, Function<RedisCommands<String, String>, T> commands) {
        try {
            return RedisAdmin.on(server, PASSWORD, commands);
        } catch (RedisConnectionException e) {
            // A sentinel that gives a server another role kills its clients, also one that is just connecting.
            return RedisAdmin.on(server, PASSWORD, commands);
        }
    }

    public boolean isPrimary(LocalServer server) {
        return replication(server).contains("role:master");
    }

    public List<LocalServer> replicasOf(LocalServer primary) {
        return servers().stream()
                .filter(server -> replication(server).contains("master_port:" + tlsPort(primary) + "\r"))
                .toList();
    }

    /** Cuts a primary's replicas off, and keeps them so until the result is run. */
    public Runnable cutReplicasOf(LocalServer primary) {
        List<LocalServer> replicas = replicasOf(primary);
        replicas.forEach(replica -> on(replica, redis -> redis.configSet("masterauth", "wrong")));
        on(primary, redis -> redis.clientKill(KillArgs.Builder.typeSlave()));
        return () -> replicas.forEach(replica -> on(replica, redis -> redis.configSet("masterauth", PASSWORD)));
    }

    /** Whether so many servers are primaries, and all others are in step with one. */
    final boolean isInOrder(int primaries) {
        String all = servers().stream().map(this::replication).collect(joining());
        return StringUtils.countOccurrencesOf(all, "role:master") == primaries
                && StringUtils.countOccurrencesOf(all, "master_link_status:up")
                        == servers().size() - primaries
                && StringUtils.countOccurrencesOf(all, "state=online")
                        == servers().size() - primaries;
    }

    /** Empty if the server is down. */
    private String replication(LocalServer server) {
        return ProcessHandle.of(server.pid()).isPresent() ? on(server, redis -> redis.info("replication")) : "";
    }

    // Below the range from which outgoing connections get their ports, or one could take it during a restart.
    static int freePort() {
        for (int attempt = 0; ; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(10_000, 20_000);
            try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException e) {
                if (attempt == 100) {
                    throw new UncheckedIOException(e);
                }
            }
        }
    }

    @Override
    public void close() {
        closer.close();
    }
}
