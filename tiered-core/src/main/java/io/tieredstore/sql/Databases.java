package io.tieredstore.sql;

import io.tieredstore.support.Callers;
import io.tieredstore.support.Chore;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** All configured databases, and the threads that talk to several at once. */
public final class Databases implements AutoCloseable {

    private static final int MAX_THREADS = 128;

    private final Map<String, Database> byName = new LinkedHashMap<>();

    // When all threads are busy the caller does the work itself, so nothing queues.
    private final ExecutorService threads = new ThreadPoolExecutor(
            0,
            MAX_THREADS,
            60,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            Chore.threads("sql"),
            (task, pool) -> task.run());

    public Databases(List<DatabaseSettings> settings) {
        try {
            settings.forEach(this::add);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void add(DatabaseSettings settings) {
        var database = new Database(settings);
        Optional<Database> twin = at(database.location());
        byName.put(settings.name(), database);
        if (twin.isPresent()) {
            throw new TieredConfigurationException(
                    "Databases '" + twin.get().name() + "' and '" + settings.name() + "' are the same database.",
                    "Remove one from tiered.databases, or correct its URL.");
        }
    }

    public List<Database> all() {
        return List.copyOf(byName.values());
    }

    public List<String> names() {
        return List.copyOf(byName.keySet());
    }

    Optional<Database> at(Database.Location location) {
        return byName.values().stream()
                .filter(d -> d.location().equals(location))
                .findFirst();
    }

    /** The database of this name; {@code user} says what needs it, for the message if there is none. */
    public Database get(String name, String user) {
        Database database = byName.get(name);
        if (database == null) {
            throw new TieredConfigurationException(
                    user + " needs database '" + name + "', and only " + byName.keySet() + " are configured.",
                    "Set tiered.databases." + name + ".url, or correct the name.");
        }
        return database;
    }

    /** Runs the task for all items at once. Waits for every one, then throws the first failure if there is one. */
    public <I, R> List<R> inParallel(Collection<I> items, Function<I, R> task) {
        if (items.isEmpty()) {
            return List.of();
        }
        if (items.size() == 1) {
            return Collections.singletonList(task.apply(items.iterator().next()));
        }
        var running = new ArrayList<CompletableFuture<R>>(items.size());
        for (I item : items) {
            Executor executor =
                    running.size() == items.size() - 1 ? Runnable::run : Callers.workingFor(Callers.current(), threads);
            running.add(CompletableFuture.supplyAsync(() -> task.apply(item), executor));
        }
        Waits.join(CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new)));
        return running.stream().map(CompletableFuture::join).toList();
    }

    /** Runs one query on each database, all at once. {@code via} is called on this thread. */
    public <R> List<R> query(Map<Database, Sql> queries, Function<Database, SqlRunner> via, RowReader<R> reader) {
        var bound = new ArrayList<Supplier<List<R>>>(queries.size());
        queries.forEach((database, sql) -> {
            SqlRunner runner = via.apply(database);
            bound.add(() -> runner.query(sql, reader));
        });
        var rows = new ArrayList<R>();
        inParallel(bound, Supplier::get).forEach(rows::addAll);
        return rows;
    }

    /** Runs tasks on other threads while there are any to spare, and on the caller's otherwise. */
    public Executor executor() {
        return threads;
    }

    @Override
    public void close() {
        threads.shutdown();
        byName.values().forEach(Database::close);
    }

    /** Commits each database's statements in a transaction of the library's own, all databases at once. */
    public void commit(Map<Database, List<Sql>> statements) {
        inParallel(
                statements.entrySet(),
                share -> share.getKey().work().atomically(transaction -> transaction.commitWith(share.getValue())));
    }
}
