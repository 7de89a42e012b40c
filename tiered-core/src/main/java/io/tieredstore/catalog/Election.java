package io.tieredstore.catalog;

import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands for a lease, and does the holder's work while it has it.
 *
 * <p>A holder goes on while the catalog is out of reach, and stops when it sees that another has the lease. Work that
 * must not be done twice at once asks {@link #isSure()} as well.
 */
public final class Election implements AutoCloseable {

    /** The work of one time in office. */
    public interface Term extends AutoCloseable {

        /** Called several times a second, from one thread, and only once {@link #state()} has been stored. */
        void tick();

        /** What the next holder starts from. Also asked after {@link #close()}. */
        String state();

        @Override
        void close();
    }

    private static final Logger LOG = LoggerFactory.getLogger(Election.class);
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration LEASE = Duration.ofSeconds(3);

    private final Leases leases;
    private final String lease;
    private final BiFunction<Election, String, Term> begin;
    private final Chore chore;
    private volatile @Nullable Term term;
    private volatile long renewedAt;

    /** {@code begin} gets the state that the last holder left, or an empty one. */
    public Election(Catalog catalog, String lease, BiFunction<Election, String, Term> begin) {
        this.leases = new Leases(catalog);
        this.lease = lease;
        this.begin = begin;
        this.chore = Chore.every(TICK, lease, this::tick);
    }

    public boolean isElected() {
        return term != null;
    }

    /** Whether no other instance can have the lease now. */
    public boolean isSure() {
        return term != null && System.nanoTime() - renewedAt < LEASE.toNanos();
    }

    private synchronized void tick() {
        Term current = term;
        if (current == null) {
            current = leases.acquire(lease, LEASE)
                    .map(state -> begin.apply(this, state))
                    .orElse(null);
            if (current == null || !renew(current)) {
                return;
            }
            term = current;
            LOG.info("This instance holds {}", lease);
        }
        try {
            current.tick();
        } finally {
            if (System.nanoTime() - renewedAt >= LEASE.toNanos() / 3) {
                renew(current);
            }
        }
    }

    private boolean renew(Term current) {
        long now = System.nanoTime();
        if (leases.renew(lease, LEASE, current.state())) {
            renewedAt = now;
            return true;
        }
        LOG.info("Another instance holds {} now", lease);
        term = null;
        current.close();
        return false;
    }

    /** Hands over at once, rather than when the lease expires. */
    @Override
    public void close() {
        chore.close();
        synchronized (this) {
            Term current = term;
            if (current != null) {
                current.close();
                term = null;
                leases.release(lease, current.state());
            }
        }
    }
}
