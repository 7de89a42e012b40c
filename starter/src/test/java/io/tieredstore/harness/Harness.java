package io.tieredstore.harness;

import static io.tieredstore.testing.Instance.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.harness.Violation.Rule;
import io.tieredstore.support.Waits;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * Application JVMs under load on servers of their own, with every call recorded.
 *
 * <pre>{@code
 * try (Harness harness = Harness.named("example").start()) {
 *     harness.inject(Faults.kill(Server.REDIS));
 *     boolean leader = harness.worker(0).call(worker -> worker.instance().isLeader());
 *     harness.stopAndCheck().assertClean();
 * }
 * }</pre>
 */
public final class Harness implements AutoCloseable {
    /** The workers' {@code tiered.max-staleness}. */
    public static final Duration BOUND = Duration.ofSeconds(2);

    private static final Duration CALM = BOUND.plusSeconds(1);
    private static final Duration POLL = Duration.ofMillis(100);

    private final Builder options;
    private final long origin = System.nanoTime();
    private final Rows rows = new Rows(Instant.now().minus(Duration.ofDays(1)));
    private final Path directory;
    private final Path historyDirectory;
    private final Topology topology = new Topology();
    private final Tables tables;
    private final SplittableRandom random;
    private final List<WorkerJvm> workers = new ArrayList<>();
    private final AtomicInteger faults = new AtomicInteger();

    private Harness(Builder options) {
        this.options = options;
        this.directory = Path.of("target", "harness", options.name).toAbsolutePath();
        this.historyDirectory = directory.resolve("history");
        this.tables = new Tables(topology, rows, historyDirectory);
        this.random = new SplittableRandom(options.seed);
    }

    /** The run keeps its logs and history in {@code target/harness/<name>}. */
    public static Builder named(String name) {
        return new Builder(name);
    }

    private void start() throws IOException {
        FileSystemUtils.deleteRecursively(directory);
        Files.createDirectories(historyDirectory);
        options.mutations.forEach(mutation -> mutation.writeTo(directory));
        topology.start(options.workers);
        IntStream.range(0, options.workers).forEach(i -> workers.add(new WorkerJvm(i, directory, () -> settings(i))));
        onEach(WorkerJvm::boot);
        worker(0).call(worker -> {
            worker.audit().makeRows();
            return null;
        });
        tables.growBallast(options.ballast);
        if (options.rehearsed) {
            rehearseTakeover();
        }
        assertThat(awaitProven())
                .as("whether the caches were proven at the start")
                .isTrue();
        onEach(WorkerJvm::load);
        log("seed " + options.seed + ", under load");
    }

    private void rehearseTakeover() {
        eventually().until(() -> worker(0).call(worker -> worker.instance().isProven()));
        int leader = worker(0).call(worker -> worker.instance().isLeader()) ? 0 : 1;
        Faults.pause(leader)
                .harm()
                .apply(
                        this,
                        () -> eventually()
                                .until(() -> worker(1 - leader)
                                        .call(worker -> worker.instance().isLeader()
                                                && worker.instance().isProven())));
    }

    private WorkerSettings settings(int worker) {
        Map<String, String> properties = topology.properties(worker);
        properties.put("tiered.max-staleness", BOUND.toMillis() + "ms");
        properties.put("logging.level.io.tieredstore", "INFO");
        properties.putAll(options.properties);
        long seed = options.seed * 1_000_003 + faults.get() * 101L + worker;
        return new WorkerSettings(
                worker,
                seed,
                origin,
                rows.newest(),
                historyDirectory.toString(),
                options.plainSql,
                topology.urls(worker),
                properties);
    }

    public WorkerJvm worker(int number) {
        return workers.get(number);
    }

    /** Starts a killed worker while the others rest, which takes a third of the time on two cores. */
    public void startAtRest(WorkerJvm killed) {
        workers.stream().filter(other -> !other.equals(killed)).forEach(WorkerJvm::rest);
        killed.boot();
        onEach(WorkerJvm::load);
    }

    public Topology topology() {
        return topology;
    }

    public History history() {
        return new History(historyDirectory);
    }

    Tables tables() {
        return tables;
    }

    /** Injects the faults at once, and returns when all are undone. One that lasts does so for up to twice the bound. */
    public void inject(Fault... together) {
        List<CompletableFuture<Void>> running = Stream.of(together)
                .map(fault -> {
                    Duration lasting = Duration.ofMillis(random.nextLong(BOUND.toMillis() / 2, 2 * BOUND.toMillis()));
                    log("fault " + faults.incrementAndGet() + ": " + fault);
                    return CompletableFuture.runAsync(
                            () -> fault.harm().apply(this, () -> Waits.pause(lasting)), job -> new Thread(job).start());
                })
                .toList();
        CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new)).join();
    }

    /** Returns whether all workers' caches were proven in time. It takes the bound at least, since an older proof lasts that long. */
    public boolean awaitProven() {
        long start = System.nanoTime();
        for (long unprovenFor = 0; ; Waits.pause(POLL)) {
            long elapsed = System.nanoTime() - start;
            if (!workers.stream()
                    .allMatch(jvm -> jvm.call(worker -> worker.instance().isProven()))) {
                unprovenFor = elapsed;
            } else if (elapsed > BOUND.toNanos()) {
                log("proven after %,d ms".formatted(TimeUnit.NANOSECONDS.toMillis(unprovenFor)));
                return true;
            }
            if (elapsed > recoveryLimit().toNanos()) {
                return false;
            }
        }
    }

    // The Databus has to read every row of an update of the ballast.
    private Duration recoveryLimit() {
        return Duration.ofMinutes(1).plusMillis(options.ballast / 2);
    }

    /** Checks the history so far, while the load goes on. */
    public Report checkSoFar() {
        var checker = new Checker(BOUND);
        history().forEach(checker);
        return checker.finish(faults.get());
    }

    /** Waits for recovery, lets the load run in peace, stops it, audits what is stored, and checks the whole history. */
    public Report stopAndCheck() {
        var found = new ArrayList<Violation>();
        if (!awaitProven()) {
            found.add(new Violation(Rule.NO_RECOVERY, "the caches were not proven within " + recoveryLimit()));
        }
        long calmSince = System.nanoTime();
        Waits.pause(CALM);
        onEach(WorkerJvm::rest);
        worker(0).call(worker -> {
            worker.audit().recordStored();
            return null;
        });
        Waits.pause(BOUND);
        onEach(jvm -> jvm.call(worker -> {
            worker.audit().readAll();
            return null;
        }));
        lastingIndexDifferences().forEach(difference -> found.add(new Violation(Rule.INDEX_DIFFERS, difference)));

        long checkStart = System.nanoTime();
        var checker = new Checker(BOUND);
        var progress =
                new Progress(workers.size(), calmSince, options.operations, options.plainSql != PlainSqlMode.NONE);
        history().forEach(checker.andThen(progress));
        found.addAll(progress.shortfalls());
        found.forEach(checker::report);
        Report report = checker.finish(faults.get());
        log("checked in %,d ms: %s".formatted(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - checkStart), report));
        return report;
    }

    // An index on another server follows its content, and after a gap in the binlog is mended by a pass in the
    // background.
    private List<String> lastingIndexDifferences() {
        for (long start = System.nanoTime(); ; Waits.pause(POLL)) {
            var differences = new ArrayList<String>();
            if (options.plainSql != PlainSqlMode.NONE) {
                differences.addAll(tables.indexDifferences());
            }
            workers.forEach(
                    jvm -> differences.addAll(jvm.call(worker -> worker.audit().indexDifferences())));
            if (differences.isEmpty()
                    || System.nanoTime() - start > Duration.ofSeconds(30).toNanos()) {
                return differences;
            }
        }
    }

    private void onEach(Consumer<WorkerJvm> action) {
        Threads.together(workers.size(), i -> {
            action.accept(worker(i));
            return true;
        });
    }

    void log(String message) {
        System.out.printf(
                Locale.ROOT,
                "%tT %s %5.1f s  %s%n",
                LocalTime.now(ZoneId.systemDefault()),
                options.name,
                (System.nanoTime() - origin) / 1e9,
                message);
    }

    @Override
    public void close() {
        try (topology) {
            workers.forEach(WorkerJvm::kill);
        }
    }

    /** A run's options. */
    public static final class Builder {
        private final String name;
        private final Map<String, String> properties = new HashMap<>();
        private final List<Mutation> mutations = new ArrayList<>();
        private long seed = Long.getLong("seed", 1);
        private int workers = 2;
        private boolean rehearsed;
        private int ballast = Subject.KEYS;
        private long operations = 10_000;
        private PlainSqlMode plainSql = PlainSqlMode.AUTOCOMMIT;

        private Builder(String name) {
            this.name = name;
        }

        public Builder workers(int count) {
            workers = count;
            return this;
        }

        /** Lets each of two workers follow the binlog before the load. Under load, a JVM's first time takes half a minute. */
        public Builder afterATakeover() {
            rehearsed = true;
            return this;
        }

        /** A property of every worker's application. */
        public Builder with(String property, Object value) {
            properties.put(property, value.toString());
            return this;
        }

        public Builder plainSql(PlainSqlMode mode) {
            plainSql = mode;
            return this;
        }

        /** How many rows {@link Faults#updateAllBallast} changes. */
        public Builder ballast(int rows) {
            ballast = rows;
            return this;
        }

        /** The run fails if fewer operations succeed. */
        public Builder atLeast(long count) {
            operations = count;
            return this;
        }

        Builder without(Mutation safeguard) {
            mutations.add(safeguard);
            return this;
        }

        /** Returns once the caches are proven and the load runs. Skips the test if a server's binary is not named. */
        public Harness start() {
            Stream.of("MYSQLD", "REDISSERVER", "MEMCACHED").forEach(Servers::required);
            WorkerJvm.libfaketime();
            var harness = new Harness(this);
            try {
                harness.start();
                return harness;
            } catch (IOException | RuntimeException | Error e) {
                harness.close();
                throw new IllegalStateException("The harness did not start", e);
            }
        }
    }
}
