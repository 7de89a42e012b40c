package io.tieredstore.databus;

import io.tieredstore.cache.Caches;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Leases;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Meters;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands for election as the one instance that follows a primary, and follows it while elected.
 *
 * <p>Two leaders at once do no harm, since invalidating twice is safe. So a leader goes on while the catalog is out of
 * reach, and stops only when it sees that another has the lease. The lease's state is the position.
 */
final class Leadership implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Leadership.class);
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration LEASE = Duration.ofSeconds(3);
    private static final long RENEW_NANOS = LEASE.toNanos() / 3;
    private static final Duration MAX_SILENCE = Duration.ofSeconds(30);

    /** A position at which the engine fails this often, on a server that answers, is skipped. */
    private static final int ATTEMPTS_AT_ONE_POSITION = 3;

    private final Primary primary;
    private final Catalog catalog;
    private final Caches caches;
    private final Leases leases;
    private final String lease;
    private final LongAdder gaps = new LongAdder();
    private final Chore chore;

    private volatile boolean elected;
    private long renewedAt;
    private @Nullable Position position;
    private @Nullable BinlogReader reader;
    private int failuresAtPosition;

    Leadership(Primary primary, Catalog catalog, Caches caches, Meters meters) {
        this.primary = primary;
        this.catalog = catalog;
        this.caches = caches;
        this.leases = new Leases(catalog);
        String name = primary.first().name();
        this.lease = "databus:" + name;
        meters.counter("tiered.databus.gaps", "Times that part of a binlog was lost", gaps, "database", name);
        meters.gauge(
                "tiered.databus.leader",
                "1 on the instance that follows the binlog",
                () -> elected ? 1 : 0,
                "database",
                name);
        this.chore = Chore.every(TICK, "databus-" + name, this::tick);
    }

    private synchronized void tick() {
        if (!elected) {
            Optional<String> state = leases.acquire(lease, LEASE);
            if (state.isEmpty()) {
                return;
            }
            elected = true;
            renewedAt = System.nanoTime();
            position = Position.parse(state.get()).orElse(null);
            LOG.info(
                    "This instance follows the binlog of database '{}'",
                    primary.first().name());
        }
        try {
            keepReading();
        } finally {
            renew();
        }
    }

    private void keepReading() {
        if (reader != null) {
            notePosition(reader);
            if (reader.isRunning() && reader.silence().compareTo(MAX_SILENCE) < 0 && !reader.wasDisconnected()) {
                return;
            }
            if (!reader.isRunning()) {
                LOG.warn(
                        "The Databus of '{}' stopped and starts again: {}",
                        primary.first().name(),
                        reader.failure());
                failuresAtPosition++;
            }
            stopReading();
        }
        var invalidator = new Invalidator(primary, catalog, caches.newBroadcaster());
        if (position == null || !primary.has(position) || failuresAtPosition >= ATTEMPTS_AT_ONE_POSITION) {
            // The position first and the epochs second, so that every change is either read or killed.
            Position current = primary.currentPosition();
            invalidator.declareGap();
            if (position != null) {
                LOG.warn(
                        "The binlog of '{}' cannot be read from {}:{}. Its caches are emptied, and capture resumes at its end",
                        primary.first().name(),
                        position.file(),
                        position.offset());
                gaps.increment();
            }
            position = current;
            failuresAtPosition = 0;
        }
        catalog.refresh();
        reader = new BinlogReader(primary, position, invalidator);
    }

    private void notePosition(BinlogReader from) {
        if (!from.handled().equals(position)) {
            position = from.handled();
            failuresAtPosition = 0;
        }
    }

    private void renew() {
        // Proofs name the revision that the leader knows, and a new instance waits for its own.
        catalog.refresh();
        if (System.nanoTime() - renewedAt >= RENEW_NANOS) {
            elected = leases.renew(lease, LEASE, Objects.toString(position, ""));
            renewedAt = System.nanoTime();
            if (!elected) {
                LOG.info(
                        "Another instance follows the binlog of database '{}' now",
                        primary.first().name());
                stopReading();
            }
        }
    }

    private void stopReading() {
        if (reader != null) {
            reader.close();
            reader = null;
        }
    }

    /** Hands over at once, rather than when the lease expires. */
    @Override
    public void close() {
        chore.close();
        synchronized (this) {
            try {
                if (reader != null) {
                    notePosition(reader);
                }
                if (elected) {
                    elected = false;
                    leases.release(lease, Objects.toString(position, ""));
                }
            } finally {
                stopReading();
            }
        }
    }
}
