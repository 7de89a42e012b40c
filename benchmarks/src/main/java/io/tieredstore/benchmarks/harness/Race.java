package io.tieredstore.benchmarks.harness;

import static io.tieredstore.benchmarks.harness.Numbers.plain;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.text.ParseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.HdrHistogram.Histogram;

/**
 * Interleaved rounds. In each, all contenders get the same keys, and another goes first, so that neither a drift in the
 * machine's speed nor a predecessor's garbage favours one. A contender's rate is the median of its rounds.
 */
final class Race {
    private record Lane(Entrant entrant, List<Round> rounds) {
        double[] sorted(ToDoubleFunction<Round> measure) {
            return rounds.stream().mapToDouble(measure).sorted().toArray();
        }

        double rate() {
            return Numbers.median(rounds.stream().mapToDouble(Round::perSecond));
        }
    }

    private final String row;
    private final Settings settings;
    private final SplittableRandom seeds;

    Race(String row, Settings settings, SplittableRandom seeds) {
        this.row = row;
        this.settings = settings;
        this.seeds = seeds;
    }

    Result run(Entrant ours, List<Entrant> rivals) {
        List<Lane> lanes = Stream.concat(Stream.of(ours), rivals.stream())
                .map(entrant -> new Lane(entrant, new ArrayList<>()))
                .toList();
        // What was loaded moves to the old generation now, rather than during someone's round.
        System.gc();
        long warmUpSeed = seeds.nextLong();
        List<String> cold = lanes.stream()
                .map(Lane::entrant)
                .filter(entrant -> !warmUp(entrant, warmUpSeed))
                .map(Entrant::name)
                .toList();
        for (int round = 0; round < settings.rounds(); round++) {
            long seed = seeds.nextLong();
            for (int turn = 0; turn < lanes.size(); turn++) {
                Lane lane = lanes.get((round + turn) % lanes.size());
                lane.rounds().add(lane.entrant().timing().run(settings.round(), seed));
            }
        }
        if (settings.recordings()) {
            record(ours);
        }
        return compare(lanes)
                .withDetails(cold.isEmpty() ? List.of() : List.of("still being compiled after the warm-up: " + cold));
    }

    /** Runs rounds until the compiler has little left to do, and returns whether it got there. Busy callers starve it, so it gets pauses. */
    private boolean warmUp(Entrant entrant, long seed) {
        var compiler = ManagementFactory.getCompilationMXBean();
        for (int round = 0; round < settings.warmUps(); round++) {
            long before = compiler.getTotalCompilationTime();
            long nanos = entrant.timing().run(settings.round(), seed + round).nanos();
            if (round > 0 && compiler.getTotalCompilationTime() - before < TimeUnit.NANOSECONDS.toMillis(nanos) / 10) {
                return true;
            }
            CpuTime.awaitIdle();
        }
        return false;
    }

    private void record(Entrant ours) {
        try (var recording = new Recording(Configuration.getConfiguration("profile"))) {
            recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
            recording.start();
            ours.timing().run(settings.round().multipliedBy(2), seeds.nextLong());
            recording.dump(settings.output().resolve(row + ".jfr"));
        } catch (IOException | ParseException e) {
            throw new IllegalStateException("The flight recorder failed", e);
        }
    }

    private static Result compare(List<Lane> lanes) {
        Lane ours = lanes.get(0);
        Lane best = lanes.stream()
                .skip(1)
                .max(Comparator.comparingDouble(Lane::rate))
                .orElseThrow();
        var details = new ArrayList<>(lanes.stream().map(Race::describe).toList());
        double[] ratios = IntStream.range(0, ours.rounds().size())
                .mapToDouble(i ->
                        ours.rounds().get(i).perSecond() / best.rounds().get(i).perSecond())
                .sorted()
                .toArray();
        details.add("ratio to " + best.entrant().name() + ", round by round: " + range(ratios));
        return new Result(ours.rate() / best.rate(), ours.rate(), best.rate(), "ops/s", details);
    }

    private static String describe(Lane lane) {
        var latencies = new Histogram(2);
        lane.rounds().forEach(round -> latencies.add(round.latencies()));
        String line =
                lane.entrant().name() + ": " + plain(lane.rate()) + "/s (" + range(lane.sorted(Round::perSecond)) + ")";
        double overall = Numbers.median(lane.rounds().stream().mapToDouble(Round::perSecondWithAfterwork));
        long operations = lane.rounds().stream().mapToLong(Round::operations).sum();
        return line
                + (overall > 0.99 * lane.rate() ? "" : ", " + plain(overall) + "/s with the wait after each round")
                + (latencies.getTotalCount() == 0
                        ? "; "
                        : "; a call: p50 " + plain(latencies.getValueAtPercentile(50) / 1e3) + " us, p99 "
                                + plain(latencies.getValueAtPercentile(99) / 1e3) + " us; ")
                + lane.rounds().stream()
                        .map(Round::cpu)
                        .reduce(CpuTime.NONE, CpuTime::plus)
                        .perOperation(operations);
    }

    private static String range(double[] sorted) {
        return plain(sorted[0]) + " to " + plain(sorted[sorted.length - 1]);
    }
}
