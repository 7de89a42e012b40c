package io.tieredstore.ops.schema;

import static java.util.Objects.requireNonNull;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogTables;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.StoreIdentity;
import io.tieredstore.catalog.TableDdl;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.id.IdLayout;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.routing.Periods;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Table;
import io.tieredstore.support.TieredConfigurationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The DDL that the databases lack, for whoever runs it in the library's place. */
public final class MissingSql {

    private static final int MAX_STATEMENTS = 200_000;
    private static final Duration MAX_SPAN = Duration.ofDays(100 * 366);

    private final Databases databases;
    private final @Nullable Catalog catalog;
    private final Map<String, Set<String>> statements = new TreeMap<>();

    private MissingSql(Databases databases, @Nullable Catalog catalog) {
        this.databases = databases;
        this.catalog = catalog;
    }

    /** For each database that lacks any, a script with this release's tables for that time. */
    public static Map<String, String> between(Catalog catalog, Instant from, Instant to) {
        if (to.isBefore(from)
                || from.isBefore(Instant.EPOCH)
                || to.isAfter(Instant.now().plus(MAX_SPAN))) {
            throw Targets.refusal(
                    "The time is from " + from + " to " + to + ".",
                    "Start it after 1970, and end it within a century.");
        }
        var missing = new MissingSql(catalog.databases(), catalog);
        catalog.refresh();
        for (FamilyTables tables : catalog.declaredHere()) {
            missing.addPeriods(tables.stored().family(), tables.stored().spread(), from, to);
            missing.addColumns(tables.stored().family(), tables.isInPlace() ? List.of() : tables.all());
        }
        return missing.scripts();
    }

    /** Opens the catalog without DDL, or refuses to start and writes the DDL that is needed to files in the folder. */
    public static Catalog validate(
            Databases databases, IdLayout layout, List<DeclaredTables> declared, @Nullable Path folder) {
        String home = StoreIdentity.homeOf(databases);
        var own = new MissingSql(databases, null);
        databases
                .all()
                .forEach(database -> CatalogTables.missing(
                                database, database.name().equals(home))
                        .forEach(create -> own.add(database, create)));
        if (!own.statements.isEmpty()) {
            if (own.statements.containsKey(home)) {
                own.addAll(declared);
            }
            throw own.refusal(folder);
        }
        var catalog = new Catalog(databases, layout, DdlMode.VALIDATE);
        var missing = new MissingSql(databases, catalog);
        if (missing.addAll(declared)) {
            throw missing.refusal(folder);
        }
        return catalog;
    }

    /** Returns whether anything is missing that start-up needs. Only then does it add the coming year. */
    private boolean addAll(List<DeclaredTables> declared) {
        Map<String, FamilyRecord> stored =
                catalog == null ? Map.of() : catalog.refresh().families();
        var spreads = new HashMap<String, List<String>>();
        var families = new LinkedHashMap<String, TableFamily>();
        stored.forEach((name, record) -> spreads.put(name, record.spread()));
        for (DeclaredTables tables : declared) {
            String name = tables.family().name();
            spreads.putIfAbsent(
                    name,
                    tables.databases().isEmpty()
                            ? spreads.getOrDefault(tables.like(), databases.names())
                            : tables.databases());
            FamilyRecord record = stored.get(name);
            TableFamily family =
                    record == null ? tables.family() : record.family().withColumnsOf(tables.family());
            families.put(name, family);
            if (catalog != null
                    && record != null
                    && !catalog.tables(name).isInPlace()
                    && !family.equals(record.family())) {
                addColumns(family, catalog.tables(name).all());
            }
        }
        // A flow records its tables later, and so finds them missing one start earlier.
        stored.forEach((name, record) -> {
            if (record.family().period() == ShardPeriod.NONE) {
                families.putIfAbsent(name, record.family());
            }
        });
        Instant now = Instant.now();
        families.forEach((name, family) -> addPeriods(family, requireNonNull(spreads.get(name)), now, now));
        if (statements.isEmpty()) {
            return false;
        }
        families.forEach((name, family) -> addPeriods(
                family,
                requireNonNull(spreads.get(name)),
                now,
                now.plus(Duration.ofDays(family.period() == ShardPeriod.DAY ? 31 : 366))));
        return true;
    }

    private void addPeriods(TableFamily family, List<String> spread, Instant from, Instant to) {
        boolean recorded = catalog != null && catalog.view().families().containsKey(family.name());
        Stream.concat(Stream.iterate(from, to::isAfter, day -> day.plus(Duration.ofDays(1))), Stream.of(to))
                .map(day -> Periods.of(family.period(), day.toEpochMilli()))
                .distinct()
                .filter(period -> !recorded
                        || requireNonNull(catalog)
                                .tables(family.name())
                                .current(period)
                                .isEmpty())
                .forEach(period -> {
                    List<Table> tables = Placement.of(family.name(), period, family.shards(), spread, databases)
                            .tables();
                    Set<Table> existing = TableFacts.existing(tables);
                    tables.stream()
                            .filter(table -> !existing.contains(table))
                            .forEach(
                                    table -> add(table.database(), TableDdl.createStatement(table, family, List.of())));
                    addColumns(family, existing);
                });
    }

    private void addColumns(TableFamily family, Collection<Table> tables) {
        TableDdl.additions(tables, family.columns()).forEach((table, alter) -> add(table.database(), alter));
    }

    private void add(Database database, String statement) {
        Set<String> script = statements.computeIfAbsent(database.name(), name -> new LinkedHashSet<>());
        script.add(statement);
        if (script.size() > MAX_STATEMENTS) {
            throw Targets.refusal("That is more than " + MAX_STATEMENTS + " statements.", "Ask for a shorter time.");
        }
    }

    private Map<String, String> scripts() {
        var scripts = new TreeMap<String, String>();
        statements.forEach((database, script) -> scripts.put(database, String.join(";\n", script) + ";\n"));
        return scripts;
    }

    private TieredConfigurationException refusal(@Nullable Path folder) {
        String problem = "tiered.ddl is validate, and tables or columns are missing in " + statements.keySet() + ".";
        try {
            Path into = folder == null ? Files.createTempDirectory("tiered-ddl") : Files.createDirectories(folder);
            var files = new ArrayList<Path>();
            for (var script : scripts().entrySet()) {
                files.add(
                        Files.writeString(into.resolve(script.getKey() + ".sql").toAbsolutePath(), script.getValue()));
            }
            return new TieredConfigurationException(problem, "Run each of " + files + " in the database of its name.");
        } catch (IOException e) {
            return new TieredConfigurationException(
                    problem, "Set tiered.ddl-folder to a folder that can be written, and start again for the SQL.", e);
        }
    }
}
