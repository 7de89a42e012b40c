package io.tieredstore.monitor;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.tieredstore.actuate.TieredHealthIndicator;
import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.IndexContent;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.sql.DatabaseSettings;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Meters;
import io.tieredstore.support.Waits;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.ibatis.annotations.Param;
import org.apache.ibatis.annotations.Select;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.Status;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.dao.TransientDataAccessException;
import org.springframework.data.annotation.Id;
import org.springframework.data.annotation.Version;

/** One instance on two databases, each of which it reaches through a proxy, as it does Redis. */
class MonitoringTest {

    private static final long SLOW_MILLIS = 150;
    private static final long OWNER = 918_273_645;

    @Sharded(shards = 2)
    @IndexContent(owner = "owner")
    @Cached(tier = CacheTier.NONE, local = false)
    record Note(
            @Id Long id, long owner, String text, @Version Long version) {}

    interface Notes extends TieredRepository<Note, Long> {
        long countByOwner(long owner);
    }

    @Sharded
    @Cached(local = false)
    record Page(@Id Long id, String text) {}

    interface Pages extends TieredRepository<Page, Long> {}

    @Sharded
    record Hot(@Id Long id, String text) {}

    interface Hots extends TieredRepository<Hot, Long> {}

    interface Search {
        @Select("SELECT COUNT(*) FROM ${table} WHERE text = #{text} OR text = 'literal-secret'")
        int count(@Param("text") String text);
    }

    private static final Closer CLOSER = new Closer();

    private static TestDatabase home;
    private static TcpProxy homeProxy;
    private static TcpProxy otherProxy;
    private static TcpProxy redisProxy;
    private static Instance instance;

    private final Notes notes = instance.get(Notes.class);
    private final MeterRegistry meters = instance.get(MeterRegistry.class);

    @BeforeAll
    static void start() {
        home = Servers.database();
        homeProxy = CLOSER.add(TcpProxy.to(home.port()));
        otherProxy = CLOSER.add(TcpProxy.to(home.port()));
        redisProxy = CLOSER.add(TcpProxy.to(Servers.redis().port()));
        instance = CLOSER.add(Instance.of(Notes.class, Pages.class, Hots.class)
                .database("a", home.via(homeProxy.port()))
                .database("b", Servers.database().via(otherProxy.port()))
                .with("spring.data.redis.port", redisProxy.port())
                .with("tiered.monitoring.slow-query", SLOW_MILLIS + "ms")
                .startProven());
    }

    @AfterAll
    static void stop() {
        CLOSER.close();
    }

    @Test
    void slowQuery_ofADerivedMethod_hasItsMethodAndPlanButNoValue() {
        notes.save(new Note(null, OWNER, "text", null));

        slowly(List.of(homeProxy, otherProxy), "COUNT(*) FROM `note_by_owner", () -> notes.countByOwner(OWNER));

        SlowMethod.Query query = explained("Notes.countByOwner");
        assertThat(query.sql()).contains("COUNT(*)", "_* WHERE owner=?");
        assertThat(query.maxMillis()).isGreaterThanOrEqualTo(SLOW_MILLIS);
        assertThat(query.plan().get(0).key()).isEqualTo("PRIMARY");
        assertThat(slowQueries().toString()).doesNotContain(Long.toString(OWNER));
    }

    @Test
    void slowQuery_onAnotherThreadOrPastTheChain_hasItsCallersMethod() {
        List<Long> ids = LongStream.rangeClosed(7001, 7020).boxed().toList();

        // One of the two databases is read on the caller's thread, and one is not.
        for (TcpProxy proxy : List.of(homeProxy, otherProxy)) {
            slowly(List.of(proxy), "`version` FROM `note_", () -> notes.findAllById(ids));
        }
        notes.findById(7000L);
        slowly(List.of(homeProxy, otherProxy), "`id`=7000", () -> notes.findById(7000L));

        assertThat(explained("Notes.findAllById").count()).isGreaterThanOrEqualTo(2);
        assertThat(explained("Notes.findById").sql()).endsWith("FROM note_* WHERE id=?");
    }

    @Test
    void slowQuery_ofAMapper_showsItsScanButNoValue() {
        long id = notes.save(new Note(null, 1, "text", null)).id();

        slowly(
                List.of(homeProxy, otherProxy),
                "bound-secret",
                () -> notes.onTable(id, Search.class, search -> search.count("bound-secret")));

        assertThat(explained("Notes.onTable").plan().get(0).access()).isEqualTo("ALL");
        assertThat(slowQueries().toString()).doesNotContain("secret");
    }

    @Test
    void slowQuery_ofAWrite_isExplainedWithoutRunningAgain() {
        Note note = notes.save(new Note(null, 2, "old", null));
        Sql script = Sql.of("SELECT 1;UPDATE note_0000 SET version = version + 1;UPDATE note_0000 SET text = ?", "new");
        home.sql().update("INSERT INTO note_0000 (id, owner, text, version) VALUES (5, 2, 'old', 0)");
        try (var databases = new Databases(List.of(new DatabaseSettings(
                "a", home.url(), home.server().username(), home.server().password(), 2)))) {
            assertThat(Plans.of(databases.all().get(0), script)).hasSize(3);
        }
        assertThat(home.sql().queryForObject("SELECT CONCAT(text, version) FROM note_0000 WHERE id = 5", String.class))
                .isEqualTo("old0");
        assertThat(notes.findById(note.id())).contains(note);
    }

    @Test
    void slowQueries_ofEndlessShapes_stayBounded() {
        try (var databases = new Databases(List.of(new DatabaseSettings(
                        "a", home.url(), home.server().username(), home.server().password(), 2)));
                var slow = new SlowQueries(Duration.ofMillis(1), new RepositoryCalls(new Meters()))) {
            for (int i = 0; i < 1000; i++) {
                Sql sql = Sql.of("INSERT INTO t (c" + i + ") VALUES (1)");
                slow.note(databases.all().get(0), 2_000_000, () -> sql);
            }
            assertThat(slow.byMethod().get(0).queries())
                    .hasSize(SlowQueries.MAX_ENTRIES)
                    .anyMatch(query -> query.sql().contains("c999"));
        }
    }

    @Test
    void latency_ofReads_isTimedForAllButLocalHits() {
        instance.awaitProven();
        long page = instance.get(Pages.class).save(new Page(null, "text")).id();
        long hot = instance.get(Hots.class).save(new Hot(null, "text")).id();
        eventually()
                .until(() -> instance.tiersDuring(
                                "page", () -> instance.get(Pages.class).findById(page))
                        .equals(List.of("shared")));
        for (int i = 0; i < 1000; i++) {
            instance.get(Hots.class).findById(hot);
        }

        assertThat(timed("page", "shared")).isGreaterThanOrEqualTo(instance.reads("page", "shared"));
        assertThat(timed("page", "mysql")).isPositive().isEqualTo(instance.reads("page", "mysql"));
        assertThat(timed("hot", "mysql")).isEqualTo(instance.reads("hot", "mysql"));
        assertThat(instance.reads("hot", "local")).isPositive();
        assertThat(meters.get("tiered.sql.latency")
                        .tags("database", "a", "pool", "work")
                        .timer()
                        .totalTime(TimeUnit.NANOSECONDS))
                .isPositive();
        assertThat(gauge("tiered.cache.proof.age", "entity", "hot")).isBetween(0.0, 10.0);
    }

    @Test
    void pools_whileAStatementRuns_showItsConnection() {
        try (TcpProxy.Trap trap = homeProxy.holdReplyTo("`id`=8123")) {
            var call = CompletableFuture.runAsync(() -> instance.get(Hots.class).findById(8123L));
            trap.awaitCaught();
            assertThat(gauge("tiered.pool.active", "database", "a", "pool", "work"))
                    .isPositive();
            assertThat(gauge("tiered.pool.max", "database", "a", "pool", "work"))
                    .isEqualTo(16);
            trap.release();
            call.join();
        }
    }

    @Test
    void health_withoutRedis_leavesTheApplicationUp() {
        redisProxy.refuse();
        try {
            eventually().untilAsserted(() -> {
                instance.get(Pages.class).findById(1L);
                assertThat(health().getDetails().get("unprovenCaches").toString())
                        .contains("page");
            });
            assertThat(health().getStatus()).isEqualTo(Status.UP);
            assertThat(health().getDetails()).containsEntry("degraded", true);
            assertThat(instance.get(HealthEndpoint.class).health().getStatus()).isEqualTo(Status.UP);
            assertThat(instance.get(HealthEndpoint.class).healthForPath("tiered"))
                    .isNotNull();
        } finally {
            redisProxy.restore();
        }
    }

    @Test
    void health_withAnotherDatabaseFrozen_isUpAndAnswersInTime() {
        otherProxy.freeze();
        try {
            long start = System.nanoTime();
            Health health = health();

            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(3));
            assertThat(health.getStatus()).isEqualTo(Status.UP);
            assertThat(health.getDetails())
                    .containsEntry("unreachableDatabases", Map.of("b", "No answer within 500 ms"));
        } finally {
            otherProxy.restore();
        }
    }

    @Test
    void outage_ofDatabases_countsRefusalsAndIsDownOnlyWithoutTheCatalog() {
        Note note = notes.save(new Note(null, 3, "text", null));
        notes.save(note);
        assertThatThrownBy(() -> notes.save(note)).isInstanceOf(OptimisticLockingFailureException.class);
        assertThat(meters.find("tiered.refusals").meters()).isEmpty();
        try {
            otherProxy.refuse();
            assertThat(health().getStatus()).isEqualTo(Status.UP);

            homeProxy.refuse();
            List<Runnable> calls = List.of(() -> notes.findById(note.id()), () -> notes.countByOwner(3));
            var refused = calls.stream()
                    .map(call -> CompletableFuture.runAsync(
                            () -> eventually()
                                    .untilAsserted(() -> assertThatThrownBy(call::run)
                                            .isInstanceOf(TransientDataAccessException.class)),
                            task -> new Thread(task).start()))
                    .toList();
            Health health = health();
            refused.forEach(CompletableFuture::join);

            assertThat(health.getStatus()).isEqualTo(Status.DOWN);
            assertThat(health.getDetails().get("unreachableDatabases").toString())
                    .contains("a=");
            for (String method : List.of("Notes.findById", "Notes.countByOwner")) {
                assertThat(meters.get("tiered.refusals")
                                .tags("method", method, "reason", "unavailable")
                                .functionCounter()
                                .count())
                        .isEqualTo(1);
            }
        } finally {
            homeProxy.restore();
            otherProxy.restore();
            eventually()
                    .ignoreExceptions()
                    .until(() ->
                            health().getDetails().get("unreachableDatabases").equals(Map.of())
                                    && notes.countByOwner(3) == 1);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "tiered.monitoring.slow-query, 0, from 1ms to 1d",
        "tiered.inspection.interval, 5, 1s or more",
        "tiered.inspection.max-table-rows, 0, positive",
        "tiered.inspection.intervall, 1h, 'there are interval, max-table-rows'",
        "tiered.consol.show-values, true, 'inspection, console'"
    })
    void startUp_badProperty_isRefused(String property, String value, String remedy) {
        assertThat(Instance.on(home, Hots.class).with(property, value).refusal().remedy())
                .contains(remedy);
    }

    /** Holds the reply to the call's statement for as long as makes it slow. */
    private static void slowly(List<TcpProxy> proxies, String text, Runnable call) {
        List<TcpProxy.Trap> traps =
                proxies.stream().map(proxy -> proxy.holdReplyTo(text)).toList();
        var running = CompletableFuture.runAsync(call, task -> new Thread(task).start());
        eventually().until(() -> traps.stream().anyMatch(TcpProxy.Trap::hasCaught));
        Waits.pause(Duration.ofMillis(SLOW_MILLIS + 20));
        traps.forEach(TcpProxy.Trap::close);
        running.join();
    }

    private static SlowMethod.Query explained(String method) {
        return eventually()
                .atMost(Duration.ofSeconds(5))
                .until(
                        () -> slowQueries().stream()
                                .filter(slow -> slow.method().equals(method))
                                .flatMap(slow -> slow.queries().stream())
                                .filter(query -> !query.plan().isEmpty())
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    private static List<SlowMethod> slowQueries() {
        return instance.get(TieredOperations.class).slowQueries();
    }

    private static Health health() {
        return instance.get(TieredHealthIndicator.class).health();
    }

    private long timed(String entity, String tier) {
        return meters.get("tiered.read.latency")
                .tags("entity", entity, "tier", tier)
                .timer()
                .count();
    }

    private double gauge(String name, String... tags) {
        return meters.get(name).tags(tags).gauge().value();
    }
}
