package io.tieredstore.benchmarks.capacity;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Peer;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.harness.Settings;
import io.tieredstore.benchmarks.harness.Texts;
import io.tieredstore.repository.StreamRepository;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Chunks;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * Imports and scans in a JVM with 256 MB that leads the Databus: a hundred times the data set, 10 million rows by default, and a
 * tenth as many with an index and as a stream.
 */
public final class SmallHeap implements Row {

    private enum Kind {
        PLAIN,
        INDEXED,
        STREAM
    }

    @DeviceStream(device = "device", time = "at")
    public record Tick(String device, Instant at, long number, String body) {}

    public interface Ticks extends StreamRepository<Tick> {}

    @Override
    public Result run(Bench bench) throws IOException {
        Peer peer = bench.startPeer(
                bench.newSchema(),
                EventRepository.class,
                Importer.class,
                "-Xms256m",
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError");
        var details = new ArrayList<String>();
        var rates = new ArrayList<Double>();
        for (Kind kind : Kind.values()) {
            long rows = (kind == Kind.PLAIN ? 100L : 10L) * bench.settings().posts();
            long start = System.nanoTime();
            peer.send(kind + " " + rows);
            peer.receive();
            long imported = System.nanoTime();
            peer.send(kind.name());
            Bench.check(Long.parseLong(peer.receive()) == rows * (rows - 1) / 2, "The scan gave other rows");
            rates.add(rows * 1e9 / (imported - start));
            details.add("%d rows, %s: %s/s imported, %s/s scanned"
                    .formatted(
                            rows,
                            kind,
                            Numbers.plain(rates.get(rates.size() - 1)),
                            Numbers.plain(rows * 1e9 / (System.nanoTime() - imported))));
        }
        return new Result(rates.get(0), rates.get(0), null, "rows/s", details);
    }

    /** Given a count it imports, until the Databus has caught up. Otherwise it answers with the sum of the rows' numbers. */
    public record Importer(Application application, Settings settings) implements Peer.Role {

        @Override
        public String answer(String request) {
            String[] words = request.split(" ", -1);
            Kind kind = Kind.valueOf(words[0]);
            if (words.length == 1) {
                return Long.toString(numbers(kind).sum());
            }
            LongStream numbers = LongStream.range(0, Long.parseLong(words[1]));
            String body = Texts.of(kind == Kind.PLAIN ? 100 : 300, new SplittableRandom(settings.seed()));
            Instant now = Instant.now();
            switch (kind) {
                case PLAIN -> save(application.get(EventRepository.class), numbers, n -> new Event(null, n, body));
                case INDEXED ->
                    save(application.get(Entry.Entries.class), numbers, n -> new Entry(null, n % 20_000, n, body));
                case STREAM ->
                    application
                            .get(Ticks.class)
                            .appendAll(numbers.mapToObj(n -> new Tick("one", now.plusMillis(n), n, body)));
            }
            application.awaitDatabus();
            return "";
        }

        private static <T> void save(TieredRepository<T, Long> repository, LongStream numbers, LongFunction<T> row) {
            Chunks.forEach(numbers.mapToObj(row), 10_000, repository::saveAll);
        }

        private LongStream numbers(Kind kind) {
            return switch (kind) {
                case PLAIN -> application.get(EventRepository.class).scan().mapToLong(Event::number);
                case INDEXED -> application.get(Entry.Entries.class).scan().mapToLong(Entry::number);
                case STREAM ->
                    application
                            .get(Ticks.class)
                            .range("one", Instant.MIN, Instant.MAX)
                            .mapToLong(Tick::number);
            };
        }
    }
}
