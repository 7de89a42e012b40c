package io.tieredstore.cache;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.devservices.LocalServer;
import io.tieredstore.fleet.Fleet;
import io.tieredstore.fleet.Key;
import io.tieredstore.fleet.Tiering;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Promises that hold while Redis, memcached or the Databus is out of reach. */
class OutageTest {

    private static final Duration MAX_STALENESS = Duration.ofSeconds(2);

    private static LocalServer redis;
    private static TcpProxy memcached;
    private static Fleet fleet;
    private static Fleet.Member a;
    private static Fleet.Member b;

    @BeforeAll
    static void start() {
        redis = Servers.newRedis("--appendonly", "no");
        fleet = new Fleet(Servers.database()).withRedis(redis).with("tiered.max-staleness", MAX_STALENESS);
        if (Servers.has("MEMCACHED")) {
            memcached = TcpProxy.to(Servers.memcached().port());
            fleet.with("tiered.memcached.servers", "127.0.0.1:" + memcached.port());
        }
        b = fleet.join();
        a = fleet.join();
    }

    @AfterAll
    static void stop() {
        fleet.close();
        redis.close();
        Optional.ofNullable(memcached).ifPresent(TcpProxy::close);
    }

    @AfterEach
    void mend() {
        Stream.of(a.redis(), b.redis(), a.sql(), b.sql(), memcached)
                .filter(Objects::nonNull)
                .forEach(TcpProxy::restore);
    }

    @Test
    void redisFrozen_readsAndWritesGoOnAndNothingIsStaleAfterwards() {
        assertOutageIsHarmless(
                () -> List.of(a, b).forEach(member -> member.redis().freeze()), Tiering.BOTH_TIERS, Tiering.REDIS_ONLY);
    }

    @Test
    void redisFrozen_noReadWaitsASecond() {
        Key key = fleet.cachedKey(Tiering.REDIS_ONLY);
        List.of(a, b).forEach(member -> member.redis().freeze());

        List<Duration> waits = Threads.together(16, thread -> {
            long start = System.nanoTime();
            for (int i = 0; i < 10; i++) {
                assertThat(key.read(thread % 2 == 0 ? a : b)).isEqualTo("old");
            }
            return Duration.ofNanos(System.nanoTime() - start);
        });

        assertThat(waits).allSatisfy(tenReads -> assertThat(tenReads).isLessThan(Duration.ofSeconds(1)));
    }

    @Test
    void redisUnreachableThenBackFull_nothingIsStale() {
        assertOutageIsHarmless(
                () -> List.of(a, b).forEach(member -> member.redis().refuse()), Tiering.BOTH_TIERS, Tiering.REDIS_ONLY);
    }

    @Test
    void memcachedUnreachableThenBackFull_nothingIsStale() {
        assertOutageIsHarmless(() -> memcached.refuse(), Tiering.MEMCACHED_ONLY);
    }

    @Test
    void memcachedFrozen_nothingIsStale() {
        assertOutageIsHarmless(() -> memcached.freeze(), Tiering.MEMCACHED_ONLY);
    }

    @Test
    void redisRestartedWithOlderData_itsEntriesAreDead() {
        Key key = fleet.cachedKey(Tiering.REDIS_ONLY);
        StringRedisTemplate commands = a.get(StringRedisTemplate.class);
        commands.execute((RedisCallback<Object>) connection -> connection.execute("SAVE"));
        key.writeBySql("new");
        fleet.settle();

        redis.restart();

        eventually()
                .ignoreExceptions()
                .until(() -> commands.keys("*" + key.cacheName()).size() == 1);
        fleet.assertCached(key, Tiering.REDIS_ONLY, "new");
    }

    @Test
    void redisFull_readsAndWritesGoOn() {
        Key key = fleet.cachedKey(Tiering.REDIS_ONLY);
        limitRedisMemory("1");
        try {
            key.save(a, "new");
            fleet.settle();

            assertThat(List.of(key.trace(a), key.trace(b), key.trace(a))).containsOnly("new from mysql");
        } finally {
            limitRedisMemory("0");
        }
        fleet.assertCached(key, Tiering.REDIS_ONLY, "new");
    }

    private static void limitRedisMemory(String bytes) {
        try (var connection =
                a.get(StringRedisTemplate.class).getRequiredConnectionFactory().getConnection()) {
            connection.serverCommands().setConfig("maxmemory", bytes);
        }
    }

    @Test
    void subscriptionLost_localEntriesAreDropped() {
        Key key = fleet.cachedKey(Tiering.LOCAL_ONLY);
        Fleet.Member follower = fleet.follower();
        Fleet.Member leader = fleet.leader();
        follower.redis().refuse();
        key.writeBySql("new");
        eventually().until(() -> key.read(leader).equals("new"));

        follower.redis().restore();

        fleet.settle();
        fleet.assertCached(key, Tiering.LOCAL_ONLY, "new");
    }

    @Test
    void start_whileRedisIsDown_worksAndPicksItUpLater() {
        Key key = fleet.cachedKey(Tiering.REDIS_ONLY);
        Fleet.Member late = fleet.join(TcpProxy::refuse);
        try {
            key.save(late, "new");
            assertThat(key.trace(late)).isEqualTo("new from mysql");
            assertThat(late.instance().isProven()).isFalse();

            late.redis().restore();

            fleet.settle();
            fleet.assertCached(key, Tiering.REDIS_ONLY, "new");
        } finally {
            fleet.leave(late);
        }
    }

    @Test
    void leaderCutOffFromMySql_anotherTakesOverAndMissesNothing() {
        Key key = fleet.cachedKey(Tiering.BOTH_TIERS);
        Fleet.Member follower = fleet.follower();
        fleet.leader().sql().freeze();

        key.writeBySql("new");

        assertNewWithinTheBound(key, follower, System.nanoTime());
        eventually()
                .until(() ->
                        follower.instance().isLeader() && follower.instance().isProven());
        assertThat(key.read(follower)).isEqualTo("new");
        mend();
        assertThat(fleet.leader()).isEqualTo(follower);
        fleet.settle();
        fleet.assertCached(key, Tiering.BOTH_TIERS, "new");
        assertThat(follower.instance().measure("tiered.databus.gaps")).isZero();
    }

    @Test
    void databusOff_skipsTheSharedTierAndKeepsOwnLoadsWithinTheBound() {
        try (Fleet unproven = new Fleet(Servers.database())
                .with("tiered.databus.enabled", false)
                .with("tiered.max-staleness", MAX_STALENESS)) {
            Fleet.Member member = unproven.join(proxy -> {});
            Key key = unproven.absentKey(Tiering.BOTH_TIERS);
            TcpProxy.Count commands = member.redis().count(key.cacheName());
            key.writeBySql("old");

            assertThat(List.of(key.trace(member), key.trace(member)))
                    .containsExactly("old from mysql", "old from local");
            key.writeBySql("new");
            assertNewWithinTheBound(key, member, System.nanoTime());
            assertThat(commands.get()).isZero();
            assertThat(member.instance().isProven()).isFalse();
        }
    }

    private void assertOutageIsHarmless(Runnable outage, Tiering... tierings) {
        var saved = new LinkedHashMap<Key, Tiering>();
        var updated = new LinkedHashMap<Key, Tiering>();
        for (Tiering tiering : tierings) {
            saved.put(fleet.cachedKey(tiering), tiering);
            updated.put(fleet.cachedKey(tiering), tiering);
        }
        outage.run();

        for (Key key : saved.keySet()) {
            key.save(a, "new");
            assertThat(key.read(a)).isEqualTo("new");
        }
        updated.keySet().forEach(key -> key.writeBySql("new"));
        long writtenAt = System.nanoTime();
        updated.putAll(saved);
        for (Fleet.Member member : List.of(a, b)) {
            updated.keySet().forEach(key -> assertNewWithinTheBound(key, member, writtenAt));
            eventually().until(() -> !member.instance().isProven());
        }

        mend();
        updated.forEach((key, tiering) -> fleet.assertCached(key, tiering, "new"));
        fleet.settle();
        updated.forEach((key, tiering) -> fleet.assertCached(key, tiering, "new"));
    }

    private static void assertNewWithinTheBound(Key key, Fleet.Member member, long writtenAt) {
        eventually().until(() -> {
            Duration age = Duration.ofNanos(System.nanoTime() - writtenAt);
            boolean fresh = key.read(member).equals("new");
            assertThat(fresh || age.compareTo(MAX_STALENESS) < 0)
                    .as("fresh after %s", age)
                    .isTrue();
            return fresh;
        });
    }
}
