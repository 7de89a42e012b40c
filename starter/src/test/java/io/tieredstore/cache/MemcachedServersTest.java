package io.tieredstore.cache;

import static io.tieredstore.cache.Internals.caches;
import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.annotation.Cached;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.fleet.Fleet;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Closer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.annotation.Id;

/** Three memcached servers and a spare, each behind a proxy. */
class MemcachedServersTest {

    @Sharded
    @Cached(tier = CacheTier.MEMCACHED, local = false)
    record Item(@Id Long id, String text) {}

    interface Items extends TieredRepository<Item, Long> {}

    @Sharded
    @Cached(tier = CacheTier.MEMCACHED)
    record Copy(@Id Long id, String text) {}

    interface Copies extends TieredRepository<Copy, Long> {}

    private static final List<Long> IDS = LongStream.range(0, 200).boxed().toList();
    private static final Closer CLOSER = new Closer();
    private static final List<LocalServer> SERVERS = new ArrayList<>();
    private static final List<TcpProxy> PROXIES = new ArrayList<>();
    private static Fleet fleet;
    private static List<Fleet.Member> members;

    @BeforeAll
    static void start() {
        for (int i = 0; i < 4; i++) {
            SERVERS.add(CLOSER.add(Servers.newMemcached()));
            PROXIES.add(CLOSER.add(TcpProxy.to(SERVERS.get(i).port())));
        }
        fleet = CLOSER.add(new Fleet(Servers.database(), Items.class, Copies.class))
                .with("tiered.memcached.servers", String.join(",", addresses(3)));
        members = List.of(fleet.join(), fleet.join());
        members.get(0)
                .get(Items.class)
                .saveAll(IDS.stream().map(id -> new Item(id, "")).toList());
        members.get(0)
                .get(Copies.class)
                .saveAll(IDS.stream().map(id -> new Copy(id, "")).toList());
    }

    @AfterAll
    static void stop() {
        CLOSER.close();
    }

    @BeforeEach
    void cacheAll() {
        PROXIES.forEach(TcpProxy::restore);
        list(3);
        write("old");
        assertSoonCached("old");
    }

    private static List<String> addresses(int count) {
        return PROXIES.stream()
                .limit(count)
                .map(proxy -> "127.0.0.1:" + proxy.port())
                .sorted()
                .toList();
    }

    private static void list(int count) {
        members.get(1).get(TieredOperations.class).setMemcachedServers(addresses(count));
        awaitListed(count);
    }

    private static void awaitListed(int count) {
        members.forEach(member ->
                eventually().until(() -> caches(member).memcachedServers().equals(addresses(count))));
        awaitAllReachable();
    }

    private static void awaitAllReachable() {
        members.forEach(member -> eventually().until(() -> member.instance().measure("tiered.cache.reachable") == 2));
        fleet.settle();
    }

    private static void write(String text) {
        fleet.database().sql().update("UPDATE item_0000 SET text = ?", text);
        fleet.settle();
    }

    /** Reads all items, which must have this text, and returns how many came from MySQL. */
    private static long loads(Fleet.Member member, String text) {
        long before = member.instance().reads("item", "mysql");
        assertThat(member.get(Items.class).findAllById(IDS))
                .hasSameSizeAs(IDS)
                .allMatch(item -> item.text().equals(text));
        return member.instance().reads("item", "mysql") - before;
    }

    private static void assertSoonCached(String text) {
        members.forEach(member -> eventually().until(() -> loads(member, text) == 0));
    }

    /** How many of an entity's keys belong to this server, among the first {@code count}. */
    private static long keysOn(String entity, int server, int count) {
        SharedKeys names = Internals.names(members.get(0), entity);
        List<String> bySlot = MemcachedTier.assign(addresses(count));
        long keys = IDS.stream()
                .filter(id -> bySlot.get(MemcachedTier.slot(names.of(id)))
                        .endsWith(":" + PROXIES.get(server).port()))
                .count();
        assertThat(keys).isBetween(10L, 120L);
        return keys;
    }

    @ParameterizedTest
    @ValueSource(strings = {"frozen", "cut", "killed"})
    void serverDown_costsOnlyItsOwnKeys_andServesNothingOldOnItsReturn(String fault) {
        switch (fault) {
            case "frozen" -> PROXIES.get(0).freeze();
            case "cut" -> PROXIES.get(0).refuse();
            default -> SERVERS.get(0).kill();
        }
        long start = System.nanoTime();
        assertThat(loads(members.get(1), "old")).isEqualTo(keysOn("item", 0, 3));
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(1));

        write("new");
        members.forEach(member -> eventually().until(() -> loads(member, "new") == keysOn("item", 0, 3)));

        PROXIES.get(0).restore();
        if (fault.equals("killed")) {
            SERVERS.get(0).restart();
        }
        assertSoonCached("new");
    }

    @Test
    void serverGivenUp_takesOnlyItsOwnKeysFromTheLocalTier() {
        Instance follower = members.get(1).instance();
        follower.get(Copies.class).findAllById(IDS);
        PROXIES.get(0).refuse();
        write("new");

        long before = follower.reads("copy", "local");
        follower.get(Copies.class).findAllById(IDS);

        assertThat(follower.reads("copy", "local") - before).isEqualTo(IDS.size() - keysOn("copy", 0, 3));
    }

    @Test
    void serverAddedAndRemoved_losesOnlyTheKeysThatMove_andTheirOldEntriesStayDead() {
        list(4);
        assertThat(loads(members.get(0), "old")).isEqualTo(keysOn("item", 3, 4));
        write("new");
        assertSoonCached("new");

        list(3);
        assertThat(loads(members.get(0), "new")).isEqualTo(keysOn("item", 3, 4));
        assertSoonCached("new");
    }

    @Test
    void property_changesTheFleetsListOnlyWhenItsOwnValueChanges() {
        fleet.with("tiered.memcached.servers", String.join(",", addresses(4)));
        fleet.leave(fleet.join());
        awaitListed(4);

        list(2);
        Fleet.Member restarted = fleet.join();
        assertThat(caches(restarted).memcachedServers()).isEqualTo(addresses(2));
        fleet.leave(restarted);
    }

    @Test
    void setServers_withABadEntry_isRefusedWithoutShowingIt() {
        Caches caches = caches(members.get(0));

        assertThatThrownBy(() -> caches.setMemcachedServers(List.of("127.0.0.1:1", "me:s3cret@127.0.0.1:1")))
                .isInstanceOf(InvalidDataAccessApiUsageException.class)
                .hasMessageContainingAll("entry 2", "host:port")
                .hasMessageNotContaining("s3cret");
        assertThatThrownBy(() -> caches.setMemcachedServers(Collections.nCopies(257, "127.0.0.1:1")))
                .hasMessageContaining("up to 256");
        assertThat(caches.memcachedServers()).isEqualTo(addresses(3));
    }
}
