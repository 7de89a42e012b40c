package io.tieredstore.benchmarks.harness;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;

/** Runs the chosen rows one after another, and writes {@code results.csv} and {@code results.txt} as it goes, and a chart at the end. */
public final class Suite {
    private record Entry(Target target, Row row) {}

    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final List<String> table = new ArrayList<>(List.of("row,figure,ours,rival,unit"));
    private final List<String> report = new ArrayList<>();
    private final Chart chart = new Chart();

    public Suite add(String name, Target target, Row row) {
        entries.put(name, new Entry(target, row));
        return this;
    }

    /** Returns whether every row gave a result. A missed target is a result. */
    public boolean run(Settings settings) throws IOException {
        List<String> chosen = choose(settings.rows());
        LoggingSystem.get(getClass().getClassLoader()).setLogLevel(null, LogLevel.WARN);
        write(settings.output());
        boolean complete = true;
        try (var servers = new Servers()) {
            print(settings + " on Java " + Runtime.version() + " with "
                    + Runtime.getRuntime().availableProcessors() + " processors");
            var fixtures = new HashMap<Class<?>, Object>();
            for (String name : chosen) {
                try (var bench = new Bench(name, settings, servers, fixtures)) {
                    Entry entry = requireNonNull(entries.get(name));
                    record(name, entry.target(), entry.row().run(bench));
                } catch (Exception | LinkageError e) {
                    complete = false;
                    print(name + ": FAILED: " + e);
                    LoggerFactory.getLogger(Suite.class).error("{} failed", name, e);
                }
                write(settings.output());
            }
        }
        chart.write(settings.output().resolve("results.png"));
        return complete;
    }

    private List<String> choose(List<String> wanted) {
        if (wanted.equals(List.of("all"))) {
            return List.copyOf(entries.keySet());
        }
        if (wanted.isEmpty() || !entries.keySet().containsAll(wanted)) {
            throw new IllegalArgumentException("-Drows is " + wanted + ". Choose among " + entries.keySet() + ".");
        }
        return entries.keySet().stream().filter(wanted::contains).toList();
    }

    private void record(String name, Target target, Result result) {
        String figure = Numbers.plain(result.figure());
        String rival = result.rival() == null ? "" : Numbers.plain(result.rival());
        table.add(String.join(",", name, figure, Numbers.plain(result.ours()), rival, result.unit()));
        if (target.bound() > 0 && result.unit().equals("ops/s")) {
            chart.add(name, result.figure(), target.bound());
        }
        print(name + ": " + figure + target.judge(result.figure()));
        result.details().forEach(line -> print("    " + line));
    }

    private void print(String line) {
        report.add(line);
        System.out.println(line);
    }

    private void write(Path directory) throws IOException {
        Files.write(directory.resolve("results.csv"), table);
        Files.write(directory.resolve("results.txt"), report);
    }
}
