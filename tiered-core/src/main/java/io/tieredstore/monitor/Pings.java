package io.tieredstore.monitor;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Asks databases whether they answer. Each has one question open at most, however often health is checked. */
final class Pings implements AutoCloseable {

    private final ExecutorService threads = Executors.newCachedThreadPool(Chore.threads("ping"));
    private final Map<Database, CompletableFuture<String>> latest = new HashMap<>();

    /** The reason for each that does not. Only {@code essential} is waited for beyond the patience. */
    Map<String, String> unreachable(List<Database> databases, Database essential, Duration patience) {
        var answers = new TreeMap<String, CompletableFuture<String>>();
        for (Database database : databases) {
            CompletableFuture<String> answer = ping(database);
            answers.put(
                    database.name(),
                    database.equals(essential)
                            ? answer
                            : answer.copy()
                                    .completeOnTimeout(
                                            "No answer within " + patience.toMillis() + " ms",
                                            patience.toNanos(),
                                            TimeUnit.NANOSECONDS));
        }
        var reasons = new TreeMap<String, String>();
        answers.forEach((name, answer) -> reasons.put(name, Waits.join(answer)));
        reasons.values().removeIf(String::isEmpty);
        return reasons;
    }

    /** Gives the reason for its failure, or an empty text. */
    private synchronized CompletableFuture<String> ping(Database database) {
        CompletableFuture<String> open = latest.get(database);
        if (open == null || open.isDone()) {
            open = CompletableFuture.runAsync(() -> database.control().query(Sql.of("SELECT 1"), row -> true), threads)
                    .handle((done, failure) -> failure == null ? "" : "Failed: " + Secrets.reasonOf(failure));
            latest.put(database, open);
        }
        return open;
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
