package io.tieredstore.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.tieredstore.annotation.Sharded;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Waits;
import io.tieredstore.testing.Instance;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TcpProxy;
import io.tieredstore.testing.Threads;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.data.annotation.Id;

/** What callers notice of a frozen Redis and of a rolling restart. Each test prints its figures. */
class AvailabilityTest {
    @Sharded(shards = 4)
    record Item(@Id Long id, long number) {}

    interface Items extends TieredRepository<Item, Long> {}

    private static final int HOT_KEYS = 1000;
    private static final int KEYS = 10_000;
    private static final int READS_PER_WRITE = 200;

    @Test
    void redisFrozen_hotReadsKeepHalfTheirRateAndNoCallWaitsASecond() {
        // A short bound is the harder case: without proof, each hot key is loaded again that often.
        Duration bound = Duration.ofSeconds(2);
        try (TcpProxy redis = TcpProxy.to(Servers.redis().port());
                Instance instance = Instance.on(Servers.database(), Items.class)
                        .with("spring.data.redis.port", redis.port())
                        .with("tiered.max-staleness", bound)
                        .startProven()) {
            Items items = fill(instance);
            try (var hot = new Callers(1, Duration.ZERO, random -> read(items, random.nextInt(HOT_KEYS)));
                    var others = new Callers(2, Duration.ofMillis(20), random -> {
                        int key = HOT_KEYS + random.nextInt(KEYS - HOT_KEYS);
                        if (random.nextBoolean()) {
                            read(items, key);
                        } else {
                            write(items, random.nextBoolean() ? key : key % HOT_KEYS, random);
                        }
                    })) {
                Waits.pause(Duration.ofSeconds(2));
                double healthy = hot.rateOver(bound);
                redis.freeze();
                double frozen = hot.rateOver(bound.multipliedBy(3));
                assertThat(instance.isProven()).isFalse();
                redis.restore();
                instance.awaitProven();

                Duration longest = Collections.max(List.of(hot.longestCall(), others.longestCall()));
                System.out.printf(
                        Locale.ROOT,
                        "Redis frozen: %,.0f hot reads a second, against %,.0f before; longest call %d ms%n",
                        frozen,
                        healthy,
                        longest.toMillis());
                assertThat(frozen).isGreaterThanOrEqualTo(healthy / 2);
                assertThat(longest).isLessThan(Duration.ofSeconds(1));
            }
        }
    }

    @Test
    void rollingRestart_ofThreeInstances_failsNoCallAndSparesMySql() {
        Instance.Builder application = Instance.on(Servers.database(), Items.class);
        var running = new ArrayDeque<Serving>();
        try {
            Instance first = application.startProven();
            Items items = fill(first);
            Waits.pause(Duration.ofSeconds(1));
            assertThat(items.findAllById(LongStream.rangeClosed(1, KEYS).boxed().toList()))
                    .hasSize(KEYS);
            running.add(new Serving(first));
            running.add(new Serving(application.startProven()));
            running.add(new Serving(application.startProven()));
            Waits.pause(Duration.ofSeconds(1));

            var all = new ArrayList<>(running);
            long readsBefore = reads(all, "local", "shared", "mysql");
            long loadsBefore = reads(all, "mysql");
            long start = System.nanoTime();
            for (int i = 0; i < 3; i++) {
                // The oldest goes, which is the leader at first. Its successor takes calls as soon as it has started.
                running.remove().close();
                running.add(new Serving(application.start()));
                all.add(running.getLast());
                running.getLast().instance().awaitProven();
            }
            long reads = reads(all, "local", "shared", "mysql") - readsBefore;
            double share = 100.0 * (reads(all, "mysql") - loadsBefore) / reads;
            System.out.printf(
                    Locale.ROOT,
                    "Rolling restart: %.2f%% of %,d reads in %.1f s reached MySQL%n",
                    share,
                    reads,
                    (System.nanoTime() - start) / 1e9);
            assertThat(reads).isGreaterThan(5000);
            assertThat(share).isLessThan(5);
        } finally {
            var closer = new Closer();
            running.forEach(closer::add);
            closer.close();
        }
    }

    private static long reads(List<Serving> instances, String... tiers) {
        return instances.stream()
                .mapToLong(serving -> Stream.of(tiers).mapToLong(serving::reads).sum())
                .sum();
    }

    private static Items fill(Instance instance) {
        Items items = instance.get(Items.class);
        items.insertAll(
                LongStream.rangeClosed(1, KEYS).mapToObj(id -> new Item(id, 0)).toList());
        return items;
    }

    private static void read(Items items, int key) {
        if (items.findById(key + 1L).isEmpty()) {
            throw new AssertionError("Item " + key + " is missing");
        }
    }

    private static void write(Items items, int key, SplittableRandom random) {
        items.save(new Item(key + 1L, random.nextLong()));
    }

    /** An instance under a steady load, with keys that roughly follow Zipf's law. */
    private record Serving(Instance instance, MeterRegistry meters, Callers callers) implements AutoCloseable {
        Serving(Instance instance) {
            this(instance, instance.get(MeterRegistry.class), load(instance.get(Items.class)));
        }

        private static Callers load(Items items) {
            return new Callers(2, Duration.ofMillis(20), random -> {
                for (int i = 0; i < READS_PER_WRITE; i++) {
                    read(items, skewed(random));
                }
                write(items, skewed(random), random);
            });
        }

        private static int skewed(SplittableRandom random) {
            return (int) Math.pow(KEYS, random.nextDouble()) - 1;
        }

        long reads(String tier) {
            return (long) meters.get("tiered.reads")
                    .tags("entity", "item", "tier", tier)
                    .functionCounter()
                    .count();
        }

        @Override
        public void close() {
            try (instance) {
                callers.close();
            }
        }
    }

    /** Threads that repeat a call. Closing waits for them, and throws if any call failed. */
    private static final class Callers implements AutoCloseable {
        private static final AtomicLong SEEDS = new AtomicLong();

        private final LongAdder calls = new LongAdder();
        private final AtomicLong longest = new AtomicLong();
        private final List<CompletableFuture<Boolean>> threads;
        private volatile boolean closed;

        Callers(int count, Duration pause, Consumer<SplittableRandom> call) {
            threads = IntStream.range(0, count)
                    .mapToObj(i -> Threads.start(() -> {
                        var random = new SplittableRandom(SEEDS.incrementAndGet());
                        while (!closed) {
                            long start = System.nanoTime();
                            call.accept(random);
                            long took = System.nanoTime() - start;
                            if (took > longest.get()) {
                                longest.accumulateAndGet(took, Math::max);
                            }
                            calls.increment();
                            LockSupport.parkNanos(pause.toNanos());
                        }
                        return true;
                    }))
                    .toList();
        }

        double rateOver(Duration span) {
            long start = System.nanoTime();
            long before = calls.sum();
            Waits.pause(span);
            return (calls.sum() - before) * 1e9 / (System.nanoTime() - start);
        }

        Duration longestCall() {
            return Duration.ofNanos(longest.get());
        }

        @Override
        public void close() {
            closed = true;
            threads.forEach(CompletableFuture::join);
        }
    }
}
