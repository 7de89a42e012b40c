package io.tieredstore.id;

import java.time.Duration;

/** The durable record that keeps ids unique between instances and across restarts. Times are epoch milliseconds. */
public interface IdLedger {

    /** A leased worker, whose earlier holders issued no id after {@code mark}. */
    record Grant(int worker, long mark) {}

    /** Leases the free worker below {@code workers} that has the lowest mark. */
    Grant lease(int workers);

    /** Renews the lease and records a new mark. False if another instance has the worker now. */
    boolean extend(int worker, long mark, Duration lease);

    void release(int worker, long mark);

    /** Allots {@code count} numbers of one day that nobody had before, and returns the first. */
    long allot(long day, int count);
}
