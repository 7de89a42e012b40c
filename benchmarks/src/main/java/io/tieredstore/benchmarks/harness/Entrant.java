package io.tieredstore.benchmarks.harness;

import java.time.Duration;

/** One side of a race, whoever times it: this harness, JMH or YCSB. */
public record Entrant(String name, Timing timing) {

    /** Runs one round. */
    public interface Timing {
        Round run(Duration length, long seed);
    }
}
