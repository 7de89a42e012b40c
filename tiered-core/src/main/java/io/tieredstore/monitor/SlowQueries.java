package io.tieredstore.monitor;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.Session;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Callers;
import io.tieredstore.support.Chore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts slow statements by method and shape. Values are held only until a background thread has asked for the plan. */
final class SlowQueries implements AutoCloseable {

    static final int MAX_ENTRIES = 200;

    private static final Logger LOG = LoggerFactory.getLogger(SlowQueries.class);
    private static final String OUTSIDE = "(background work and scans)";
    private static final long EXPLAIN_EVERY_NANOS = Duration.ofMinutes(1).toNanos();
    private static final int MAX_TO_EXPLAIN = 8;

    private record Key(String method, String shape) {}

    private static final class Entry {
        String database = "";
        long count;
        long totalNanos;
        long maxNanos;
        Instant last = Instant.EPOCH;
        long explainAfter = System.nanoTime();
        volatile List<SlowMethod.Step> plan = List.of();
    }

    private final long thresholdNanos;
    private final RepositoryCalls calls;
    // In order of use, so that the one which has been quiet for longest makes room.
    private final Map<Key, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final ExecutorService explainer = new ThreadPoolExecutor(
            0,
            1,
            10,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_TO_EXPLAIN),
            Chore.threads("explain"),
            new ThreadPoolExecutor.DiscardPolicy());

    SlowQueries(Duration threshold, RepositoryCalls calls) {
        this.thresholdNanos = threshold.toNanos();
        this.calls = calls;
    }

    void note(Database database, long nanos, Supplier<Sql> statement) {
        if (nanos < thresholdNanos) {
            return;
        }
        try {
            Sql sql = statement.get();
            add(
                    new Key(calls.methodOf(Callers.current()).orElse(OUTSIDE), StatementText.shape(sql.toString())),
                    database,
                    nanos,
                    sql);
        } catch (RuntimeException e) {
            // The statement may have committed, so its caller must not fail for this.
            LOG.debug("A slow statement was not noted: {}", e.getClass().getName());
        }
    }

    private synchronized void add(Key key, Database database, long nanos, Sql sql) {
        Entry entry = entries.computeIfAbsent(key, k -> new Entry());
        if (entries.size() > MAX_ENTRIES) {
            entries.remove(entries.keySet().iterator().next());
        }
        entry.database = database.name();
        entry.count++;
        entry.totalNanos += nanos;
        entry.maxNanos = Math.max(entry.maxNanos, nanos);
        entry.last = Instant.now();
        if (System.nanoTime() - entry.explainAfter >= 0 && sql.size() <= Session.PACKET_BYTES) {
            entry.explainAfter = System.nanoTime() + EXPLAIN_EVERY_NANOS;
            explainer.execute(() -> explain(entry, database, sql));
        }
    }

    private static void explain(Entry entry, Database database, Sql sql) {
        try {
            entry.plan = Plans.of(database, sql);
        } catch (RuntimeException e) {
            // Not its message, which can quote values.
            LOG.debug(
                    "Database '{}' gave no plan: {}",
                    database.name(),
                    e.getClass().getName());
        }
    }

    synchronized List<SlowMethod> byMethod() {
        var queries = new HashMap<String, List<SlowMethod.Query>>();
        entries.forEach((key, entry) -> queries.computeIfAbsent(key.method(), method -> new ArrayList<>())
                .add(new SlowMethod.Query(
                        key.shape(),
                        entry.database,
                        entry.count,
                        TimeUnit.NANOSECONDS.toMillis(entry.totalNanos),
                        TimeUnit.NANOSECONDS.toMillis(entry.maxNanos),
                        entry.last,
                        entry.plan)));
        return queries.entrySet().stream()
                .map(method -> summarise(method.getKey(), method.getValue()))
                .sorted(Comparator.comparingLong(SlowMethod::totalMillis).reversed())
                .toList();
    }

    private static SlowMethod summarise(String method, List<SlowMethod.Query> queries) {
        queries.sort(Comparator.comparingLong(SlowMethod.Query::totalMillis).reversed());
        return new SlowMethod(
                method,
                queries.stream().mapToLong(SlowMethod.Query::count).sum(),
                queries.stream().mapToLong(SlowMethod.Query::totalMillis).sum(),
                queries);
    }

    @Override
    public void close() {
        explainer.shutdownNow();
    }
}
