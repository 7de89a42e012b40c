package io.tieredstore.benchmarks.capacity;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.CpuTime;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.Texts;
import io.tieredstore.routing.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * What a changed row of an indexed entity costs the Databus. MySQL makes the changes by itself, so this JVM's time is all the
 * leader's. The figure is that time for a row that has a transaction of its own.
 */
public final class DatabusCost implements Row {

    private static final String ROW_BY_ROW = """
            CREATE PROCEDURE each_of_%1$s() BEGIN
              DECLARE one BIGINT;
              DECLARE ids CURSOR FOR SELECT id FROM %1$s;
              DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
              OPEN ids;
              LOOP FETCH ids INTO one; UPDATE %1$s SET number = number + 1 WHERE id = one; END LOOP;
            END""";

    private final List<String> details = new ArrayList<>();
    private long changes;

    @Override
    public Result run(Bench bench) {
        Schema schema = bench.newSchema();
        Application application = bench.start(schema, Entry.Entries.class);
        String body = Texts.of(300, bench.random("body"));
        List<Long> ids = application
                .get(Entry.Entries.class)
                .saveAll(LongStream.range(0, bench.settings().posts() / 4)
                        .mapToObj(i -> new Entry(null, i % 500, 0, body))
                        .toList())
                .stream()
                .map(Entry::id)
                .toList();
        List<TableName> tables = schema.tables("entry");
        tables.forEach(table -> schema.sql().execute(ROW_BY_ROW.formatted(table)));
        // Otherwise the disk would allow far fewer transactions than a busy server has.
        bench.own(schema.withoutFlushes());
        double micros = measure(
                bench,
                application,
                ids,
                "a transaction for each row",
                () -> tables.forEach(table -> schema.sql().execute("CALL each_of_" + table)));
        measure(
                bench,
                application,
                ids,
                "a transaction for each table",
                () -> tables.forEach(table -> schema.sql().update("UPDATE " + table + " SET number = number + 1")));
        return new Result(micros, micros, null, "us", details);
    }

    private double measure(Bench bench, Application application, List<Long> ids, String name, Runnable changeAll) {
        Entry.Entries entries = application.get(Entry.Entries.class);
        List<Long> cached = ids.subList(0, 100);
        var micros = new ArrayList<Double>();
        for (int round = -3; round < bench.settings().rounds(); round++) {
            entries.findAllById(cached);
            CpuTime.awaitIdle();
            CpuTime before = CpuTime.now();
            long start = System.nanoTime();
            changeAll.run();
            application.awaitDatabus();
            double rate = ids.size() * 1e9 / (System.nanoTime() - start);
            CpuTime cpu = CpuTime.now().since(before);
            changes++;
            Bench.check(
                    entries.findAllById(cached).stream()
                                    .filter(entry -> entry.number() == changes)
                                    .count()
                            == cached.size(),
                    "A cached row is stale");
            if (round >= 0) {
                micros.add(cpu.nanos().getOrDefault(CpuTime.JVM, 0L) / 1e3 / ids.size());
                details.add(name + ": " + Numbers.plain(rate) + " rows/s; " + cpu.perOperation(ids.size()));
            }
        }
        return Numbers.median(micros.stream().mapToDouble(Double::doubleValue));
    }
}
