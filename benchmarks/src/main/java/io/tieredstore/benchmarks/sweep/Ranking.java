package io.tieredstore.benchmarks.sweep;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.Result;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cases of one sweep, each a short race against a plain client. The figure is the worst ratio. */
final class Ranking {

    static final List<Integer> CROWDS = List.of(1, 64, 512);
    static final int SMALL = 100;
    static final int LARGE = 100_000;

    private record Case(String name, Result result) {}

    private final Bench bench;
    private final Runnable afterOurRound;
    private final List<Case> cases = new ArrayList<>();

    Ranking(Bench bench, Runnable afterOurRound) {
        this.bench = bench;
        this.afterOurRound = afterOurRound;
    }

    void add(String name, Contender.Call ours, Contender.Call plain) {
        add(name, 1, ours, plain);
    }

    void add(String name, int threads, Contender.Call ours, Contender.Call plain) {
        cases.add(new Case(
                name + (threads == 1 ? "" : ", " + threads + " threads"),
                bench.sprint(
                        threads, Contender.ours(ours).afterEachRound(afterOurRound), Contender.of("plain", plain))));
    }

    void addCrowds(String name, Contender.Call ours, Contender.Call plain) {
        CROWDS.forEach(threads -> add(name, threads, ours, plain));
    }

    /** For calls so short that reading the clock around each would hide them. */
    static Contender.Call thousandTimes(Contender.Call call) {
        return random -> {
            for (int i = 0; i < 1000; i++) {
                call.run(random);
            }
        };
    }

    static void expect(@Nullable Object expected, @Nullable Object found) {
        Bench.check(Objects.equals(expected, found), "Wrong answer");
    }

    Result result() {
        cases.sort(Comparator.comparingDouble(one -> one.result().figure()));
        Result worst = cases.get(0).result();
        return new Result(
                worst.figure(),
                worst.ours(),
                worst.rival(),
                worst.unit(),
                cases.stream().flatMap(Ranking::describe).toList());
    }

    private static Stream<String> describe(Case one) {
        return Stream.concat(
                Stream.of("%-7s %s".formatted(Numbers.plain(one.result().figure()), one.name())),
                one.result().details().stream().map(line -> "            " + line));
    }
}
