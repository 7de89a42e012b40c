package io.tieredstore.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.Routing;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds and creates the tables of one family. A period is read from the catalog when it is first needed. */
public final class FamilyTables {

    private static final Logger LOG = LoggerFactory.getLogger(FamilyTables.class);

    private final Catalog catalog;
    private final String name;
    private final ShardPeriod unit;
    private final boolean keyedByTime;
    private final ConcurrentMap<Integer, Placement> known = new ConcurrentHashMap<>();
    private final ReentrantLock creating = new ReentrantLock();

    FamilyTables(Catalog catalog, String name) {
        this.catalog = catalog;
        this.name = name;
        this.unit = stored().family().period();
        this.keyedByTime = stored().family().keyedByTime();
    }

    public FamilyRecord stored() {
        return requireNonNull(catalog.view().families().get(name));
    }

    public String name() {
        return name;
    }

    public List<String> databases() {
        return stored().databases();
    }

    public int periodOf(Object id) {
        return Routing.periodOf(id, unit, catalog.layout());
    }

    /** The table of an id, if this instance knows its period already. */
    @Nullable
    Table knownTableOf(Object id) {
        Placement placement = known.get(periodOf(id));
        return placement == null ? null : placement.tableOf(id);
    }

    /** The table for a write, which is created if need be. */
    public Table tableFor(Object key, Object id) {
        int period = periodOf(id);
        Placement placement = known.get(period);
        return (placement != null ? placement : create(period)).tableOf(key);
    }

    /** Groups items by database and table. Items whose period has no tables are left out. Runs no DDL. */
    public <I> Map<Database, Map<Table, List<I>>> locate(
            Collection<I> items, Function<I, Object> key, java.util.function.ToIntFunction<I> period) {
        // Another instance may have made the period since this one last looked.
        Set<Integer> unknown = new HashSet<>();
        for (I item : items) {
            if (!known.containsKey(period.applyAsInt(item))) {
                unknown.add(period.applyAsInt(item));
            }
        }
        if (!unknown.isEmpty()) {
            load(Sql.of(" AND period IN ").tuple(unknown));
        }
        var grouped = new LinkedHashMap<Database, Map<Table, List<I>>>();
        for (I item : items) {
            Placement placement = known.get(period.applyAsInt(item));
            if (placement != null) {
                Table table = placement.tableOf(key.apply(item));
                grouped.computeIfAbsent(table.database(), d -> new TreeMap<>())
                        .computeIfAbsent(table, t -> new ArrayList<>())
                        .add(item);
            }
        }
        return grouped;
    }

    /** Groups primary keys: single values, or lists if the key has several columns. */
    public Map<Database, Map<Table, List<Object>>> locate(Collection<Object> keys) {
        return locate(
                keys,
                key -> key instanceof List<?> parts ? parts.get(0) : key,
                key -> periodOf(key instanceof List<?> parts ? parts.get(keyedByTime ? 1 : parts.size() - 1) : key));
    }

    /** Every table that there is now, oldest period first. */
    public List<Table> all() {
        return load(new Sql()).stream()
                .flatMap(placement -> placement.tables().stream())
                .toList();
    }

    /** The key's table in each period that there is now from one time to another, oldest first. */
    public List<Table> between(Object key, LocalDateTime from, LocalDateTime to) {
        return load(Sql.of(" AND period BETWEEN ? AND ?", periodOf(from), periodOf(to))).stream()
                .map(placement -> placement.tableOf(key))
                .toList();
    }

    /** Drops the tables of every period that ended before this time. */
    public void dropBefore(LocalDateTime time) {
        Sql earlier = Sql.of(" AND period < ?", periodOf(time));
        if (!read(earlier).isEmpty()) {
            catalog.withSchemaLock(name, () -> read(earlier).forEach(this::drop));
        }
    }

    // Creation in reverse, so that whoever comes after a crash can finish it.
    private void drop(Placement placement) {
        Sql where = Sql.of(" WHERE family = ? AND period = ?", name, placement.period());
        catalog.pool().execute(Sql.of("UPDATE tiered_period SET ready = FALSE").append(where));
        known.remove(placement.period());
        onEach(placement.tables(), table -> TableDdl.run(table.database(), "DROP TABLE IF EXISTS " + table.quoted()));
        catalog.pool().execute(Sql.of("DELETE FROM tiered_period").append(where));
        LOG.info("Dropped the expired tables of {} for {}", name, placement.period());
    }

    private List<Placement> load(Sql condition) {
        List<Placement> placements = read(Sql.of(" AND ready").append(condition));
        placements.forEach(placement -> known.put(placement.period(), placement));
        return placements;
    }

    private List<Placement> read(Sql condition) {
        Sql select = Sql.of("SELECT period, shards, placement FROM tiered_period WHERE family = ?", name);
        // Not the control pool: requests for made-up ids come here, and must not starve the leases.
        return catalog.identity()
                .home()
                .work()
                .query(
                        select.append(condition).append(" ORDER BY period"),
                        row -> new Placement(
                                name,
                                row.getInt(1),
                                row.getInt(2),
                                Arrays.stream(row.getString(3).split(",", -1))
                                        .map(db -> catalog.databases().get(db, "'" + name + "'"))
                                        .toList()));
    }

    /** Makes the tables of this period and the next, unless they exist. */
    public void createAhead(long nowMillis) {
        create(Periods.of(unit, nowMillis));
        create(Periods.after(unit, nowMillis));
    }

    Placement create(int period) {
        Sql thisPeriod = Sql.of(" AND period = ?", period);
        if (!known.containsKey(period) && load(thisPeriod).isEmpty()) {
            Waits.lock(creating, Duration.ofMinutes(2), "making tables");
            try {
                if (!known.containsKey(period)) {
                    catalog.withSchemaLock(name, () -> createLocked(period, thisPeriod));
                }
            } finally {
                creating.unlock();
            }
        }
        return requireNonNull(known.get(period));
    }

    // The period is recorded first and marked ready last, so that whoever comes after a crash can finish it.
    private void createLocked(int period, Sql thisPeriod) {
        if (!load(thisPeriod).isEmpty()) {
            return;
        }
        catalog.refresh();
        FamilyRecord stored = stored();
        catalog.pool()
                .execute(Sql.of(
                        "INSERT INTO tiered_period VALUES (?, ?, ?, ?, FALSE) ON DUPLICATE KEY UPDATE ready = ready",
                        name,
                        period,
                        stored.family().shards(),
                        String.join(",", stored.databases())));
        List<Table> tables = read(thisPeriod).get(0).tables();
        onEach(tables, table -> TableDdl.create(table, stored.family()));
        catalog.pool()
                .execute(Sql.of("UPDATE tiered_period SET ready = TRUE WHERE family = ?", name)
                        .append(thisPeriod));
        load(thisPeriod);
        LOG.info("Created {} tables from {}", tables.size(), tables.get(0).name());
    }

    void addColumns(List<ColumnDefinition> columns) {
        for (ColumnDefinition column : columns) {
            List<Table> tables =
                    read(new Sql()).stream().flatMap(p -> p.tables().stream()).toList();
            LOG.info("Adding column {} to {} tables of {}", column.name(), tables.size(), name);
            onEach(tables, table -> TableDdl.addColumn(table, column));
        }
    }

    private void onEach(List<Table> tables, Consumer<Table> ddl) {
        catalog.databases()
                .inParallel(tables.stream().collect(groupingBy(Table::database)).values(), onOneDatabase -> {
                    onOneDatabase.forEach(ddl);
                    return true;
                });
    }
}
