package io.tieredstore.benchmarks.harness;

import java.time.Duration;
import java.util.SplittableRandom;

/**
 * One side of a race.
 *
 * @param operations how many operations one call counts as
 * @param afterRound runs untimed after each round: waits for work left in the background, or checks what was written
 */
public record Contender(String name, Call call, int operations, Runnable afterRound) {
    public static final String OURS = "Tiered Store";

    /** Does the timed work and checks its answer. Each thread has a source of keys of its own. */
    public interface Call {
        void run(SplittableRandom random) throws Exception;
    }

    public static Contender of(String name, Call call) {
        return new Contender(name, call, 1, () -> {});
    }

    public static Contender ours(Call call) {
        return of(OURS, call);
    }

    public Contender counting(int operationsPerCall) {
        return new Contender(name, call, operationsPerCall, afterRound);
    }

    /** Runs one round outside any race. */
    public Round repeat(int threads, Duration length, long seed) {
        return Round.run(this, threads, length, seed);
    }

    public Contender afterEachRound(Runnable action) {
        return new Contender(name, call, operations, action);
    }

    Entrant on(int threads) {
        return new Entrant(name, (length, seed) -> repeat(threads, length, seed));
    }
}
