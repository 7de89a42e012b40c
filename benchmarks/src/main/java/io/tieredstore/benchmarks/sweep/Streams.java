package io.tieredstore.benchmarks.sweep;

import static io.tieredstore.benchmarks.sweep.Ranking.expect;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.sweep.Entities.Signal;
import io.tieredstore.benchmarks.sweep.Entities.Signals;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Device streams in MySQL, against JDBC on one table that is clustered by device and time. */
public final class Streams implements Row {

    private static final String INSERT = "INSERT INTO signals VALUES (?, ?, 'status', ?)";
    private static final int DEVICES = 100;

    private final Instant start = Instant.now().minus(Duration.ofDays(1)).truncatedTo(ChronoUnit.SECONDS);

    @Override
    public Result run(Bench bench) {
        var ground = new Ground(bench);
        var ranking = new Ranking(bench, ground.application::awaitDatabus);
        var signals = ground.application.get(Signals.class);
        ground.sql.execute(
                "CREATE TABLE signals (device VARCHAR(255), at DATETIME(6), type VARCHAR(255), body MEDIUMTEXT, PRIMARY KEY (device, at))");
        var ours = new AtomicLong();
        var theirs = new AtomicLong();
        Supplier<Signal> next = () -> signal(ground, ours.getAndIncrement());
        Supplier<Object[]> nextRow = () -> {
            Signal signal = signal(ground, theirs.getAndIncrement());
            return new Object[] {signal.device(), Timestamp.from(signal.at()), signal.body()};
        };
        ranking.add(
                "appendAll of all",
                random -> expect(
                        (long) ground.many,
                        signals.appendAll(Stream.generate(next).limit(ground.many))),
                random -> ground.batch(INSERT, ground.ids, id -> nextRow.get()));
        ranking.addCrowds(
                "append",
                random -> signals.append(next.get()),
                random -> expect(1, ground.sql.update(INSERT, nextRow.get())));

        Function<SplittableRandom, String> device = random -> "device-" + random.nextInt(DEVICES);
        Function<String, Function<SplittableRandom, Integer>> select = rest -> random -> ground.sql
                .query(
                        "SELECT * FROM signals WHERE device = ? " + rest,
                        (row, n) -> new Signal(
                                row.getString(1), row.getTimestamp(2).toInstant(), row.getString(3), row.getString(4)),
                        device.apply(random))
                .size();
        ranking.add(
                "latest 20",
                random -> expect(20, signals.latest(device.apply(random), 20).size()),
                random -> expect(20, select.apply("ORDER BY at DESC LIMIT 20").apply(random)));
        ranking.add(
                "latest 20 of a type",
                random -> expect(
                        20, signals.latest(device.apply(random), "status", 20).size()),
                random -> expect(
                        20,
                        select.apply("AND type = 'status' ORDER BY at DESC LIMIT 20")
                                .apply(random)));
        ranking.add(
                "range of 100",
                random -> expect(
                        100L,
                        signals.range(device.apply(random), start, start.plusMillis(100))
                                .count()),
                random -> expect(100, select.apply("ORDER BY at LIMIT 100").apply(random)));
        ranking.add(
                "range of 100 of a type",
                random -> expect(
                        100L,
                        signals.range(device.apply(random), "status", start, start.plusMillis(100))
                                .count()),
                random -> expect(
                        100,
                        select.apply("AND type = 'status' ORDER BY at LIMIT 100")
                                .apply(random)));
        return ranking.result();
    }

    /** Each device sends one a millisecond. */
    private Signal signal(Ground ground, long number) {
        return new Signal(
                "device-" + number % DEVICES, start.plusMillis(number / DEVICES), "status", ground.body(number));
    }
}
