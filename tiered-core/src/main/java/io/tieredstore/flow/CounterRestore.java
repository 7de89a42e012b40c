package io.tieredstore.flow;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.Leases;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.sql.Database;
import io.tieredstore.support.Chunks;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/** Fills a Redis that has lost an entity's counters from the table that mirrors them. One that was cut short resumes. */
record CounterRestore(String name, EntityCounters<?> counters, CounterMarkers markers, FamilyRows rows, Leases leases) {

    private static final Duration LEASE = Duration.ofSeconds(15);

    /** Returns how many entities the table had. */
    long run() {

        String lease = "restore:" + name;
        if (TransactionSynchronizationManager.isActualTransactionActive()
                || leases.acquire(lease, LEASE).isEmpty()) {
            throw new InvalidDataAccessApiUsageException(
                    "Flow '" + name + "' is being restored already, or this call is inside a transaction.");
        }
        try {
            OptionalLong interrupted = markers.restoredRows();
            if (interrupted.isEmpty() && !markers.areAllGone()) {
                throw new InvalidDataAccessApiUsageException("Redis still has counters that flow '" + name
                        + "' mirrors, and a restore would add to them. Restore only after all are lost.");
            }
            var done = new AtomicLong(interrupted.orElse(0));
            markers.markRestored(done.get());
            Chunks.forEach(rows.scan(Database::work).skip(done.get()), CounterMirror.ROWS_AT_ONCE, chunk -> {
                Assert.state(leases.renew(lease, LEASE, ""), "Another instance has taken over the restore");
                // The rows that an interrupted restore was at may have been added already.
                restore(chunk, interrupted.equals(OptionalLong.of(done.get())));
                if (!markers.restoredRows().equals(OptionalLong.of(done.get()))) {
                    throw new TransientDataAccessResourceException(
                            "Redis has lost the counters again, during the restore. Call it again.");
                }
                markers.markRestored(done.addAndGet(chunk.size()));
            });
            markers.markIntact();
            return done.get();
        } finally {
            leases.release(lease, "");
        }
    }

    // Adding keeps what has been counted since the loss.
    private void restore(List<@Nullable Object[]> chunk, boolean overwrite) {
        for (int i = 0; i < counters.fields().size(); i++) {
            var values = new LinkedHashMap<Object, Long>();
            for (@Nullable Object[] row : chunk) {
                values.put(rows.keyOf(row), (Long) Objects.requireNonNullElse(row[i + 1], 0L));
            }
            if (overwrite) {
                counters.set(counters.fields().get(i), values);
            } else {
                counters.increment(counters.fields().get(i), values);
            }
        }
    }
}
