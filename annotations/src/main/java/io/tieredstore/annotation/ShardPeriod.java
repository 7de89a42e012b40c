package io.tieredstore.annotation;

/** How much time one set of tables covers, in UTC. */
public enum ShardPeriod {
    /** One set of tables for all time. */
    NONE,
    DAY,
    MONTH,
    YEAR
}
