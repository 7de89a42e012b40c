package io.tieredstore.testing;

import static io.tieredstore.testing.Instance.eventually;
import static java.util.stream.Collectors.joining;

import io.lettuce.core.RedisLoadingException;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.MapOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.devservices.LocalServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.util.FileSystemUtils;

/** A primary, two replicas, and three sentinels that have a password of their own. */
public final class RedisSentinels extends ReplicatedRedis {

    private static final String NAME = "main";
    private static final String SENTINEL_PASSWORD = "w4tch";

    private final Map<LocalServer, Integer> sentinels = new LinkedHashMap<>();

    public RedisSentinels() {
        LocalServer primary = start();
        follow(start(), primary);
        follow(start(), primary);
        eventually().until(() -> isInOrder(1));
        for (int i = 0; i < 3; i++) {
            int tlsPort = freePort();
            LocalServer sentinel = closer.add(LocalServers.redis(launcher(primary, tlsPort)));
            sentinels.put(sentinel, tlsPort);
            hurry(sentinel);
        }
        awaitOrder();
    }

    public void restartSentinel(LocalServer sentinel) {
        sentinel.restart();
        hurry(sentinel);
        awaitOrder();
    }

    private static void hurry(LocalServer sentinel) {
        sentinel(sentinel, "DEBUG", "PUBLISH-PERIOD", 300, "INFO-PERIOD", 500, "PING-PERIOD", 200, "TILT-PERIOD", 500);
    }

    // A sentinel needs a file as its first argument, and takes only the address and port of the usual ones.
    private Path launcher(LocalServer primary, int tlsPort) {
        try {
            Path directory = Files.createTempDirectory("tiered-sentinel");
            closer.add(() -> FileSystemUtils.deleteRecursively(directory));
            Path settings = Files.writeString(directory.resolve("sentinel.conf"), """
                    requirepass %2$s
                    sentinel monitor %1$s 127.0.0.1 %3$d 2
                    sentinel auth-pass %1$s %4$s
                    sentinel down-after-milliseconds %1$s 1000
                    sentinel failover-timeout %1$s 2000
                    sentinel parallel-syncs %1$s 2
                    """.formatted(
                            NAME, SENTINEL_PASSWORD, tlsPort(primary), PASSWORD));
            Path script = Files.writeString(
                    directory.resolve("sentinel"),
                    "#!/bin/sh\nexec '%s' '%s' --sentinel $1 $2 $3 $4 %s\n"
                            .formatted(
                                    Servers.required("REDISSERVER"),
                                    settings,
                                    String.join(" ", Certificate.shared().serverArguments(tlsPort))));
            return Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    Map<String, String> addresses() {
        return Map.of(
                "sentinel.master", NAME,
                "sentinel.password", SENTINEL_PASSWORD,
                "sentinel.nodes",
                        sentinels.values().stream()
                                .map(port -> "127.0.0.1:" + port)
                                .collect(joining(",")));
    }

    public List<LocalServer> sentinels() {
        return List.copyOf(sentinels.keySet());
    }

    @Override
    public LocalServer primaryOf(String key) {
        return primary();
    }

    private LocalServer primary() {
        int port = Integer.parseInt(describe(sentinels().get(0)).get("port"));
        return servers().stream()
                .filter(server -> tlsPort(server) == port)
                .findFirst()
                .orElseThrow();
    }

    @Override
    public void failOver(LocalServer primary) {
        eventually().ignoreExceptions().untilAsserted(() -> sentinel(sentinels().get(0), "FAILOVER", NAME));
        eventually().until(() -> !primary().equals(primary));
        awaitOrder();
    }

    // These servers have no file in which to remember whom they follow.
    @Override
    public void restart(LocalServer server) {
        server.kill();
        eventually().until(() -> !primary().equals(server));
        server.restart();
        follow(server, primary());
        awaitOrder();
    }

    private void awaitOrder() {
        eventually()
                .pollInterval(Duration.ofMillis(100))
                .until(() -> isInOrder(1)
                        && sentinels().stream()
                                .map(RedisSentinels::describe)
                                .allMatch(known -> known.get("flags").equals("master")
                                        && known.get("port").equals(Integer.toString(tlsPort(primary())))
                                        && known.get("num-slaves").equals("2")
                                        && known.get("num-other-sentinels").equals("2")));
    }

    private void follow(LocalServer replica, LocalServer primary) {
        // With a password, a server counts as started while it still loads its file.
        eventually()
                .ignoreException(RedisLoadingException.class)
                .untilAsserted(() -> on(replica, redis -> redis.replicaof("127.0.0.1", tlsPort(primary))));
    }

    private static Map<String, String> describe(LocalServer sentinel) {
        var arguments = new CommandArgs<>(StringCodec.UTF8).add("MASTER").add(NAME);
        return RedisAdmin.on(
                sentinel,
                SENTINEL_PASSWORD,
                redis -> redis.dispatch(CommandType.SENTINEL, new MapOutput<>(StringCodec.UTF8), arguments));
    }

    private static void sentinel(LocalServer sentinel, Object... words) {
        RedisAdmin.run(sentinel, SENTINEL_PASSWORD, CommandType.SENTINEL, words);
    }
}
