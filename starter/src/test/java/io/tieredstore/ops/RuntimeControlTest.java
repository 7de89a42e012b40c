package io.tieredstore.ops;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.Membership;
import io.tieredstore.cache.CacheHolding;
import io.tieredstore.catalog.EntityMode;
import io.tieredstore.ops.Blog.Account;
import io.tieredstore.ops.Blog.Accounts;
import io.tieredstore.ops.Blog.Post;
import io.tieredstore.ops.Blog.Posts;
import io.tieredstore.repository.MembershipRepository;
import io.tieredstore.repository.StreamRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.dao.TransientDataAccessException;

/** Degrading an entity, sizing the local caches, and the auditor, on two instances. */
class RuntimeControlTest {

    @Membership(expected = 1000)
    record Seen(long user) {}

    @DeviceStream(device = "device", time = "at", shards = 1)
    record Ping(String device, Instant at) {}

    interface Seens extends MembershipRepository<Seen> {}

    interface Pings extends StreamRepository<Ping> {}

    private static final TestDatabase DATABASE = Servers.database();
    private static Instance here;
    private static Instance there;

    private final TieredOperations operations = here.get(TieredOperations.class);
    private final Posts posts = there.get(Posts.class);
    private final Accounts accounts = there.get(Accounts.class);

    @BeforeAll
    static void start() {
        Instance.Builder application = Instance.on(DATABASE, Posts.class, Accounts.class, Seens.class, Pings.class)
                .with("tiered.max-staleness", "2s");
        here = application.startProven();
        there = application.startProven();
    }

    @AfterAll
    static void stop() {
        there.close();
        here.close();
    }

    @AfterEach
    void backToNormal() {
        operations.modes().keySet().forEach(entity -> operations.degrade(entity, EntityMode.NORMAL));
        there.get(TieredOperations.class).modes();
    }

    @Test
    void cachesOff_sendsOnlyThatEntityToMySql_andLeavesNothingStale() {
        long id = posts.save(Post.of(null, 1, "one")).id();
        accounts.save(new Account("a", "a", 0));
        awaitLocalHit("post", () -> posts.findById(id));

        operations.degrade("post", EntityMode.CACHES_OFF);

        eventually()
                .until(() -> Stream.of(1, 2, 3)
                        .allMatch(i -> there.tiersDuring("post", () -> posts.findById(id))
                                .equals(List.of("mysql"))));
        assertThat(there.tiersDuring("post_by_author", () -> posts.findIdsByAuthor(1)))
                .isEmpty();
        awaitLocalHit("account", () -> accounts.findById("a"));
        posts.save(Post.of(id, 1, "two"));
        backToNormal();
        assertThat(posts.findById(id).orElseThrow().text()).isEqualTo("two");
        awaitLocalHit("post", () -> posts.findById(id));
    }

    private static void awaitLocalHit(String entity, Runnable read) {
        eventually().until(() -> there.tiersDuring(entity, read).equals(List.of("local")));
    }

    @Test
    void readOnlyThenOff_refusesWritesThenEverything_ofThoseEntitiesOnly() {
        long id = posts.save(Post.of(null, 2, "one")).id();
        List<ThrowingCallable> writes = List.of(
                () -> posts.save(Post.of(id, 2, "two")),
                () -> posts.deleteById(id),
                () -> posts.incrementLikes(id, 1),
                () -> there.get(Seens.class).add(new Seen(1)),
                () -> there.get(Pings.class).append(new Ping("d", Instant.now())));
        List<Runnable> reads = List.of(
                () -> posts.findById(id),
                () -> posts.findAllById(List.of(id)),
                () -> posts.findIdsByAuthor(2),
                posts::scan,
                () -> there.get(Seens.class).mightContain(new Seen(1)),
                () -> there.get(Pings.class).latest("d", 1));

        degradeAllButAccounts(EntityMode.READ_ONLY);
        writes.forEach(write -> assertThatThrownBy(write)
                .isInstanceOf(TransientDataAccessException.class)
                .hasMessageContaining("is read-only"));
        reads.forEach(Runnable::run);

        degradeAllButAccounts(EntityMode.OFF);
        writes.forEach(write -> assertThatThrownBy(write).hasMessageContaining("is switched off"));
        reads.forEach(read -> assertThatThrownBy(read::run).hasMessageContaining("is switched off"));
        assertThat(accounts.save(new Account("b", "b", 0)))
                .isEqualTo(accounts.findByHandle("b").orElseThrow());
        try (Instance later =
                Instance.on(DATABASE, Posts.class).withoutDatabus().start()) {
            assertThatThrownBy(() -> later.get(Posts.class).findById(id)).hasMessageContaining("is switched off");
        }

        backToNormal();
        assertThat(posts.findById(id)).contains(Post.of(id, 2, "one"));
        assertThatThrownBy(() -> operations.degrade("nope", EntityMode.OFF))
                .hasMessageContaining("[account, ping, post, seen]");
    }

    private void degradeAllButAccounts(EntityMode mode) {
        Stream.of("post", "seen", "ping").forEach(entity -> operations.degrade(entity, mode));
        there.get(TieredOperations.class).modes();
    }

    @Test
    void auditor_findsAChangeThatLeftNoRowEvent_mendsEveryTierAndLowersTheRate() {
        accounts.save(new Account("honest", "honest", 1));
        eventually().until(() -> accounts.findById("honest").isPresent() && there.measure("tiered.audit.checked") > 0);
        assertThat(there.measure("tiered.audit.stale")).isZero();

        accounts.save(new Account("c", "c", 1));
        // Until the Databus has had its turn, which empties both tiers once more.
        eventually()
                .during(Duration.ofMillis(300))
                .until(() -> there.tiersDuring("account", () -> accounts.findById("c"))
                        .equals(List.of("local")));
        String table = operations.locate("account", "c").table();
        DATABASE.inOneSession(sql -> {
            sql.execute("SET sql_log_bin = 0");
            sql.update("UPDATE " + table + " SET balance = 2 WHERE id = 'c'");
        });
        assertThat(there.get(TieredOperations.class).locate("account", "c").caches())
                .isEqualTo(Map.of("local", CacheHolding.DIFFERENT, "shared", CacheHolding.DIFFERENT));

        eventually().until(() -> accounts.findById("c").orElseThrow().balance() == 2);

        assertThat(Stream.of(here, there)
                        .mapToDouble(instance -> instance.get(MeterRegistry.class)
                                .get("tiered.consistency.rate")
                                .tag("entity", "account")
                                .gauge()
                                .value())
                        .min()
                        .orElseThrow())
                .isLessThan(1);
        eventually()
                .until(() -> accounts.findById("c").isPresent()
                        && there.get(TieredOperations.class)
                                .locate("account", "c")
                                .caches()
                                .equals(Map.of("local", CacheHolding.SAME, "shared", CacheHolding.SAME)));
    }

    @Test
    void resizeLocalCache_shrinksItOnEveryInstance_untilItIsReset() {
        TieredOperations theirs = there.get(TieredOperations.class);
        long configured = theirs.localCacheSize().limit();
        List<Long> ids = Blog.fill(posts, 201701, 2000).stream().map(Post::id).toList();
        eventually()
                .until(() -> posts.findAllById(ids).size() == 2000
                        && theirs.localCacheSize().used() > 400_000);

        operations.resizeLocalCache(100_000L);

        eventually().until(() -> theirs.localCacheSize().used() <= 100_000);
        operations.resizeLocalCache(null);
        eventually().until(() -> theirs.localCacheSize().limit() == configured);
        assertThatThrownBy(() -> operations.resizeLocalCache(Long.MAX_VALUE)).hasMessageContaining("half the heap");
    }
}
