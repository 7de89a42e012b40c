package io.tieredstore.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.model.Adoption;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.Routing;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.InvalidDataAccessResourceUsageException;

/** Finds and creates the tables of one family. A period is read from the catalog when it is first needed. */
public final class FamilyTables {

    private static final Logger LOG = LoggerFactory.getLogger(FamilyTables.class);

    private final Catalog catalog;
    private final String name;
    private final ShardPeriod unit;
    private final boolean keyedByTime;
    private final ReentrantLock creating = new ReentrantLock();
    private final AtomicLong switchedAt =
            new AtomicLong(System.nanoTime() - Duration.ofDays(365).toNanos());

    // Replaced rather than cleared, so that a slow load cannot bring an old placement back.
    private volatile ConcurrentMap<Integer, Placement> known = new ConcurrentHashMap<>();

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

    /** Whether its rows are in an adopted table, as far as this instance knows. That table is not the library's to change. */
    public boolean isInPlace() {
        return stored().adoption() != null
                && placement(Periods.ALL_TIME).filter(Placement::isAdopted).isPresent();
    }

    /** Tells an adopter's tables from the application's that are named like shards, such as an archive {@code order_2019}. */
    public boolean mayOwn(Table table) {
        Adoption adoption = stored().adoption();
        return adoption == null
                || adoption.is(table.database().name(), table.name())
                || placement(Periods.ALL_TIME)
                        .filter(placement -> placement.mayHaveHad(table))
                        .isPresent()
                || current(Periods.ALL_TIME)
                        .filter(placement -> placement.mayHaveHad(table))
                        .isPresent();
    }

    public int periodOf(Object id) {
        return Routing.periodOf(id, unit, catalog.layout());
    }

    /** Runs a call on these tables, and again if one has moved. */
    public <R> R following(Supplier<R> call) {
        return catalog.switches().follow(call);
    }

    /** Where a transaction reads these tables. */
    public Function<Database, SqlRunner> readerIn(JoinedTransaction joined) {
        return database -> joined.reader(database, switchedAt());
    }

    /** The latest moment, by {@link System#nanoTime()}, at which a table in use here took over from another. */
    public long switchedAt() {
        return switchedAt.get();
    }

    void forget() {
        known = new ConcurrentHashMap<>();
    }

    /** The table of an id, if this instance knows its period already. */
    public @Nullable Table knownTableOf(Object id) {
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
            Collection<I> items, Function<I, Object> key, ToIntFunction<I> period) {
        var placements = known;
        // Another instance may have made the period since this one last looked.
        Set<Integer> unknown = new HashSet<>();
        for (I item : items) {
            if (!placements.containsKey(period.applyAsInt(item))) {
                unknown.add(period.applyAsInt(item));
            }
        }
        if (!unknown.isEmpty()) {
            load(Sql.of(" AND period IN ").tuple(unknown), placements);
        }
        var grouped = new LinkedHashMap<Database, Map<Table, List<I>>>();
        for (I item : items) {
            Placement placement = placements.get(period.applyAsInt(item));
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

    /** The period's tables as this instance knows them, if it has any. */
    public Optional<Placement> placement(int period) {
        return Optional.ofNullable(known.get(period)).or(() -> current(period));
    }

    /** The period's tables as they are now, if it has any. */
    public Optional<Placement> current(int period) {
        return load(Sql.of(" AND period = ?", period), known).stream().findFirst();
    }

    /** Every period that there is now, oldest first. */
    public List<Placement> placements() {
        return load(new Sql(), known);
    }

    /** That period if it has tables, or with null every period. */
    public List<Placement> placements(@Nullable Integer period) {
        return period == null ? placements() : current(period).stream().toList();
    }

    /** Every table that there is now, oldest period first. */
    public List<Table> all() {
        return placements().stream()
                .flatMap(placement -> placement.tables().stream())
                .toList();
    }

    /** The periods that there are now from one time to another, oldest first. None unless the condition holds. */
    public List<Integer> between(LocalDateTime from, LocalDateTime to, Sql condition) {
        Sql wanted = Sql.of(" AND period BETWEEN ? AND ? AND ", periodOf(from), periodOf(to));
        return load(wanted.append(condition), known).stream()
                .map(Placement::period)
                .toList();
    }

    /** The periods that ended before this time, oldest first. */
    public List<Placement> before(LocalDateTime time) {
        return load(Sql.of(" AND period < ?", periodOf(time)), known);
    }

    private List<Placement> load(Sql condition, Map<Integer, Placement> into) {
        List<Placement> placements = read(Sql.of(" AND ready").append(condition));
        placements.forEach(placement -> into.put(placement.period(), placement));
        return placements;
    }

    private List<Placement> read(Sql condition) {
        Sql select = Sql.of(
                "SELECT period, shards, placement, TIMESTAMPDIFF(MICROSECOND, switched, UTC_TIMESTAMP(6))"
                        + " FROM tiered_period WHERE family = ?",
                name);
        // Not the control pool: requests for made-up ids come here, and must not starve the leases.
        return catalog.identity().home().work().query(select.append(condition).append(" ORDER BY period"), row -> {
            long microsAgo = row.getLong(4);
            if (!row.wasNull()) {
                switchedAt.accumulateAndGet(
                        System.nanoTime() - 1000 * Math.max(0, microsAgo), (a, b) -> a - b > 0 ? a : b);
            }
            List<String> entries = List.of(row.getString(3).split(",", -1));
            return Placement.of(name, row.getInt(1), row.getInt(2), entries, catalog.databases());
        });
    }

    /** Makes the tables of this period and the next, unless they exist. */
    public void createAhead(long nowMillis) {
        create(Periods.of(unit, nowMillis));
        create(Periods.after(unit, nowMillis));
    }

    public Placement create(int period) {
        return placement(period).orElseGet(() -> {
            Waits.lock(creating, Duration.ofMinutes(2), "making tables");
            try {
                if (!known.containsKey(period)) {
                    catalog.schemaLocks().hold(name, () -> createLocked(period));
                }
                return placement(period).orElseThrow();
            } finally {
                creating.unlock();
            }
        });
    }

    // The period is recorded first and marked ready last, so that whoever comes after a crash can finish it.
    private void createLocked(int period) {
        if (current(period).isPresent()) {
            return;
        }
        catalog.refresh();
        FamilyRecord stored = stored();
        if (catalog.ddl() == DdlMode.VALIDATE) {
            checkMade(Placement.of(name, period, stored.family().shards(), stored.spread(), catalog.databases()));
        }
        catalog.pool()
                .execute(Sql.of(
                        "INSERT INTO tiered_period VALUES (?, ?, ?, ?, FALSE, NULL) ON DUPLICATE KEY UPDATE ready = ready",
                        name,
                        period,
                        stored.family().shards(),
                        String.join(",", stored.spread())));
        Sql thisPeriod = Sql.of(" AND period = ?", period);
        List<Table> tables = read(thisPeriod).get(0).tables();
        if (catalog.ddl() == DdlMode.AUTO) {
            TableDdl.onEach(catalog.databases(), tables, table -> TableDdl.create(table, stored.family(), List.of()));
            // They may have been made long before, from exported SQL.
            TableDdl.addColumns(catalog.databases(), tables, stored.family().columns());
        }
        catalog.pool()
                .execute(Sql.of("UPDATE tiered_period SET ready = TRUE WHERE family = ?", name)
                        .append(thisPeriod));
        LOG.info("{} tables from {} are ready", tables.size(), tables.get(0).name());
    }

    private void checkMade(Placement placement) {
        List<Table> tables = placement.tables();
        if (TableFacts.existing(tables).size() < tables.size()
                || !TableDdl.additions(tables, stored().family().columns()).isEmpty()) {
            throw new InvalidDataAccessResourceUsageException(
                    "'" + name + "' lacks tables or columns for period " + placement.period()
                            + ", and tiered.ddl is validate. Run the SQL from TieredOperations.missingSql().");
        }
    }

    void addColumns(List<ColumnDefinition> columns) {
        if (columns.isEmpty() || isInPlace()) {
            return;
        }
        List<Table> tables =
                read(new Sql()).stream().flatMap(p -> p.tables().stream()).toList();
        String names = columns.stream().map(ColumnDefinition::name).collect(joining(", "));
        if (!TableDdl.additions(tables, columns).isEmpty()) {
            catalog.ddl().require("Adding " + names + " to '" + name + "'");
            LOG.info("Adding {} to {} tables of {}", names, tables.size(), name);
            TableDdl.addColumns(catalog.databases(), tables, columns);
        }
        new AuditTrail(catalog)
                .note(AuditTrail.AUTOMATIC, "Added " + names + " to " + tables.size() + " tables of '" + name + "'");
    }
}
