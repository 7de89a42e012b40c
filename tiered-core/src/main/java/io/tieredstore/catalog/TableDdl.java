package io.tieredstore.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlErrors;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessException;

/** Creates and changes tables, always on the library's own connections: DDL would commit a caller's transaction. */
public final class TableDdl {

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int COMMAND_DENIED = 1142;
    private static final int RENAMES_AT_ONCE = 16;

    // Stored statistics can say "one row" long after a bulk load, and MySQL then scans the table for a list of keys.
    private static final String FRESH_STATISTICS = " STATS_PERSISTENT=0";

    private TableDdl() {}

    /** {@code keys} are definitions of further indexes. */
    public static String createStatement(Table table, TableFamily family, List<String> keys) {
        var parts = new StringJoiner(", ", "CREATE TABLE IF NOT EXISTS " + table.quoted() + " (", ")");
        family.columns().forEach(column -> parts.add(define(column)));
        parts.add(family.primaryKey().stream().map(Sql::quote).collect(joining(", ", "PRIMARY KEY (", ")")));
        keys.forEach(parts::add);
        return parts + table.database().tableOptions() + FRESH_STATISTICS;
    }

    public static void create(Table table, TableFamily family, List<String> keys) {
        run(table.database(), createStatement(table, family, keys));
    }

    /** Refuses an account that may not rename and drop tables. MySQL checks that before it looks for the table. */
    public static void checkRights(Database database) {
        try {
            run(database, "RENAME TABLE " + ScratchNames.NONE + " TO " + ScratchNames.NONE + "_either");
        } catch (DataAccessException noSuchTable) {
            if (noSuchTable instanceof TransientDataAccessException) {
                throw noSuchTable;
            }
        }
    }

    public static void drop(Table table) {
        run(table.database(), "DROP TABLE IF EXISTS " + table.quoted());
    }

    /** For each table that exists and lacks some of the columns, the statement that adds them. */
    public static Map<Table, String> additions(Collection<Table> tables, List<ColumnDefinition> columns) {
        var statements = new TreeMap<Table, String>();
        TableFacts.columns(tables).forEach((table, present) -> {
            String missing = columns.stream()
                    .filter(column -> !present.containsKey(column.name()))
                    .map(column -> " ADD COLUMN " + define(column))
                    .collect(joining(","));
            if (!missing.isEmpty()) {
                statements.put(table, "ALTER TABLE " + table.quoted() + missing);
            }
        });
        return statements;
    }

    public static void addColumns(Databases databases, Collection<Table> tables, List<ColumnDefinition> columns) {
        Map<Table, String> statements = additions(tables, columns);
        onEach(databases, statements.keySet(), table -> run(table.database(), requireNonNull(statements.get(table))));
    }

    /** Makes those of the renames, in order, that have not been made yet. */
    public static void rename(Databases databases, List<Rename> renames) {
        rename(databases, renames, PATIENCE);
    }

    static void rename(Databases databases, List<Rename> renames, Duration patience) {
        renames.stream().collect(groupingBy(Rename::database)).forEach((name, share) -> {
            Database database = databases.get(name, "A rename");
            var present = new HashSet<String>();
            TableFacts.existing(share.stream()
                            .flatMap(rename -> Stream.of(rename.from(), rename.to()))
                            .map(table -> new Table(database, table))
                            .toList())
                    .forEach(table -> present.add(table.name()));
            var clauses = new ArrayList<String>();
            for (Rename rename : share) {
                if (!present.contains(rename.to()) && present.remove(rename.from())) {
                    present.add(rename.to());
                    clauses.add(Sql.quote(rename.from()) + " TO " + Sql.quote(rename.to()));
                }
            }
            Chunks.of(clauses, RENAMES_AT_ONCE)
                    .forEach(chunk -> run(database, "RENAME TABLE " + String.join(", ", chunk), patience));
        });
    }

    /** One table after another on each database, and all databases at once. */
    static void onEach(Databases databases, Collection<Table> tables, Consumer<Table> ddl) {
        databases.inParallel(
                tables.stream().collect(groupingBy(Table::database)).values(), onOneDatabase -> {
                    onOneDatabase.forEach(ddl);
                    return true;
                });
    }

    // Columns outside the key allow null, so that a release that does not know them can still insert.
    public static String define(ColumnDefinition column) {
        return Sql.quote(column.name()) + " " + column.sqlType()
                + (column.defaultValue() == null ? "" : " DEFAULT " + column.defaultValue());
    }

    static void run(Database database, String ddl) {
        run(database, ddl, PATIENCE);
    }

    private static void run(Database database, String ddl, Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (true) {
            try {
                database.schemaChanges().withSession(session -> {
                    GivingWay.run(database, session, ddl);
                    return true;
                });
                return;
            } catch (CannotAcquireLockException e) {
                if (System.nanoTime() - deadline > 0) {
                    throw e;
                }
                Waits.pause(Duration.ofMillis(500));
            } catch (DataAccessException e) {
                throw !SqlErrors.is(e, COMMAND_DENIED)
                        ? e
                        : new TieredConfigurationException(
                                "The account of database '" + database.name()
                                        + "' may not create, alter or drop tables.",
                                "GRANT CREATE, ALTER, DROP ON "
                                        + Sql.quote(database.location().schema())
                                        + ".* to it, or set tiered.ddl=validate.",
                                e);
            }
        }
    }
}
