package io.tieredstore.flow;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.Leases;
import io.tieredstore.counter.Counts;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.entity.Store;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Names;
import io.tieredstore.model.Storage;
import io.tieredstore.model.TableFamily;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chunks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.Assert;

/**
 * Keeps an entity's counters in a table, for SQL reports and as a backup. Redis has no log to follow, so each pass
 * compares everything and writes what differs. It stops when Redis has lost the counters, rather than copy the loss.
 */
final class CounterMirror {

    private static final int ROWS_AT_ONCE = 1000;
    private static final Duration RESTORE_LEASE = Duration.ofSeconds(15);

    private final String name;
    private final EntityCounters<?> counters;
    private final CounterMarkers markers;
    private final Catalog catalog;
    private final FamilyRows rows;
    private final Table table;

    CounterMirror(String name, Store<?> entity, EntityCounters<?> counters, Catalog catalog, DurableRedis redis) {
        this.name = name;
        this.counters = counters;
        this.catalog = catalog;
        this.markers = new CounterMarkers(redis, counters.keyPrefix(), name);
        var columns = new ArrayList<>(List.of(entity.id().column()));
        counters.fields()
                .forEach(field -> columns.add(
                        new ColumnDefinition(field.attribute().column().name(), "BIGINT", Storage.INTEGER, "0")));
        var family = new TableFamily(
                Names.table("flow_" + name.replace('-', '_'), "Flow '" + name + "'", "the flow's"),
                1,
                ShardPeriod.NONE,
                List.of(columns.get(0).name()),
                columns);
        this.table = catalog.register(family, List.of(catalog.identity().home().name()), CachePolicy.OFF)
                .all()
                .get(0);
        this.rows = new FamilyRows(catalog, family.name(), columns);
    }

    /** {@code mayWrite} says whether this instance still has the flow. */
    void pass(BooleanSupplier mayWrite) {
        if (!markers.areIntact() && mirrored().findAny().isEmpty()) {
            markers.markIntact();
        }
        Consumer<List<Sql>> write = statements -> {
            // After the counters were read, so that a loss in between shows.
            if (!markers.areIntact()) {
                throw new DataAccessResourceFailureException(
                        "Redis has lost the counters that " + table.name() + " mirrors. Call"
                                + " CounterFlows.restore(\"" + name + "\"), or empty the table to go on without them.");
            }
            Assert.state(mayWrite.getAsBoolean(), "Another instance may have this flow now");
            table.database().work().execute(statements);
        };
        write.accept(List.of());
        long inRedis = Chunks.forEach(counters.scan(), ROWS_AT_ONCE, records -> {
            Map<Object, @Nullable Object[]> stored =
                    rows.find(records.stream().map(Map.Entry::getKey).toList(), Database::work, "");
            List<@Nullable Object[]> changed = records.stream()
                    .map(this::toRow)
                    .filter(row -> !Arrays.equals(row, stored.get(row[0])))
                    .toList();
            if (!changed.isEmpty()) {
                write.accept(rows.sql().upsert(table, changed));
            }
        });
        if (table.database()
                        .work()
                        .query(Sql.of("SELECT COUNT(*) FROM " + table.quoted()), row -> row.getLong(1))
                        .get(0)
                > inRedis) {
            Chunks.forEach(mirrored().map(rows::keyOf), ROWS_AT_ONCE, keys -> {
                List<Counts> counts = counters.read(keys);
                List<Object> gone = IntStream.range(0, keys.size())
                        .filter(i -> !counts.get(i).exists())
                        .mapToObj(keys::get)
                        .toList();
                if (!gone.isEmpty()) {
                    write.accept(List.of(rows.sql().delete(table, gone)));
                }
            });
        }
    }

    private @Nullable Object[] toRow(Map.Entry<Object, Counts> record) {
        return Stream.concat(
                        Stream.of(record.getKey()),
                        counters.fields().stream()
                                .map(field -> record.getValue().get(field.slot())))
                .toArray();
    }

    private Stream<@Nullable Object[]> mirrored() {
        return rows.scan(Database::work);
    }

    long restore() {
        var leases = new Leases(catalog);
        String lease = "restore:" + name;
        if (TransactionSynchronizationManager.isActualTransactionActive()
                || leases.acquire(lease, RESTORE_LEASE).isEmpty()) {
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
            Chunks.forEach(mirrored().skip(done.get()), ROWS_AT_ONCE, chunk -> {
                Assert.state(leases.renew(lease, RESTORE_LEASE, ""), "Another instance has taken over the restore");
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
