package io.tieredstore.id;

import java.time.Duration;

/** The durable record that keeps ids unique between instances and across restarts. Times are epoch milliseconds. */
public interface IdLedger {

    /** A leased worker, whose earlier holders issued no id after {@code mark}, as far as the ledger knows.
     * It may have lost what it was told before {@code promotedAt}, when it last moved to a replica. That is 0 if it never has. */
    record Grant(int worker, long mark, long promotedAt) {}

    /** The first of some numbers of one day, and the ledger's failovers before that day's first allotment and before this one. */
    record Allotment(long first, long firstTerm, long term) {}

    /** Leases the free worker below {@code workers} that has the lowest mark. */
    Grant lease(int workers);

    /** Renews the lease and records a new mark. False if the lease has ended. */
    boolean extend(int worker, long mark, Duration lease);

    void release(int worker, long mark);

    /** Allots {@code count} numbers of one day that nobody had before in this term. */
    Allotment allot(long day, int count);
}
