package io.tieredstore.ops.inspection;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.TableDdl;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Session;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares one database's tables with the catalog. It takes two queries, however many tables there are, and opens none. */
final class SchemaDrift {

    private static final String CHECK = "schema-drift";
    private static final String ON_EACH = " on each, and make schema changes through the entity's class.";

    private record Column(String name, String type, boolean inKey, boolean required, String collation) {}

    private record Drift(boolean harmful, String problem, String remedy) {}

    private final Catalog catalog;
    private final Database database;
    private final Map<String, List<Column>> columns = new HashMap<>();
    private final Map<String, List<Drift>> constraints = new HashMap<>();

    SchemaDrift(Catalog catalog, Database database) {
        this.catalog = catalog;
        this.database = database;
        database.withPrivateSession(session -> {
            readColumns(session);
            readUniqueKeys(session);
            return true;
        });
    }

    private void readColumns(Session session) {
        // Thousands of tables share a few columns.
        var distinct = new HashMap<Column, Column>();
        session.query(
                Sql.of("SELECT TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, COLUMN_KEY = 'PRI',"
                        + " IS_NULLABLE = 'NO' AND COLUMN_DEFAULT IS NULL AND EXTRA = '', COALESCE(COLLATION_NAME, '')"
                        + " FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE()"),
                row -> {
                    var column = new Column(
                            row.getString(2), row.getString(3), row.getBoolean(4), row.getBoolean(5), row.getString(6));
                    return columns.computeIfAbsent(row.getString(1), table -> new ArrayList<>())
                            .add(distinct.computeIfAbsent(column, c -> c));
                });
    }

    private void readUniqueKeys(Session session) {
        session.query(
                Sql.of("SELECT DISTINCT TABLE_NAME, INDEX_NAME FROM information_schema.STATISTICS"
                        + " WHERE TABLE_SCHEMA = DATABASE() AND NON_UNIQUE = 0 AND INDEX_NAME <> 'PRIMARY'"),
                row -> constraints
                        .computeIfAbsent(row.getString(1), table -> new ArrayList<>())
                        .add(new Drift(
                                true,
                                "The unique key " + row.getString(2) + " lets a save overwrite another row",
                                "Run ALTER TABLE … DROP KEY " + Sql.quote(row.getString(2))
                                        + " on each, and put @Unique on the field.")));
    }

    void check(Family family, Findings findings) {
        if (catalog.tables(family.name()).isInPlace()) {
            // Its shape is its owner's business, and start-up has checked what the entity needs.
            return;
        }
        Map<Drift, List<String>> drifts = drifts(family);
        if (drifts.isEmpty()) {
            return;
        }
        // A move, drop or schema change may have ended since the catalog was read.
        catalog.refresh();
        Family now = Family.read(catalog, family.name());
        if (!now.stored().family().equals(family.stored().family())) {
            return;
        }
        var still = new HashSet<>(now.tables());
        drifts.forEach((drift, tables) -> {
            tables.removeIf(table -> !still.contains(new Table(database, table)));
            String problem = drift.problem() + ": " + Findings.some(tables) + ", on '" + database.name() + "'.";
            if (!tables.isEmpty()) {
                findings.add(
                        drift.harmful() ? Finding.Severity.CRITICAL : Finding.Severity.INFO,
                        CHECK,
                        family.name(),
                        problem,
                        drift.remedy());
            }
        });
    }

    private Map<Drift, List<String>> drifts(Family family) {
        var byShape = new HashMap<List<Column>, List<Drift>>();
        var drifts = new LinkedHashMap<Drift, List<String>>();
        for (Table table : family.tables()) {
            if (table.database().equals(database)) {
                Stream.of(
                                byShape.computeIfAbsent(
                                        columns.getOrDefault(table.name(), List.of()),
                                        actual -> compare(family.stored().family(), actual)),
                                constraints.getOrDefault(table.name(), List.of()))
                        .flatMap(List::stream)
                        .forEach(drift -> drifts.computeIfAbsent(drift, d -> new ArrayList<>())
                                .add(table.name()));
            }
        }
        return drifts;
    }

    private static List<Drift> compare(TableFamily family, List<Column> actual) {
        if (actual.isEmpty()) {
            return List.of(new Drift(
                    true, "A table is missing", "Restore it from a backup with a restore job, or rename it back."));
        }
        var drifts = new ArrayList<Drift>();
        for (ColumnDefinition wanted : family.columns()) {
            String definition = TableDdl.define(wanted);
            Column column = actual.stream()
                    .filter(candidate -> candidate.name().equalsIgnoreCase(wanted.name()))
                    .findFirst()
                    .orElse(null);
            String subject = "Column " + wanted.name();
            if (column == null) {
                drifts.add(new Drift(true, subject + " is missing", "Run ALTER TABLE … ADD " + definition + ON_EACH));
            } else if (!TableFacts.spelling(column.type()).equals(wanted.sqlType())) {
                drifts.add(new Drift(
                        true,
                        subject + " is " + column.type() + ", not " + wanted.sqlType(),
                        "Run ALTER TABLE … MODIFY " + definition + ON_EACH));
            } else if (!column.collation().matches("|utf8mb4_(0900|nopad)_bin")) {
                drifts.add(new Drift(
                        true,
                        subject + " has the collation " + column.collation()
                                + ", so MySQL and the caches compare it differently",
                        "Run ALTER TABLE … MODIFY " + definition
                                + " COLLATE utf8mb4_0900_bin (on MariaDB, utf8mb4_nopad_bin) on each."));
            }
        }
        actual.stream()
                .filter(column -> family.column(column.name()).isEmpty())
                .forEach(column -> drifts.add(new Drift(
                        column.required(),
                        "Column " + column.name() + " is not in the catalog"
                                + (column.required() ? " and has no default, so inserts fail" : ""),
                        "Give the entity that field, or drop the column. A field that is being added shows so too.")));
        Set<String> key =
                actual.stream().filter(Column::inKey).map(Column::name).collect(Collectors.toSet());
        if (!key.equals(Set.copyOf(family.primaryKey()))) {
            drifts.add(new Drift(
                    true,
                    "The primary key is " + new TreeSet<>(key) + ", not " + family.primaryKey(),
                    "Restore the primary key" + ON_EACH));
        }
        return drifts;
    }
}
