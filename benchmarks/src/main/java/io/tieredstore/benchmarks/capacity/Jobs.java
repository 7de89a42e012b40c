package io.tieredstore.benchmarks.capacity;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.Texts;
import io.tieredstore.ops.Job;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.TieredOperations;
import io.tieredstore.support.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.springframework.util.FileSystemUtils;

/** Rows a second of the jobs that copy rows, without a throttle, beside MySQL's own copy of the same tables. The figure is the move's. */
public final class Jobs implements Row {

    private static final int NO_THROTTLE = 1_000_000;

    @Override
    public Result run(Bench bench) throws IOException {
        Schema schema = bench.newSchema();
        Schema other = bench.newRivalSchema();
        Path folder = Files.createTempDirectory("tiered-backups");
        bench.own(() -> FileSystemUtils.deleteRecursively(folder));
        var properties = new ArrayList<>(List.of(
                "tiered.backup-folder=" + folder,
                "tiered.entities.event.databases=a",
                "tiered.entities.marker.databases=a"));
        Map.of("a", schema, "b", other)
                .forEach((name, database) -> Map.of(
                                "url", database.url(), "username", database.username(), "password", database.password())
                        .forEach((property, value) ->
                                properties.add("tiered.databases." + name + "." + property + "=" + value)));
        Application application = bench.start(schema, EventRepository.class, properties.toArray(String[]::new));
        EventRepository events = application.get(EventRepository.class);
        int rows = 3 * bench.settings().posts();
        events.saveAll(Collections.nCopies(rows, new Event(null, 1, Texts.of(300, bench.random("body")))));
        application.awaitDatabus();

        var rates = new LinkedHashMap<String, Double>();
        BiConsumer<String, Runnable> timed = (name, work) -> {
            long start = System.nanoTime();
            work.run();
            rates.put(name, rows * 1e9 / (System.nanoTime() - start));
            application.awaitDatabus();
            Bench.check(events.scan().mapToLong(Event::number).sum() == rows, "Rows are missing after " + name);
        };
        TieredOperations operations = application.get(TieredOperations.class);
        timed.accept(
                "INSERT ... SELECT",
                () -> schema.tables("event")
                        .forEach(table -> schema.sql()
                                .batchUpdate(
                                        "CREATE TABLE _" + table + " LIKE " + table,
                                        "INSERT INTO _" + table + " SELECT * FROM " + table)));
        timed.accept("backup", () -> finish(operations, new Task.Backup("event", null, "all")));
        events.deleteAllById(events.scan().limit(100).map(Event::id).toList());
        timed.accept("restore", () -> finish(operations, new Task.Restore("all", null)));
        timed.accept(
                "change of a column", () -> finish(operations, new Task.ChangeColumn("event", "body", "VARCHAR(400)")));
        timed.accept("move", () -> finish(operations, new Task.Move("event", null, null, "b")));
        Bench.check(other.count("event") == rows, "The rows have not moved");
        double move = rates.getOrDefault("move", 0.0);
        return new Result(
                move,
                move,
                rates.get("INSERT ... SELECT"),
                "rows/s",
                rates.entrySet().stream()
                        .map(rate -> rate.getKey() + ": " + Numbers.plain(rate.getValue()) + " rows/s")
                        .toList());
    }

    private static void finish(TieredOperations operations, Task task) {
        Job job = operations.start(task, NO_THROTTLE);
        if (job.state() == Job.State.PROPOSED) {
            operations.approve(job.id());
        }
        for (int polls = 0; job.state() != Job.State.DONE; polls++) {
            Bench.check(
                    job.state() != Job.State.FAILED && polls < 6000, "The job has not ended well: " + job.message());
            Waits.pause(Duration.ofMillis(100));
            job = operations.job(job.id());
        }
    }
}
