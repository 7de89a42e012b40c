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
import java.util.Collections;
import java.util.List;

/** How many changed rows a second one Databus leader gets through, after single statements that each change all of a table. */
public final class DatabusRate implements Row {

    @Override
    public Result run(Bench bench) {
        Schema schema = bench.newSchema();
        Application application = bench.start(schema, EventRepository.class);
        EventRepository events = application.get(EventRepository.class);
        String body = Texts.of(300, bench.random("body"));
        List<Long> ids =
                events.saveAll(Collections.nCopies(bench.settings().posts(), new Event(null, 0, body))).stream()
                        .map(Event::id)
                        .toList();
        List<TableName> tables = schema.tables("event");
        var rates = new ArrayList<Double>();
        String cpu = "";
        for (long round = 1; round <= 1 + bench.settings().rounds(); round++) {
            application.awaitDatabus();
            events.findAllById(ids.subList(0, 1000));
            CpuTime before = CpuTime.now();
            long start = System.nanoTime();
            tables.forEach(table -> schema.sql().update("UPDATE " + table + " SET number = number + 1"));
            application.awaitDatabus();
            rates.add(ids.size() * 1e9 / (System.nanoTime() - start));
            cpu = CpuTime.now().since(before).perOperation(ids.size());
            for (Event event : events.findAllById(ids.subList(0, 1000))) {
                Bench.check(event.number() == round, "A cached row is stale");
            }
        }
        List<Double> warm = rates.stream().skip(1).sorted().toList();
        double median = warm.get(warm.size() / 2);
        return new Result(
                median,
                median,
                null,
                "rows/s",
                List.of(
                        "by round: " + warm.stream().map(Numbers::plain).toList(),
                        "with the statements themselves, " + cpu));
    }
}
