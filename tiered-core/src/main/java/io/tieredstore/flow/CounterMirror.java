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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.util.Assert;

/**
 * Keeps an entity's counters in a table, for SQL reports and as a backup. Redis has no log to follow, so each pass
 * compares everything and writes what differs. It stops when Redis has lost the counters, rather than copy the loss.
 */
final class CounterMirror {

    static final int ROWS_AT_ONCE = 1000;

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
        return new CounterRestore(name, counters, markers, rows, new Leases(catalog)).run();
    }
}
