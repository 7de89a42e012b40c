package io.tieredstore.counter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tieredstore.annotation.Counter;
import io.tieredstore.annotation.Counters;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.counter.Fixtures.Post;
import io.tieredstore.counter.Fixtures.Posts;
import io.tieredstore.counter.Fixtures.Stats;
import io.tieredstore.counter.Fixtures.StatsRepository;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.TestDatabase;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.data.annotation.Id;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

class CountersTest {

    record Page(@Id String path, @Counter(maxAge = "1h") long hits) {}

    interface Pages extends TieredRepository<Page, String> {
        long incrementHits(String path);
    }

    @Counters(name = "ticks", allowFullScan = true)
    record Tick(@Id Long id, @Counter(maxAge = "50ms") long count) {}

    interface Ticks extends TieredRepository<Tick, Long> {
        long incrementCount(Long id);
    }

    @Sharded
    static class Mutable {
        @Id
        Long id;

        String name;

        @Counter
        Long visits;
    }

    interface Mutables extends TieredRepository<Mutable, Long> {
        long incrementVisits(Long id);
    }

    private static final AtomicLong IDS = new AtomicLong();

    private static TestDatabase database;
    private static TcpProxy proxy;
    private static Instance instance;
    private static Instance other;
    private static StatsRepository stats;
    private static Posts posts;

    private final long id = IDS.addAndGet(10_000);

    @BeforeAll
    static void start() {
        database = Servers.database();
        proxy = TcpProxy.to(Servers.redis().port());
        instance = Fixtures.application(
                        database,
                        proxy.port(),
                        StatsRepository.class,
                        Posts.class,
                        Pages.class,
                        Ticks.class,
                        Mutables.class)
                .start();
        other = Fixtures.application(database, Servers.redis().port(), Pages.class, Ticks.class)
                .start();
        stats = instance.get(StatsRepository.class);
        posts = instance.get(Posts.class);
        stats.incrementLikes(0L);
    }

    @AfterAll
    static void stop() {
        instance.close();
        other.close();
        proxy.close();
    }

    private static TransactionTemplate transaction() {
        return new TransactionTemplate(instance.get(PlatformTransactionManager.class));
    }

    @Test
    void increment_returnsItsOwnNewValue_andNeedsNoTable() {
        assertThat(stats.findById(id)).isEmpty();
        assertThat(stats.incrementLikes(id)).isEqualTo(1);
        assertThat(stats.incrementLikes(id, -5)).isEqualTo(-4);
        stats.incrementViews(id, 7);

        assertThat(stats.findAllById(List.of(id + 1, id, id))).containsExactly(new Stats(id, -4, 0, 0, 7));
        assertThat(database.tables("stats")).isEmpty();
    }

    /** A small increment changes only the count's first byte, unless that would carry. */
    @Test
    void increment_aroundTheEndOfAByte_storesTheSumAndKeepsTheNextCounter() {
        stats.setViews(Map.of(id, 7L));
        for (long start : List.of(-65L, -1L, 0L, 62L, 63L, 64L, 8190L, 8191L, (1L << 27) - 1, 1L << 40)) {
            for (long delta : List.of(-1L, 1L, 63L, 64L, 1L << 27)) {
                stats.setLikes(id, start);
                stats.incrementLikes(id, delta);

                assertThat(stats.findById(id)).contains(new Stats(id, start + delta, 0, 0, 7));
            }
        }
    }

    @Test
    void increment_pastEitherEnd_isRefusedAndChangesNothing() {
        stats.setLikes(id, Long.MAX_VALUE - 1);
        assertThat(stats.incrementLikes(id)).isEqualTo(Long.MAX_VALUE);
        assertThatThrownBy(() -> stats.incrementLikes(id))
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasMessageContainingAll("stats.likes", "overflow", "not changed");
        assertThat(stats.incrementLikes(id, Long.MIN_VALUE)).isEqualTo(-1);
        assertThatThrownBy(() -> stats.incrementLikes(id, Long.MIN_VALUE))
                .isInstanceOf(DataIntegrityViolationException.class);
        assertThat(stats.likes(id)).isEqualTo(-1);
    }

    @Test
    void decrement_withFloor_stopsAtZero() {
        stats.setFollowers(id, 3);
        assertThat(stats.incrementFollowers(id, -5)).isZero();
        assertThat(stats.incrementFollowers(id, 1)).isEqualTo(1);
        assertThatThrownBy(() -> stats.setFollowers(id, -1))
                .isInstanceOf(DataIntegrityViolationException.class)
                .hasMessageContaining("Stats.followers has a floor of zero");
    }

    @Test
    void setCounters_replacesAllOfEachEntitys() {
        stats.incrementLikes(id, 5);
        List<Stats> imported = List.of(new Stats(id, 0, 1, Long.MIN_VALUE, 300), new Stats(id + 1, -1, 0, 0, 0));
        stats.setCounters(imported);

        assertThat(stats.findAllById(List.of(id, id + 1))).isEqualTo(imported);
        assertThatThrownBy(() -> stats.setCounters(List.of(new Stats(id, 7, -1, 0, 0))))
                .hasMessageContaining("floor of zero");
        assertThat(stats.likes(id)).isZero();
    }

    @Test
    void batch_takesOneRoundTrip() {
        var deltas = new LinkedHashMap<Long, Long>();
        LongStream.range(0, 500).forEach(i -> deltas.put(id + i, i));
        TcpProxy.Count trips = proxy.count("EVAL");

        assertThat(stats.incrementLikes(deltas)).containsExactlyEntriesOf(deltas);

        assertThat(trips.get()).isEqualTo(1);
    }

    @Test
    void batch_withOneOverflow_tellsWhichKeysChanged() {
        stats.setLikes(id, Long.MAX_VALUE);
        var failure = catchThrowableOfType(
                PartialCounterUpdateException.class, () -> stats.incrementLikes(Map.of(id, 1L, id + 1, 1L)));

        assertThat(failure.changedKeys()).containsExactly(id + 1);
        assertThat(failure.unchangedKeys()).containsExactly(id);
        assertThat(failure.unknownKeys()).isEmpty();
        assertThat(failure).hasCauseInstanceOf(DataIntegrityViolationException.class);
    }

    @Test
    void increments_whileOneIsInFlight_leaveAsOne_andEachGetsItsOwnValue() {
        stats.setFollowers(id, 3);
        TcpProxy.Count trips = proxy.count("EVAL");

        List<Long> values =
                behindOneInFlight(16, i -> i < 11 ? stats.incrementLikes(id) : stats.incrementFollowers(id, -1));

        assertThat(trips.get()).isEqualTo(2);
        assertThat(values.subList(0, 11))
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.rangeClosed(1, 11).boxed().toList());
        assertThat(values.subList(11, 16)).containsExactlyInAnyOrder(2L, 1L, 0L, 0L, 0L);
    }

    @Test
    void increments_thatOverflowOnlyTogether_failAlone() {
        stats.setLikes(id, Long.MAX_VALUE - 2);

        List<Long> values = behindOneInFlight(4, i -> {
            try {
                return stats.incrementLikes(id);
            } catch (DataIntegrityViolationException e) {
                return 0L;
            }
        });

        assertThat(values).containsExactlyInAnyOrder(Long.MAX_VALUE - 1, Long.MAX_VALUE, 0L, 0L);
    }

    private List<Long> behindOneInFlight(int count, IntFunction<Long> call) {
        List<CompletableFuture<Long>> calls;
        try (TcpProxy.Trap trap = proxy.holdReplyTo("EVAL")) {
            var first = Threads.start(() -> stats.incrementLikes(id + 1));
            trap.awaitCaught();
            calls = Fixtures.startWaiting(count, call);
            assertThat(first).isNotDone();
        }
        return calls.stream().map(CompletableFuture::join).toList();
    }

    @Test
    void save_ofCountersAlone_createsButNeverOverwrites() {
        assertThat(stats.save(new Stats(id, 9, 9, 9, 9))).isEqualTo(new Stats(id, 0, 0, 0, 0));
        assertThat(stats.existsById(id)).isTrue();
        stats.incrementLikes(id, 4);

        assertThat(stats.save(new Stats(id, 9, 9, 9, 9))).isEqualTo(new Stats(id, 4, 0, 0, 0));
        assertThatThrownBy(() -> stats.insert(new Stats(id, 0, 0, 0, 0))).isInstanceOf(DuplicateKeyException.class);
        assertThatThrownBy(() -> stats.save(new Stats(null, 0, 0, 0, 0))).hasMessageContaining("issues no ids");

        stats.delete(new Stats(id, 0, 0, 0, 0));
        assertThat(stats.existsById(id)).isFalse();
    }

    @Test
    void fullScan_ofCountersAlone_needsOptingIn() {
        assertThatThrownBy(stats::count).hasMessageContaining("@Counters(allowFullScan = true)");
        Ticks ticks = instance.get(Ticks.class);
        ticks.deleteAll();
        LongStream.range(0, 3).forEach(ticks::incrementCount);

        assertThat(ticks.count()).isEqualTo(3);
        assertThat(ticks.findAll()).containsExactlyInAnyOrder(new Tick(0L, 1), new Tick(1L, 1), new Tick(2L, 1));
    }

    @Test
    void counters_besideFields_areFilledInOneMoreRoundTrip() {
        List<Post> saved = posts.saveAll(IntStream.range(0, 5)
                .mapToObj(i -> new Post(null, 99, id, "text"))
                .toList());
        assertThat(saved).extracting(Post::likes).containsOnly(0L);
        List<Long> ids = saved.stream().map(Post::id).toList();
        IntStream.range(0, 5).forEach(i -> posts.incrementLikes(ids.get(i), i));
        TcpProxy.Count trips = proxy.count("EVAL");

        assertThat(posts.findById(ids.get(3)).orElseThrow()).isEqualTo(new Post(ids.get(3), 3, id, "text"));
        assertThat(posts.findAllById(ids)).extracting(Post::likes).containsExactly(0L, 1L, 2L, 3L, 4L);
        assertThat(posts.findByAuthorIdOrderByIdDesc(id, ScrollPosition.keyset(), Limit.of(3)))
                .extracting(Post::likes)
                .containsExactly(4L, 3L, 2L);
        assertThat(posts.scan().filter(post -> post.authorId() == id))
                .extracting(Post::likes)
                .containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L);
        assertThat(posts.existsById(ids.get(0))).isTrue();

        assertThat(trips.get()).isEqualTo(4);
        assertThat(database.sql().queryForList("SHOW COLUMNS FROM post_0000 LIKE 'likes'"))
                .isEmpty();
    }

    @Test
    void counters_besideFields_surviveSave_andGoWithTheEntity() {
        posts.save(new Post(id, 0, id, "first"));
        posts.incrementLikes(id, 5);
        assertThat(posts.save(new Post(id, 0, id, "second"))).isEqualTo(new Post(id, 5, id, "second"));

        posts.deleteById(id);
        assertThat(posts.save(new Post(id, 5, id, "third")).likes()).isZero();

        posts.incrementLikes(id, 5);
        posts.deleteByAuthorId(id);
        assertThat(posts.save(new Post(id, 5, id, "fourth")).likes()).isZero();
    }

    @Test
    void counter_ofMutableClass_isFilledInEachCopy() {
        Mutables repository = instance.get(Mutables.class);
        Mutable saved = repository.save(new Mutable());
        Mutable before = repository.findById(saved.id).orElseThrow();
        repository.incrementVisits(saved.id);

        assertThat(repository.findById(saved.id).orElseThrow().visits).isEqualTo(1);
        assertThat(List.of(saved.visits, before.visits)).containsOnly(0L);
    }

    @Test
    void read_withMaxAge_isLocal_andShowsThisInstancesChanges() {
        Pages pages = instance.get(Pages.class);
        pages.incrementHits("/");
        pages.findById("/");
        other.get(Pages.class).incrementHits("/");
        TcpProxy.Count trips = proxy.count("EVAL");

        assertThat(pages.findById("/")).contains(new Page("/", 1));
        assertThat(pages.incrementHits("/")).isEqualTo(3);
        assertThat(pages.findById("/")).contains(new Page("/", 3));
        pages.deleteById("/");
        assertThat(pages.findById("/")).isEmpty();
        assertThat(trips.get()).isEqualTo(2);
    }

    @Test
    void read_pastMaxAge_showsOtherInstancesChanges() {
        Ticks ticks = instance.get(Ticks.class);
        assertThat(ticks.findById(id)).isEmpty();
        other.get(Ticks.class).incrementCount(id);

        Instance.eventually()
                .atMost(Duration.ofSeconds(2))
                .until(() -> ticks.findById(id).isPresent());
    }

    @Test
    void key_thatCannotBeStored_isRefusedOrAbsent() {
        Pages pages = instance.get(Pages.class);
        pages.incrementHits("?");
        for (String key : List.of("\uD800", "x".repeat(256))) {
            assertThatThrownBy(() -> pages.incrementHits(key))
                    .isInstanceOf(DataIntegrityViolationException.class)
                    .hasMessageContaining("Page.path");
            assertThat(pages.findById(key)).isEmpty();
        }
        assertThatThrownBy(() -> pages.incrementHits(null)).hasMessageContaining("must not be null");
    }

    @Test
    void increment_inTransaction_showsInsideAndWaitsForTheCommit() {
        stats.incrementLikes(id, 10);
        transaction().executeWithoutResult(status -> {
            assertThat(stats.incrementLikes(id, 1)).isEqualTo(11);
            assertThat(stats.incrementLikes(id, 2)).isEqualTo(13);
            assertThat(stats.likes(id)).isEqualTo(13);
            assertThat(Threads.start(() -> stats.incrementLikes(id, 100)).join())
                    .isEqualTo(110);
        });
        assertThat(stats.likes(id)).isEqualTo(113);
    }

    @Test
    void changes_rolledBack_neverReachRedis() {
        posts.save(new Post(id, 0, id, "text"));
        posts.incrementLikes(id, 5);
        transaction().executeWithoutResult(status -> {
            stats.incrementLikes(id, 1);
            TransactionTemplate nested = transaction();
            nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);
            nested.executeWithoutResult(inner -> {
                stats.incrementLikes(id, 10);
                inner.setRollbackOnly();
            });
            assertThat(stats.likes(id)).isEqualTo(1);
        });
        transaction().executeWithoutResult(status -> {
            stats.incrementLikes(id, 100);
            posts.deleteById(id);
            status.setRollbackOnly();
        });

        assertThat(stats.likes(id)).isEqualTo(1);
        assertThat(posts.findById(id).orElseThrow().likes()).isEqualTo(5);
    }

    @Test
    void increment_failingAfterTheCommit_saysSo_andTheOthersAreMade() {
        assertThatThrownBy(() -> transaction().executeWithoutResult(status -> {
                    stats.incrementLikes(id, 1);
                    stats.incrementLikes(id + 1, 1);
                    Threads.start(() -> stats.incrementLikes(id, Long.MAX_VALUE))
                            .join();
                }))
                .isInstanceOf(PartialCounterUpdateException.class)
                .hasMessageContainingAll("MySQL has committed", "overflow");
        assertThat(stats.likes(id + 1)).isEqualTo(1);
    }

    @Test
    void increment_inReadOnlyTransaction_isRefused() {
        TransactionTemplate readOnly = transaction();
        readOnly.setReadOnly(true);
        assertThatThrownBy(() -> readOnly.executeWithoutResult(status -> stats.incrementLikes(id)))
                .hasMessageContaining("read-only");
    }
}
