package io.tieredstore.counter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.counter.Fixtures.Post;
import io.tieredstore.counter.Fixtures.Posts;
import io.tieredstore.counter.Fixtures.Seen;
import io.tieredstore.counter.Fixtures.SeenRepository;
import io.tieredstore.counter.Fixtures.StatsRepository;
import io.tieredstore.devservices.LocalServer;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.RedisAdmin;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.TransientDataAccessResourceException;

class CounterFaultsTest {

    private static final int THREADS = 512;
    private static final int MOST_CALLS = 20_000;
    private static final AtomicLong IDS = new AtomicLong();

    private static LocalServer redis;
    private static TcpProxy proxy;
    private static List<Instance> instances;
    private static Instance impatient;

    private final long id = IDS.addAndGet(10_000);

    @BeforeAll
    static void start() {
        redis = Servers.newRedis("--appendfsync", "always");
        proxy = TcpProxy.to(redis.port());
        Instance.Builder application = Fixtures.application(
                        Servers.database(), proxy.port(), StatsRepository.class, Posts.class, SeenRepository.class)
                .with("tiered.counters.timeout", "30s");
        instances = List.of(application.start(), application.start());
        impatient = application.with("tiered.counters.timeout", "500ms").start();
    }

    @BeforeEach
    void awaitConnected() {
        proxy.restore();
        Stream.concat(instances.stream(), Stream.of(impatient))
                .forEach(instance -> Instance.eventually()
                        .ignoreExceptions()
                        .until(() -> instance.get(StatsRepository.class).incrementLikes(0L) > 0));
    }

    @AfterAll
    static void stop() {
        instances.forEach(Instance::close);
        impatient.close();
        proxy.close();
        redis.close();
    }

    private static StatsRepository stats(int instance) {
        return instances.get(instance % 2).get(StatsRepository.class);
    }

    @Test
    void increments_throughCutsAfterRedisAppliedThem_countOnce() {
        double resends = instances.stream()
                .mapToDouble(i -> i.measure("tiered.redis.resends"))
                .sum();

        assertExactDuring(progress -> {
            for (int cut = 0; cut < 10; cut++) {
                proxy.cutBeforeReplyTo("EVALSHA").awaitCaught();
                progress.run();
            }
        });

        assertThat(instances.stream()
                        .mapToDouble(i -> i.measure("tiered.redis.resends"))
                        .sum())
                .isGreaterThanOrEqualTo(resends + 10);
    }

    @Test
    void increments_throughKillsOfRedis_countOnce() {
        assertExactDuring(progress -> {
            redis.restart();
            progress.run();
            // Certainly on disk, and certainly not acknowledged.
            try (TcpProxy.Trap applied = proxy.holdReplyTo("EVALSHA")) {
                applied.awaitCaught();
                redis.kill();
                proxy.cut();
            }
            redis.restart();
            progress.run();
        });
    }

    /** Each thread adds to one shared counter and to one of its own. Every value returned must be a new one. */
    private void assertExactDuring(Consumer<Runnable> faults) {
        var stop = new AtomicBoolean();
        var acknowledged = new AtomicLong();
        Set<Long> values = ConcurrentHashMap.newKeySet();
        var load = Threads.start(() -> Threads.together(THREADS, thread -> {
            long calls = 0;
            while (!stop.get() && calls < MOST_CALLS) {
                values.add(stats(thread).incrementLikes(id));
                acknowledged.incrementAndGet();
                assertThat(stats(thread).incrementLikes(id + 1 + thread)).isEqualTo(++calls);
            }
            return calls;
        }));
        Runnable progress = () -> {
            long target = acknowledged.get() + THREADS;
            Instance.eventually().until(() -> acknowledged.get() >= target || load.isDone());
        };
        try {
            progress.run();
            faults.accept(progress);
        } finally {
            stop.set(true);
        }
        List<Long> calls = load.join();

        assertThat(stats(0).likes(id)).isEqualTo(acknowledged.get()).isEqualTo(values.size());
        IntStream.range(0, THREADS)
                .forEach(thread -> assertThat(stats(0).likes(id + 1 + thread)).isEqualTo(calls.get(thread)));
    }

    @Test
    void batch_arrivingAfterItsResendAndALaterOne_changesNothing() {
        String before = errors();
        try (TcpProxy.Trap late = proxy.holdRequest("EVALSHA")) {
            assertThat(stats(0).incrementLikes(id)).isEqualTo(1);
            assertThat(late.hasCaught()).isTrue();
            assertThat(stats(0).incrementLikes(id)).isEqualTo(2);
        }
        Instance.eventually().until(() -> !errors().equals(before));

        assertThat(stats(1).likes(id)).isEqualTo(2);
    }

    private static String errors() {
        return RedisAdmin.on(redis, commands -> commands.info("errorstats"));
    }

    @Test
    void increment_whoseReplyNeverComes_saysTheOutcomeIsUnknown() {
        StatsRepository stats = impatient.get(StatsRepository.class);
        CompletableFuture<Long> call;
        try (TcpProxy.Trap applied = proxy.holdReplyTo("EVALSHA")) {
            call = Threads.start(() -> stats.incrementLikes(id));
            applied.awaitCaught();
            proxy.refuse();
        }
        assertThatThrownBy(call::join)
                .cause()
                .isInstanceOf(UnknownOutcomeException.class)
                .hasMessageContaining("outcome is unknown");

        assertThatThrownBy(() -> stats.incrementLikes(id))
                .isInstanceOf(TransientDataAccessResourceException.class)
                .hasMessageContainingAll("were not changed", "tiered.counters.redis");
        assertThatThrownBy(() -> stats.findById(id)).hasMessageContaining("cannot be read");
        assertThatThrownBy(() -> impatient.get(SeenRepository.class).mightContain(new Seen(1, 1)))
                .isInstanceOf(TransientDataAccessResourceException.class);
        proxy.restore();
        assertThat(stats(0).likes(id)).isEqualTo(1);
    }

    @Test
    void calls_onceAFrozenRedisIsKnownToBeDown_failAtOnceAndResumeByThemselves() {
        StatsRepository stats = impatient.get(StatsRepository.class);
        SeenRepository seen = impatient.get(SeenRepository.class);
        proxy.freeze();
        Instance.eventually()
                .untilAsserted(() -> assertThatThrownBy(() -> stats.incrementLikes(0L))
                        .isInstanceOf(TransientDataAccessResourceException.class));

        long start = System.nanoTime();
        for (int i = 0; i < 20; i++) {
            assertThatThrownBy(() -> stats.incrementLikes(id)).isInstanceOf(TransientDataAccessResourceException.class);
            assertThatThrownBy(() -> seen.add(new Seen(id, 1)))
                    .isInstanceOf(TransientDataAccessResourceException.class);
        }
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(2));

        proxy.restore();
        assertThat(Instance.eventually().ignoreExceptions().until(() -> stats.likes(id), likes -> true))
                .isZero();
    }

    @Test
    void rows_whileRedisIsDown_areSaved_andADeleteTellsOfItsCounters() {
        Posts posts = impatient.get(Posts.class);
        proxy.refuse();

        assertThat(posts.save(new Post(id, 0, 1, "text")).text()).isEqualTo("text");
        assertThatThrownBy(() -> posts.deleteById(id))
                .isInstanceOf(PartialCounterUpdateException.class)
                .hasMessageContaining("MySQL has committed");
        assertThat(posts.existsById(id)).isFalse();
    }

    @Test
    void add_throughACutAndAKill_isRemembered() {
        SeenRepository seen = instances.get(0).get(SeenRepository.class);
        seen.add(new Seen(id, 1));
        TcpProxy.Trap cut = proxy.cutBeforeReplyTo("EVALSHA");
        seen.add(new Seen(id, 2));
        assertThat(cut.hasCaught()).isTrue();
        redis.restart();

        assertThat(seen.mightContainEach(List.of(new Seen(id, 1), new Seen(id, 2), new Seen(id, 3))))
                .containsExactly(true, true, false);
    }

    @Test
    void fullRedis_refusesChanges_andStillAnswersAndDeletes() {
        stats(0).incrementLikes(id);
        stats(0).incrementLikes(id + 1);
        RedisAdmin.on(redis, commands -> commands.configSet("maxmemory", "1"));
        try {
            assertThatThrownBy(() -> stats(0).incrementLikes(id))
                    .isInstanceOf(DataAccessResourceFailureException.class)
                    .hasMessageContainingAll("were not changed", "OOM");
            assertThatThrownBy(() -> instances.get(0).get(SeenRepository.class).add(new Seen(id, 1)))
                    .hasMessageContaining("OOM");
            assertThat(stats(0).likes(id)).isEqualTo(1);

            stats(0).deleteById(id + 1);
            assertThat(stats(0).findAllById(List.of(id, id + 1)))
                    .extracting(Fixtures.Stats::postId)
                    .containsExactly(id);
        } finally {
            RedisAdmin.on(redis, commands -> commands.configSet("maxmemory", "0"));
        }
    }

    @Test
    void receipts_olderThanADay_areDroppedByTheNextNewSender() {
        String receipts = RedisAdmin.on(
                redis, commands -> commands.keys("tc:*:stats:{0}:receipts").get(0));
        RedisAdmin.on(redis, commands -> commands.del(receipts));
        RedisAdmin.on(redis, commands -> commands.hset(receipts, "of-1970", "\0".repeat(16)));

        stats(0).incrementLikes(id);
        stats(1).incrementLikes(id);

        List<String> senders = RedisAdmin.on(redis, commands -> commands.hkeys(receipts));
        assertThat(senders).hasSize(2).doesNotContain("of-1970");
    }
}
