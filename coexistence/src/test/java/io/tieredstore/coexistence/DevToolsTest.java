package io.tieredstore.coexistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.tieredstore.devservices.LocalServer;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The application in a JVM of its own, which DevTools restarts when a file changes. */
class DevToolsTest {
    private final Servers.Database database = Servers.Database.create();

    @TempDir
    private Path folder;

    @Test
    void restart_leavesNoThreadConnectionOrLeaseBehind() throws Exception {
        Path watched = Files.createDirectory(folder.resolve("classes"));
        try (LocalServer redis = Servers.newRedis();
                RedisClient client = RedisClient.create(RedisURI.Builder.redis("127.0.0.1", redis.port())
                        .withPassword(Servers.PASSWORD.toCharArray())
                        .build())) {
            RedisCommands<String, String> commands = client.connect().sync();
            Process shop = launch(watched, redis);
            try {
                assertThat(report(shop, 1)).isEqualTo("start=1 restartable=true amount=1 leftThreads=[]");
                List<Long> sqlConnections = sqlConnections();
                List<String> redisConnections = redisConnections(commands);
                List<String> leases = leases();

                Files.writeString(watched.resolve("changed.txt"), "");

                assertThat(report(shop, 2)).isEqualTo("start=2 restartable=true amount=1 leftThreads=[]");
                assertThat(leases()).hasSameSizeAs(leases).isNotEmpty().doesNotContainAnyElementsOf(leases);
                assertThat(redisConnections(commands)).isNotEmpty().doesNotContainAnyElementsOf(redisConnections);
                // The server notices that a binlog reader has gone only when it next sends to it.
                await().untilAsserted(() ->
                        assertThat(sqlConnections()).isNotEmpty().doesNotContainAnyElementsOf(sqlConnections));
                assertThat(log()).doesNotContain("memory leak", " ERROR ");
            } finally {
                shop.destroyForcibly().waitFor();
            }
        }
    }

    private Process launch(Path watched, LocalServer redis) throws IOException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                watched + File.pathSeparator + System.getProperty("java.class.path"),
                Shop.class.getName()));
        command.addAll(List.of(database.arguments(redis, "--shop.report=true")));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile())
                .start();
    }

    private String log() throws IOException {
        return Files.readString(folder.resolve("log"), StandardCharsets.ISO_8859_1);
    }

    private String report(Process shop, int start) throws IOException {
        var line = Pattern.compile(RestartReport.PREFIX + "(start=" + start + " .*])");
        await().atMost(Duration.ofMinutes(3))
                .until(() -> !shop.isAlive() || line.matcher(log()).find() || log().contains(" ERROR "));
        assertThat(log()).containsPattern(line);
        return line.matcher(log()).results().findFirst().orElseThrow().group(1);
    }

    private List<Long> sqlConnections() {
        return database.admin()
                .queryForList(
                        "SELECT id FROM information_schema.processlist WHERE user = ?", Long.class, database.name());
    }

    private static List<String> redisConnections(RedisCommands<String, String> redis) {
        String own = "id=" + redis.clientId();
        return redis.clientList()
                .lines()
                .map(line -> line.substring(0, line.indexOf(' ')))
                .filter(id -> !id.equals(own))
                .toList();
    }

    private List<String> leases() {
        return database.admin()
                .queryForList(
                        "SELECT CONCAT(name, ' ', holder) FROM tiered_lease WHERE expires > UTC_TIMESTAMP(6)",
                        String.class);
    }
}
