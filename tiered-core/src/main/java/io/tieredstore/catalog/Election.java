package io.tieredstore.catalog;

import io.tieredstore.sql.Database;
import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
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

        /** What the next holder starts from. Asked from another thread than {@link #tick()}, and also after {@link #close()}. */
        String state();

        /** Whether another instance should take over if one is able to. Until one does, this term goes on. */
        default boolean givesWay() {
            return false;
        }

        @Override
        void close();
    }

    private static final Logger LOG = LoggerFactory.getLogger(Election.class);
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration LEASE = Duration.ofSeconds(3);

    private final Leases leases;
    private final Database home;
    private final String lease;
    private final BooleanSupplier able;
    private final BiFunction<Election, String, Term> begin;
    private final Chore renewal;
    private final Chore work;
    private final Object renewing = new Object();
    private volatile @Nullable Term term;
    private volatile boolean lost;
    private volatile long renewedAt;

    /** {@code begin} gets the state that the last holder left, or an empty one. */
    public Election(Catalog catalog, String lease, BiFunction<Election, String, Term> begin) {
        this(catalog, lease, () -> true, begin);
    }

    /** As above, but it takes a free lease only if it is {@code able} to do the work. */
    public Election(Catalog catalog, String lease, BooleanSupplier able, BiFunction<Election, String, Term> begin) {
        this.home = catalog.identity().home();
        this.able = able;
        this.leases = new Leases(catalog);
        this.lease = lease;
        this.begin = begin;
        // Apart from the work, which may be stuck on a server or on a last call for longer than the lease.
        this.renewal = Chore.every(LEASE.dividedBy(4), lease + "-lease", this::renew);
        this.work = Chore.every(TICK, lease, this::tick);
    }

    public boolean isElected() {
        return term != null && !lost;
    }

    /** Whether no other instance can have the lease now. */
    public boolean isSure() {
        return isElected() && System.nanoTime() - renewedAt < LEASE.toNanos();
    }

    private synchronized void tick() {
        Term current = term;
        if (current != null && lost) {
            LOG.info("Another instance holds {} now", lease);
            term = null;
            current.close();
            return;
        }
        if (current == null) {
            current = leases.acquire(lease, LEASE, this::mayTakeOver)
                    .map(state -> begin.apply(this, state))
                    .orElse(null);
            if (current == null || !renew(current)) {
                return;
            }
            term = current;
            LOG.info("This instance holds {}", lease);
        }
        current.tick();
    }

    // After an outage or a failover, a lease may look free to others while its holder is alive and sure of it.
    private boolean mayTakeOver() {
        return home.isUpFor(LEASE) && able.getAsBoolean();
    }

    private void renew() {
        Term current = term;
        if (current != null && !lost) {
            renew(current);
        }
    }

    private boolean renew(Term current) {
        synchronized (renewing) {
            boolean givesWay = current.givesWay();
            long now = System.nanoTime();
            if (givesWay) {
                renewedAt = now - LEASE.toNanos();
            }
            lost = !leases.renew(lease, givesWay ? Duration.ZERO : LEASE, current.state());
            if (!givesWay) {
                renewedAt = now;
            }
            return !lost;
        }
    }

    /** Hands over at once, rather than when the lease expires. */
    @Override
    public void close() {
        work.close();
        synchronized (this) {
            Term current = term;
            try {
                if (current != null) {
                    current.close();
                }
            } finally {
                renewal.close();
            }
            term = null;
            if (current != null) {
                synchronized (renewing) {
                    leases.release(lease, current.state());
                }
            }
        }
    }
}
