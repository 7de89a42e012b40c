package io.tieredstore.flow;

/** The flows that mirror counters to MySQL. */
public interface CounterFlows {

    /**
     * Fills a Redis that has lost the counters from the flow's table, and returns how many entities that had. What was
     * counted since the loss is kept. If it fails halfway, call it again.
     */
    long restore(String flow);
}
