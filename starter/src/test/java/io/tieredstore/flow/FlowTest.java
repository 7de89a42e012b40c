package io.tieredstore.flow;

import static io.tieredstore.testing.Instance.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.hbase.HBaseCell;
import io.tieredstore.hbase.HBaseConnection;
import io.tieredstore.hbase.HBaseSettings;
import io.tieredstore.hbase.HBaseTable;
import io.tieredstore.hbase.RowRange;
import io.tieredstore.id.IdLayout;
import io.tieredstore.listener.Listeners;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.sql.DatabaseSettings;
import io.tieredstore.sql.Databases;
import io.tieredstore.testing.ChildInstance;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.Id;
import tools.jackson.databind.json.JsonMapper;

class FlowTest {

    @Sharded(shards = 2)
    record Card(@Id String id, String text, int revision, List<Integer> sizes, Instant at) {}

    interface Cards extends TieredRepository<Card, String> {}

    @Sharded
    @SuppressWarnings("ArrayRecordComponent")
    record Car(@Id Long id, DayOfWeek built, byte[] photo, BigDecimal price, boolean sold, UUID owner) {}

    interface Cars extends TieredRepository<Car, Long> {}

    record Stats(
            @Id Long postId, @Counter long likes, @Counter long views) {}

    interface AllStats extends TieredRepository<Stats, Long> {
        long incrementLikes(Long postId, long delta);

        void setCounters(Iterable<Stats> stats);
    }

    private static Instance.Builder flow(Instance.Builder application, String name, String entity, String to) {
        return application
                .with("tiered.databus.flows." + name + ".entity", entity)
                .with("tiered.databus.flows." + name + ".to", to);
    }

    @Test
    void redisFlows_holdEachRow_andRecoverFromFlushAndTruncate() {
        TestDatabase database = Servers.database();
        try (LocalServer redis = Servers.newRedis()) {
            Instance.Builder application =
                    Instance.on(database, Cards.class).with("spring.data.redis.port", redis.port());
            try (Instance before = application.start()) {
                before.get(Cards.class)
                        .save(new Card(
                                "old *",
                                "早 \"quoted\"",
                                1,
                                List.of(1, 2),
                                Instant.parse("2025-01-02T03:04:05.000006Z")));
            }
            flow(flow(application, "hashes", "card", "redis-hash"), "documents", "card", "redis-json")
                    .with("tiered.databus.flows.hashes.prefix", "c[a]rd:");
            Runnable holdsTheOldRow = () -> eventually().untilAsserted(() -> {
                assertThat(RedisAdmin.<Map<String, String>>on(redis, r -> r.hgetall("c[a]rd:old *")))
                        .isEqualTo(Map.of(
                                "id",
                                "old *",
                                "text",
                                bytesOf("早 \"quoted\""),
                                "revision",
                                "1",
                                "sizes",
                                "[1,2]",
                                "at",
                                "2025-01-02T03:04:05.000006Z"));
                assertThat(RedisAdmin.<String>on(redis, r -> r.get("tiered:documents:old *")))
                        .isEqualTo(
                                bytesOf(
                                        "{\"id\":\"old *\",\"text\":\"早 \\\"quoted\\\"\",\"revision\":1,\"sizes\":[1,2],\"at\":\"2025-01-02T03:04:05.000006Z\"}"));
            });

            try (Instance instance = application.start()) {
                holdsTheOldRow.run();
                RedisAdmin.on(redis, r -> r.flushall());
                holdsTheOldRow.run();

                RedisAdmin.on(redis, r -> r.set("card:mine", "kept"));
                instance.get(Cards.class).save(new Card("old *", null, 2, null, null));
                eventually()
                        .until(() -> RedisAdmin.on(redis, r -> r.hgetall("c[a]rd:old *"))
                                .equals(Map.of("id", "old *", "revision", "2")));

                database.tables("card").forEach(table -> database.sql().execute("TRUNCATE " + table));
                eventually()
                        .until(() ->
                                RedisAdmin.on(redis, r -> r.exists("c[a]rd:old *", "tiered:documents:old *")) == 0);
                assertThat(RedisAdmin.<String>on(redis, r -> r.get("card:mine")))
                        .isEqualTo("kept");
            }
        }
    }

    @Test
    void redisFlow_copiesBytesAndUnreadableValues_andRefillsWhenItsTargetChanges() {
        TestDatabase database = Servers.database();
        Instance.Builder application = flow(Instance.on(database, Cars.class), "cars", "car", "redis-hash");
        try (Instance instance = application.start()) {
            instance.get(Cars.class)
                    .save(new Car(
                            1L, DayOfWeek.MONDAY, new byte[] {0, -1}, new BigDecimal("100"), true, new UUID(0, 1)));
            database.sql().update("UPDATE car_0000 SET built = 'CATURDAY'");

            eventually()
                    .untilAsserted(() -> assertThat(RedisAdmin.<Map<String, String>>on(
                                    Servers.redis(), r -> r.hgetall("tiered:cars:1")))
                            .isEqualTo(Map.of(
                                    "id",
                                    "1",
                                    "built",
                                    "CATURDAY",
                                    "photo",
                                    "AP8=",
                                    "price",
                                    "100",
                                    "sold",
                                    "true",
                                    "owner",
                                    new UUID(0, 1).toString())));
        }
        try (Instance instance = flow(application, "cars", "car", "redis-json").start()) {
            eventually()
                    .until(() -> RedisAdmin.on(Servers.redis(), r -> r.type("tiered:cars:1"))
                            .equals("string"));
            assertThat(instance.get(Listeners.class).status("cars").parked()).isZero();
        }
    }

    // RedisAdmin shows each byte as one character.
    private static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), StandardCharsets.ISO_8859_1);
    }

    /** The instance that is killed. Its arguments are its properties. */
    static final class Leader {
        public static void main(String[] arguments) throws IOException {
            ChildInstance.run(Instance.of(Cards.class), arguments);
        }
    }

    @Test
    void leaderKilledUnderLoad_leavesBothMirrorsEqualToMySql(@TempDir Path logs) throws Exception {
        TestDatabase database = Servers.database();
        String quorum = "127.0.0.1:" + Servers.hbase().port();
        Instance.Builder application = flow(
                        flow(Instance.on(database, Cards.class), "killed-json", "card", "redis-json"),
                        "killed-wide",
                        "card",
                        "hbase")
                .with("tiered.hbase.quorum", quorum)
                .with("tiered.hbase.namespace", "flows")
                .with("tiered.hbase.regions", 2)
                .with("spring.data.redis.port", Servers.redis().port());
        Process leader = ChildInstance.start(Leader.class, application, logs.resolve("leader.log"));
        try {
            eventually()
                    .atMost(Duration.ofSeconds(90))
                    .ignoreExceptions()
                    .until(() -> database.sql()
                                    .queryForObject(
                                            "SELECT COUNT(*) FROM tiered_lease WHERE expires > UTC_TIMESTAMP(6) AND (name LIKE 'databus:%' OR name LIKE 'listener:%' AND state LIKE '%\"term\":2%')",
                                            Integer.class)
                            == 3);
            try (Instance survivor = application.startProven();
                    var databases =
                            new Databases(List.of(new DatabaseSettings("default", database.url(), "root", "", 2)));
                    var hbase = new HBaseConnection(
                            new HBaseSettings(List.of(quorum), "flows", 2, "SNAPPY", Duration.ofSeconds(15), Map.of()),
                            new Catalog(databases, IdLayout.DEFAULT, DdlMode.AUTO))) {
                Cards cards = survivor.get(Cards.class);
                var random = new Random(11);
                IntConsumer write = revision -> {
                    String id = "card " + random.nextInt(200);
                    if (random.nextInt(4) == 0) {
                        cards.deleteById(id);
                    } else {
                        cards.save(new Card(id, random.nextBoolean() ? null : "text", revision, null, null));
                    }
                };
                int revision = 0;
                while (revision < 1000 || (revision < 50_000 && inRedis().isEmpty())) {
                    write.accept(revision++);
                }
                assertThat(survivor.isLeader()).isFalse();
                assertThat(inRedis()).isNotEmpty();
                leader.destroyForcibly();
                IntStream.range(revision, revision + 150).forEach(write);

                Map<String, String> inMySql =
                        cards.scan().collect(Collectors.toMap(Card::id, card -> card.revision() + " " + card.text()));
                HBaseTable table = hbase.table("flow.killed-wide", "The test", null);
                eventually().untilAsserted(() -> assertThat(inRedis()).isEqualTo(inMySql));
                eventually().untilAsserted(() -> assertThat(inHBase(table)).isEqualTo(inMySql));
                eventually().until(() -> survivor.isLeader() && survivor.isProven());
            }
        } finally {
            leader.destroyForcibly();
        }
    }

    private static Map<String, String> inRedis() {
        return RedisAdmin.on(
                Servers.redis(),
                redis -> redis.keys("tiered:killed-json:*").stream()
                        .map(redis::get)
                        .filter(Objects::nonNull)
                        .map(json -> JsonMapper.shared().readValue(json, Card.class))
                        .collect(Collectors.toMap(Card::id, card -> card.revision() + " " + card.text())));
    }

    private static Map<String, String> inHBase(HBaseTable table) {
        return table.scan(new RowRange(new byte[0], new byte[] {-1, -1}, false, null), 1000)
                .map(row -> row.cells().stream()
                        .collect(Collectors.toMap(
                                (HBaseCell cell) -> new String(cell.qualifier(), UTF_8),
                                cell -> new String(cell.value(), UTF_8))))
                .collect(Collectors.toMap(
                        cells -> cells.get("id"), cells -> cells.get("revision") + " " + cells.get("text")));
    }

    @Test
    void counterFlow_mirrorsToATable_andRestoresAnEmptyRedis() {
        TestDatabase database = Servers.database();
        try (LocalServer redis = Servers.newRedis();
                Instance instance = flow(Instance.on(database, AllStats.class), "report", "stats", "mysql")
                        .with("tiered.databus.flows.report.interval", "100ms")
                        .with("tiered.counters.redis.url", "redis://127.0.0.1:" + redis.port())
                        .start()) {
            AllStats stats = instance.get(AllStats.class);
            CounterFlows flows = instance.get(CounterFlows.class);
            Supplier<List<Stats>> table = () -> database.sql()
                    .query(
                            "SELECT * FROM flow_report_0000 ORDER BY post_id",
                            (row, i) -> new Stats(row.getLong("post_id"), row.getLong("likes"), row.getLong("views")));
            var expected = new ArrayList<>(LongStream.range(0, 2500)
                    .mapToObj(id -> new Stats(id, id, Long.MAX_VALUE - id))
                    .toList());
            stats.setCounters(expected);
            eventually().until(() -> table.get().equals(expected));
            stats.deleteById(expected.remove(2499).postId());
            expected.set(1, new Stats(1L, stats.incrementLikes(1L, 9), Long.MAX_VALUE - 1));
            eventually().until(() -> table.get().equals(expected));
            assertThatThrownBy(() -> flows.restore("report"))
                    .isInstanceOf(InvalidDataAccessApiUsageException.class)
                    .hasMessageContaining("still has counters");

            RedisAdmin.on(redis, r -> r.flushall());
            assertThat(stats.incrementLikes(1L, 5)).isEqualTo(5);
            eventually().during(Duration.ofSeconds(2)).until(() -> table.get().equals(expected));

            assertThat(flows.restore("report")).isEqualTo(2499);
            expected.set(1, new Stats(1L, 15, Long.MAX_VALUE - 1));
            assertThat(stats.scan()).containsExactlyInAnyOrderElementsOf(expected);
            eventually().until(() -> table.get().equals(expected));
        }
    }
}
