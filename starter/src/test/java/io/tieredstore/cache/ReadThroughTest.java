package io.tieredstore.cache;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.fleet.Fleet;
import io.tieredstore.fleet.Key;
import io.tieredstore.fleet.Tiering;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.DataAccessException;
import org.springframework.data.annotation.Id;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The cache protocol on healthy servers, with two instances. */
class ReadThroughTest {

    @Sharded(shards = 2)
    record Blob(@Id String id, String text) {}

    interface Blobs extends TieredRepository<Blob, String> {}

    @Sharded
    @Cached(ttl = "1s")
    record Brief(@Id Long id, String text) {}

    interface Briefs extends TieredRepository<Brief, Long> {}

    @Sharded(shards = 1)
    @Cached(local = false)
    record Leaflet(@Id Long id, String text) {}

    interface Leaflets extends TieredRepository<Leaflet, Long> {}

    private static final int LOCAL_BYTES = 4 << 20;

    private static Fleet fleet;
    private static Fleet.Member a;
    private static Fleet.Member b;

    @BeforeAll
    static void start() {
        fleet = new Fleet(Servers.database(), Blobs.class, Briefs.class, Leaflets.class)
                .with("tiered.local-cache-size", LOCAL_BYTES + "B")
                .with("tiered.entities.blob.cache.tier", Servers.has("MEMCACHED") ? "memcached" : "redis");
        b = fleet.join();
        a = fleet.join();
    }

    @AfterAll
    static void stop() {
        fleet.close();
    }

    @Test
    void findById_goesLocalThenSharedThenMySql() {
        Key key = fleet.coldKey(Tiering.BOTH_TIERS);

        assertThat(List.of(key.trace(a), key.trace(a), key.trace(b), key.trace(b)))
                .containsExactly("old from mysql", "old from local", "old from shared", "old from local");
    }

    @Test
    void findById_localHit_touchesNoServer() {
        Key key = fleet.cachedKey(Tiering.BOTH_TIERS);
        IntSupplier queries = fleet.countSql(key.query());
        TcpProxy.Count commands = a.redis().count(key.cacheName());

        IntStream.range(0, 1000).forEach(i -> key.read(a));

        assertThat(queries.getAsInt()).isZero();
        assertThat(commands.get()).isZero();
    }

    /** The lease guards the shared tier, and the ticket the local one. */
    @ParameterizedTest
    @EnumSource
    void findById_pausedBetweenSelectAndFill_leavesNothingStale(Tiering tiering) {
        Key key = fleet.coldKey(tiering);
        Key unrelated = fleet.coldKey(tiering);
        CompletableFuture<String> paused;
        try (var select = a.sql().holdReplyTo(key.query())) {
            paused = Threads.start(() -> key.read(a));
            select.awaitCaught();
            key.save(b, "new");
            fleet.settle();

            assertThat(unrelated.read(a)).isEqualTo("old");
            assertThat(paused).isNotDone();
        }

        assertThat(paused.join()).isEqualTo("old");
        fleet.assertCached(key, tiering, "new");
    }

    /** One script fills many keys, and each under its own lease. */
    @Test
    void findAllById_pausedBetweenSelectAndFill_fillsAllButTheChangedKey() {
        List<Long> ids = LongStream.range(1000, 1250).boxed().toList();
        b.get(Leaflets.class)
                .saveAll(ids.stream().map(id -> new Leaflet(id, "old " + id)).toList());
        fleet.settle();
        CompletableFuture<List<Leaflet>> paused;
        try (var select = a.sql().holdReplyTo("leaflet_0000", "1249")) {
            paused = Threads.start(() -> a.get(Leaflets.class).findAllById(ids));
            select.awaitCaught();
            b.get(Leaflets.class).save(new Leaflet(1150L, "new"));
            fleet.settle();
        }
        assertThat(paused.join()).allMatch(leaflet -> leaflet.text().equals("old " + leaflet.id()));
        long loads = a.instance().reads("leaflet", "mysql");

        assertThat(a.get(Leaflets.class).findAllById(ids))
                .isEqualTo(ids.stream()
                        .map(id -> new Leaflet(id, id == 1150 ? "new" : "old " + id))
                        .toList());
        assertThat(a.instance().reads("leaflet", "mysql")).isEqualTo(loads + 1);
    }

    /** Redis serves nobody else during a script, and takes about 3 ms for each megabyte of one. */
    @Test
    void findAllById_largeValues_areNotFilledByOneScript() {
        List<Long> ids = List.of(1L, 2L, 3L);
        b.get(Leaflets.class)
                .saveAll(ids.stream()
                        .map(id -> new Leaflet(id, ("<" + id + ">").repeat(200_000)))
                        .toList());
        fleet.settle();
        StringRedisTemplate redis = b.get(StringRedisTemplate.class);

        try (var lastValue = a.redis().holdRequest("<3><3>")) {
            a.get(Leaflets.class).findAllById(ids);
            lastValue.awaitCaught();

            String first = redis.keys("*:leaflet:1").iterator().next();
            eventually()
                    .atMost(Duration.ofSeconds(5))
                    .until(() -> redis.opsForValue().size(first) > 600_000);
        }
        fleet.settle();
    }

    @ParameterizedTest
    @EnumSource
    void findById_afterAWrite_doesNotJoinAnOlderLoad(Tiering tiering) {
        Key key = fleet.coldKey(tiering);
        try (var select = a.sql().holdReplyTo(key.query())) {
            CompletableFuture<String> paused = Threads.start(() -> key.read(a));
            select.awaitCaught();
            key.save(a, "new");

            assertThat(Threads.start(() -> key.read(a)))
                    .succeedsWithin(Duration.ofSeconds(5))
                    .isEqualTo("new");
            assertThat(paused).isNotDone();
        }
    }

    @Test
    void findById_leaseHolderStuck_othersLoadAfterABoundedWait() {
        Key key = fleet.coldKey(Tiering.REDIS_ONLY);
        try (var select = a.sql().holdReplyTo(key.query())) {
            CompletableFuture<String> stuck = Threads.start(() -> key.read(a));
            select.awaitCaught();

            assertThat(Threads.start(() -> key.read(b)))
                    .succeedsWithin(Duration.ofSeconds(3))
                    .isEqualTo("old");
            assertThat(stuck).isNotDone();
        }
    }

    @Test
    void findById_loadFails_throwsAndCachesNothing() {
        Key key = fleet.coldKey(Tiering.BOTH_TIERS);
        a.sql().cutBeforeReplyTo(key.query());

        assertThatThrownBy(() -> key.read(a)).isInstanceOf(DataAccessException.class);
        fleet.assertCached(key, Tiering.BOTH_TIERS, "old");
    }

    @ParameterizedTest
    @EnumSource(names = {"BOTH_TIERS", "REDIS_ONLY", "MEMCACHED_ONLY"})
    void findById_coldKeyOn200ThreadsOfTwoInstances_isOneQuery(Tiering tiering) {
        Key key = fleet.coldKey(tiering);
        IntSupplier queries = fleet.countSql(key.query());

        assertThat(Threads.together(200, i -> key.read(i % 2 == 0 ? a : b))).containsOnly("old");
        assertThat(queries.getAsInt()).isEqualTo(1);
    }

    /** A dirty key, because a read between the write and its commit must not be cached. */
    @ParameterizedTest
    @EnumSource
    void save_whileOtherThreadsRead_isSeenAtOnceWithoutTheDatabus(Tiering tiering) {
        Key key = fleet.cachedKey(tiering);
        try (var databus = fleet.holdDatabus(tiering)) {
            a.get(TransactionTemplate.class).executeWithoutResult(transaction -> {
                key.save(a, "new");
                assertThat(key.read(a)).isEqualTo("new");
                assertThat(Threads.start(() -> key.read(a)).join()).isEqualTo("old");
                assertThat(key.read(b)).isEqualTo("old");
            });

            assertThat(key.read(a)).isEqualTo("new");
            databus.awaitCaught();
            eventually().atMost(Duration.ofSeconds(2)).until(() -> key.read(b).equals("new"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void save_readThenRolledBack_isNeverSeenOutside(Tiering tiering) {
        Key key = fleet.cachedKey(tiering);

        a.get(TransactionTemplate.class).executeWithoutResult(transaction -> {
            key.save(a, "new");
            assertThat(key.read(a)).isEqualTo("new");
            transaction.setRollbackOnly();
        });

        fleet.assertCached(key, tiering, "old");
    }

    @Test
    void save_outcomeUnknown_throwsAndReadsWhatMySqlHas() {
        Key key = fleet.cachedKey(Tiering.BOTH_TIERS);
        try (var databus = fleet.holdDatabus(Tiering.BOTH_TIERS)) {
            a.sql().cutBeforeReplyTo("INSERT", "'unacknowledged'");

            assertThatThrownBy(() -> key.save(a, "unacknowledged")).isInstanceOf(DataAccessException.class);
            assertThat(key.read(a)).isEqualTo("unacknowledged");
            databus.awaitCaught();
        }
    }

    @Test
    void findById_readOnlyTransaction_usesTheCachesAndAReadWriteOneDoesNot() {
        Key key = fleet.cachedKey(Tiering.BOTH_TIERS);
        var template = new TransactionTemplate(a.get(PlatformTransactionManager.class));

        template.executeWithoutResult(transaction -> assertThat(key.trace(a)).isEqualTo("old from mysql"));
        template.setReadOnly(true);
        template.executeWithoutResult(transaction -> assertThat(key.trace(a)).isEqualTo("old from local"));
    }

    @ParameterizedTest
    @EnumSource
    void absence_isCachedUntilTheRowArrivesAndAgainAfterItsDelete(Tiering tiering) {
        Key key = fleet.absentKey(tiering);
        fleet.assertCached(key, tiering, Key.ABSENT);

        key.writeBySql("new");
        fleet.settle();
        fleet.assertCached(key, tiering, "new");

        key.delete(a);
        assertThat(key.read(a)).isEqualTo(Key.ABSENT);
        fleet.settle();
        fleet.assertCached(key, tiering, Key.ABSENT);
    }

    @ParameterizedTest
    @EnumSource
    void writersAndReadersRacing_readTheirOwnWritesAndEndFresh(Tiering tiering) {
        List<Key> keys = List.of(fleet.absentKey(tiering), fleet.absentKey(tiering));
        var writing = new CountDownLatch(2);

        Threads.together(6, thread -> {
            Fleet.Member member = thread % 2 == 0 ? a : b;
            for (int i = 1; thread < 2 && i <= 100; i++) {
                keys.get(thread).save(member, "v" + i);
                assertThat(keys.get(thread).read(member)).isEqualTo("v" + i);
            }
            if (thread < 2) {
                writing.countDown();
            }
            for (int i = 0; writing.getCount() > 0 && i < 5000; i++) {
                keys.get(i % 2).read(member);
                LockSupport.parkNanos(200_000);
            }
            return true;
        });

        fleet.settle();
        keys.forEach(key -> fleet.assertCached(key, tiering, "v100"));
    }

    @Test
    void findById_foreignBytesInRedis_areReplaced() {
        Key key = fleet.cachedKey(Tiering.REDIS_ONLY);
        StringRedisTemplate redis = a.get(StringRedisTemplate.class);
        redis.opsForValue().set(redis.keys("*" + key.cacheName()).iterator().next(), "not an entry");

        assertThat(List.of(key.trace(a), key.trace(a))).containsExactly("old from mysql", "old from shared");
    }

    @Test
    void changeWithoutARowEvent_showsAfterTheTtl() {
        Briefs briefs = a.get(Briefs.class);
        briefs.save(new Brief(1L, "old"));
        fleet.settle();
        assertThat(briefs.findById(1L)).contains(new Brief(1L, "old"));

        fleet.database().inOneSession(sql -> {
            sql.execute("SET sql_log_bin = 0");
            sql.update("UPDATE brief_0000 SET text = 'new'");
        });

        eventually()
                .atMost(Duration.ofSeconds(3))
                .untilAsserted(() -> assertThat(briefs.findById(1L)).contains(new Brief(1L, "new")));
    }

    @Test
    void memcached_keysThatItWouldRefuse_areCachedAndInvalidated() {
        Servers.required("MEMCACHED");
        List<String> keys =
                List.of("a b", "a\r\nb", "\0", "x".repeat(254) + "1", "x".repeat(254) + "2", "😀".repeat(255));
        for (String text : List.of("old", "new")) {
            List<Blob> blobs =
                    keys.stream().map(key -> new Blob(key, text + key)).toList();
            a.get(Blobs.class).saveAll(blobs);
            fleet.settle();

            assertThat(a.get(Blobs.class).findAllById(keys)).isEqualTo(blobs);
            assertThat(b.instance()
                            .tiersDuring(
                                    "blob",
                                    () -> assertThat(b.get(Blobs.class).findAllById(keys))
                                            .isEqualTo(blobs)))
                    .containsExactly("shared");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {900_000, 3_000_000})
    void findById_valueNearOrPastMemcachedsLimit_isReturnedAndTheTierStaysInUse(int size) {
        Blob blob = a.get(Blobs.class).save(new Blob("size" + size, "x".repeat(size)));
        fleet.settle();

        for (Fleet.Member member : List.of(a, b, a)) {
            assertThat(member.get(Blobs.class).findById(blob.id()).equals(Optional.of(blob)))
                    .isTrue();
            assertThat(member.instance().isProven()).isTrue();
        }
    }

    @Test
    void localTier_moreReadThanFits_staysWithinItsBytes() {
        Blobs blobs = a.get(Blobs.class);
        List<Blob> saved = blobs.saveAll(IntStream.range(0, 300)
                .mapToObj(i -> new Blob("big" + i, "x".repeat(20_000)))
                .toList());
        fleet.settle();

        saved.forEach(blob -> assertThat(blobs.existsById(blob.id())).isTrue());

        assertThat(a.instance().measure("tiered.cache.local.bytes")).isBetween(100_000.0, (double) LOCAL_BYTES);
    }
}
