package io.tieredstore.benchmarks.capacity;

import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Peer;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Settings;
import io.tieredstore.benchmarks.harness.Texts;
import io.tieredstore.support.Chunks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

/** Imports a hundred times the data set, 10 million rows by default, and scans them, in a JVM with 256 MB that leads the Databus. */
public final class SmallHeap implements Row {

    @Override
    public Result run(Bench bench) throws IOException {
        long rows = 100L * bench.settings().posts();
        Peer peer = bench.startPeer(
                bench.newSchema(),
                EventRepository.class,
                Importer.class,
                "-Xms256m",
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError");
        var details = new ArrayList<String>();
        var rates = new ArrayList<Double>();
        for (String step : List.of("import", "scan")) {
            long start = System.nanoTime();
            peer.send(step + " " + rows);
            Bench.check(Long.parseLong(peer.receive()) == rows * (rows - 1) / 2, "The " + step + " gave other rows");
            rates.add(rows * 1e9 / (System.nanoTime() - start));
            details.add(step + " of " + rows + " rows: " + Numbers.plain(rates.get(rates.size() - 1)) + "/s");
        }
        return new Result(rates.get(0), rates.get(0), null, "rows/s", details);
    }

    /** Answers with the sum of the rows' numbers. An import ends when the Databus has caught up. */
    public record Importer(Application application, Settings settings) implements Peer.Role {

        @Override
        public String answer(String request) {
            EventRepository events = application.get(EventRepository.class);
            if (request.startsWith("scan")) {
                return Long.toString(events.scan().mapToLong(Event::number).sum());
            }
            String body = Texts.of(100, new SplittableRandom(settings.seed()));
            var sum = new LongAdder();
            Chunks.forEach(
                    LongStream.range(0, Long.parseLong(request.split(" ", -1)[1]))
                            .mapToObj(number -> new Event(null, number, body)),
                    10_000,
                    batch -> events.saveAll(batch).forEach(event -> sum.add(event.number())));
            application.awaitDatabus();
            return sum.toString();
        }
    }
}
