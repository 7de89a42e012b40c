package io.tieredstore.benchmarks.harness;

/** One line of the results. It throws if an answer was wrong, or came from another place than it was meant to. */
public interface Row {
    Result run(Bench bench) throws Exception;
}
