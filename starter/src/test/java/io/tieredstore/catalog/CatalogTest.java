package io.tieredstore.catalog;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.List;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.data.annotation.Id;

/** What later releases and other instances find in a store. */
class CatalogTest {

    @Sharded(name = "post", shards = 2, period = ShardPeriod.MONTH)
    record First(@Id Long id, String text, String dropped) {}

    @Sharded(name = "post", shards = 2, period = ShardPeriod.MONTH)
    record Second(@Id Long id, int likes, String text, List<String> tags) {}

    @Sharded(name = "post", shards = 3, period = ShardPeriod.MONTH)
    record MoreShards(@Id Long id) {}

    @Sharded(name = "post", shards = 2, period = ShardPeriod.DAY)
    record Daily(@Id Long id) {}

    @Sharded(name = "post", shards = 2, period = ShardPeriod.MONTH)
    record OtherType(@Id Long id, long text) {}

    interface Firsts extends TieredRepository<First, Long> {}

    interface Seconds extends TieredRepository<Second, Long> {}

    interface MoreShardsRows extends TieredRepository<MoreShards, Long> {}

    interface DailyRows extends TieredRepository<Daily, Long> {}

    interface OtherTypeRows extends TieredRepository<OtherType, Long> {}

    private static final TestDatabase DATABASE = Servers.database();
    private static final TcpProxy PROXY = TcpProxy.to(DATABASE.port());

    private static Instance running;

    private final Firsts firsts = running.get(Firsts.class);

    @BeforeAll
    static void start() {
        running = Instance.on(DATABASE.via(PROXY.port()), Firsts.class).startProven();
        eventually()
                .until(() -> DATABASE.sql()
                                .queryForList("SELECT 1 FROM tiered_period WHERE ready")
                                .size()
                        == 2);
    }

    @AfterAll
    static void stop() {
        running.close();
        PROXY.close();
    }

    @Test
    void start_makesNextMonthsTablesAhead() {
        YearMonth next = YearMonth.now(ZoneOffset.UTC).plusMonths(1);

        assertThat(DATABASE.tables("post"))
                .contains("post_0000_%tY%<tm".formatted(next), "post_0001_%tY%<tm".formatted(next));
    }

    static Stream<Arguments> changes() {
        return Stream.of(
                Arguments.of(MoreShardsRows.class, "the code says shards = 3", "reshard()"),
                Arguments.of(DailyRows.class, "period = DAY", "new name"),
                Arguments.of(OtherTypeRows.class, "post.text is stored as MEDIUMTEXT", "another name"));
    }

    @ParameterizedTest
    @MethodSource("changes")
    void start_routingOrTypeChanged_isRefusedWithTheWayToDoIt(Class<?> repository, String problem, String remedy) {
        assertThat(Instance.on(DATABASE, repository).refusal()).hasMessageContainingAll(problem, remedy);
    }

    @Test
    void start_idLayoutChanged_isRefused() {
        assertThat(Instance.on(DATABASE, Firsts.class)
                        .with("tiered.ids.worker-bits", 7)
                        .refusal())
                .hasMessageContainingAll("worker-bits=7", "worker-bits=8", "new store");
    }

    @Test
    void start_databasesSwappedOrPlacementChanged_isRefused() {
        TestDatabase added = Servers.database();

        assertThat(Instance.of(Firsts.class)
                        .database("default", added)
                        .database("extra", DATABASE)
                        .refusal())
                .hasMessageContainingAll("'extra'", "tiered.databases.default.url");
        assertThat(Instance.of(Firsts.class)
                        .database("default", DATABASE)
                        .database("extra", added)
                        .with("tiered.entities.post.databases", "extra")
                        .refusal())
                .hasMessageContaining("is stored on [default]");
    }

    @Test
    void start_aNewDatabaseFirstByNameWithoutSpringDatasource_isRefused() {
        assertThat(Instance.of(Firsts.class)
                        .database("default", DATABASE)
                        .database("archive", Servers.database())
                        .refusal())
                .hasMessageContainingAll("would now be 'archive'", "Set spring.datasource.url");
    }

    @Test
    void twoReleases_sideBySide_seeEachOthersWritesAndLeaveTheirColumns() {
        long id = firsts.save(new First(null, "one", "kept")).id();
        try (Instance newer = Instance.on(DATABASE, Seconds.class).startProven()) {
            Seconds seconds = newer.get(Seconds.class);
            assertThat(firsts.findById(id)).contains(new First(id, "one", "kept"));
            assertThat(seconds.findById(id)).contains(new Second(id, 0, "one", null));

            seconds.save(new Second(id, 7, "two", List.of("t")));
            eventually().untilAsserted(() -> assertThat(firsts.findById(id)).contains(new First(id, "two", "kept")));
            firsts.save(new First(id, "three", "kept"));
            eventually()
                    .untilAsserted(
                            () -> assertThat(seconds.findById(id)).contains(new Second(id, 7, "three", List.of("t"))));

            // Tables that the old release makes have the new one's columns, and the new one finds them.
            long past = firsts.newIdAt(Instant.parse("2015-05-05T00:00:00Z"));
            assertThat(seconds.findById(past)).isEmpty();
            firsts.save(new First(past, "past", null));
            eventually()
                    .untilAsserted(
                            () -> assertThat(seconds.findById(past)).contains(new Second(past, 0, "past", null)));
            assertThat(running.measure("tiered.databus.gaps")).isZero();
        }
    }

    @Test
    void twoInstances_writingAcrossNewYearInOtherZones_makeEachTableOnce() {
        TimeZone original = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Kiritimati"));
        TestDatabase proxied = DATABASE.via(PROXY.port());
        try (Instance other = Instance.on(proxied, Firsts.class)
                .with(
                        "spring.datasource.url",
                        proxied.url() + "&connectionTimeZone=-11:00&forceConnectionTimeZoneToSession=true")
                .withoutDatabus()
                .start()) {
            TcpProxy.Count created = PROXY.count("CREATE TABLE IF NOT EXISTS `post_");
            // The Databus's checkpoint quotes the DDL that it has read.
            TcpProxy.Count quoted = PROXY.count("CREATE TABLE IF NOT EXISTS `post_", "tiered_");
            var midnight = Instant.parse("2020-01-01T00:00:00Z");

            List<First> saved = Threads.together(8, i -> {
                Firsts rows = i % 2 == 0 ? firsts : other.get(Firsts.class);
                return rows.insert(
                        new First(rows.newIdAt(midnight.minusMillis(i / 4)), i < 4 ? "202001" : "201912", null));
            });

            eventually()
                    .untilAsserted(
                            () -> assertThat(created.get() - quoted.get()).isEqualTo(4));
            assertThat(saved).allSatisfy(row -> {
                assertThat(DATABASE.tableHolding("post", row.id())).endsWith(row.text());
                assertThat(other.get(Firsts.class).findById(row.id())).contains(row);
            });
        } finally {
            TimeZone.setDefault(original);
        }
    }

    @Test
    void save_periodLeftHalfMadeByACrash_finishesIt() {
        DATABASE.sql().update("INSERT INTO tiered_period VALUES ('post', 201303, 2, 'default', FALSE, NULL)");
        long id = firsts.newIdAt(Instant.parse("2013-03-03T00:00:00Z"));
        assertThat(firsts.findById(id)).isEmpty();

        firsts.save(new First(id, "a", null));

        assertThat(firsts.findById(id)).isPresent();
    }

    @Test
    void twoStores_onOneRedis_shareNoEntry() {
        long id = firsts.save(new First(null, "a", null)).id();
        eventually()
                .until(() ->
                        running.tiersDuring("post", () -> firsts.findById(id)).contains("local"));

        try (Instance stranger = Instance.on(Servers.database(), Firsts.class).startProven()) {
            assertThat(stranger.get(Firsts.class).findById(id)).isEmpty();
        }
    }
}
