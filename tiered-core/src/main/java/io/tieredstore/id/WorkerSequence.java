package io.tieredstore.id;

import io.tieredstore.support.Waits;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Issues ids for the present under a leased worker number.
 *
 * <p>Uniqueness rests on the mark, not on clocks or on the lease's expiry. A holder issues ids only up to the mark that
 * it has recorded, and the next holder only after it. So a holder that was paused past its lease cannot collide.
 *
 * <p>A failover of the ledger may lose leases and marks. None of those reaches further than a reservation beyond the
 * promotion, so a worker that is leased afterwards starts there.
 */
final class WorkerSequence {

    /** How far ahead the mark is set, and so how long ids keep coming while the ledger is down. */
    private static final Duration RESERVATION = Duration.ofMinutes(5);

    /** How far the instances' clocks may differ at a failover. */
    private static final Duration CLOCK_SPREAD = Duration.ofMinutes(1);

    /** What is reserved for ids that are ahead of the clock, and so advance only as they are used. */
    private static final Duration RESERVATION_AHEAD = Duration.ofSeconds(10);

    /** When the clock steps back by more, ids follow it under another worker rather than stay in the future. */
    private static final long MAX_LEAD_MILLIS = Duration.ofHours(1).toMillis();

    private final IdLayout layout;
    private final IdLedger ledger;
    private final InstantSource clock;
    private final ReentrantLock issuing = new ReentrantLock();
    private volatile @Nullable Worker worker;

    WorkerSequence(IdLayout layout, IdLedger ledger, InstantSource clock) {
        this.layout = layout;
        this.ledger = ledger;
        this.clock = clock;
    }

    long next(int flag) {
        Waits.lock(issuing, Ids.LEDGER_PATIENCE, "leasing an id worker");
        try {
            while (true) {
                long now = clock.millis();
                Worker current = worker;
                if (current == null || current.millis - now > MAX_LEAD_MILLIS) {
                    current = lease(now);
                }
                current.advance(now);
                if (current.millis <= current.mark || current.extend(now, current.millis)) {
                    return layout.compose(current.millis, flag, current.number, current.sequence);
                }
                worker = null;
            }
        } finally {
            issuing.unlock();
        }
    }

    private Worker lease(long now) {
        release();
        IdLedger.Grant grant = ledger.lease(layout.leasedWorkers());
        long start = grant.promotedAt() == 0
                ? grant.mark()
                : Math.max(
                        grant.mark(),
                        grant.promotedAt() + RESERVATION.plus(CLOCK_SPREAD).toMillis());
        if (start - now > MAX_LEAD_MILLIS) {
            ledger.release(grant.worker(), grant.mark());
            throw new TransientDataAccessResourceException("Every free id worker has issued ids up to "
                    + Instant.ofEpochMilli(start) + " or later, and this machine's clock says "
                    + Instant.ofEpochMilli(now) + ". Correct the clock.");
        }
        var leased = new Worker(grant.worker(), start);
        worker = leased;
        return leased;
    }

    /** Leases a worker and moves its mark ahead, so that callers need no ledger. */
    void renew() {
        Worker current = worker;
        long now = clock.millis();
        if (current == null || !current.extend(now, now)) {
            // Now, or its reserve would run down while it goes on issuing.
            issuing.lock();
            try {
                worker = Objects.equals(worker, current) ? null : worker;
            } finally {
                issuing.unlock();
            }
            next(0);
        }
    }

    void release() {
        issuing.lock();
        try {
            Worker current = worker;
            worker = null;
            if (current != null) {
                current.release();
            }
        } finally {
            issuing.unlock();
        }
    }

    private final class Worker {
        final int number;
        long millis;
        int sequence;
        volatile long mark;
        private boolean released;

        Worker(int number, long start) {
            this.number = number;
            millis = start;
            mark = start;
            sequence = layout.sequences();
        }

        // Never goes back, and borrows the next millisecond rather than wait for it.
        void advance(long now) {
            if (now > millis || ++sequence >= layout.sequences()) {
                millis = Math.max(now, millis + 1);
                sequence = 0;
            }
        }

        synchronized boolean extend(long now, long issuing) {
            long next = Math.max(mark, Math.max(now + RESERVATION.toMillis(), issuing + RESERVATION_AHEAD.toMillis()));
            if (released || !ledger.extend(number, next, RESERVATION)) {
                released = true;
                return false;
            }
            mark = next;
            return true;
        }

        synchronized void release() {
            if (!released) {
                released = true;
                ledger.release(number, millis);
            }
        }
    }
}
