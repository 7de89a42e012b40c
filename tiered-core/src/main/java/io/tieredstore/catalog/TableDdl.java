package io.tieredstore.catalog;

import static java.util.stream.Collectors.joining;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlErrors;
import io.tieredstore.sql.Table;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.StringJoiner;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;

/** Creates and extends tables, always on the library's own connections: DDL would commit a caller's transaction. */
final class TableDdl {

    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final int COMMAND_DENIED = 1142;

    // Stored statistics can say "one row" long after a bulk load, and MySQL then scans the table for a list of keys.
    private static final String FRESH_STATISTICS = " STATS_PERSISTENT=0";

    private TableDdl() {}

    static void create(Table table, TableFamily family) {
        var parts = new StringJoiner(", ", "CREATE TABLE IF NOT EXISTS " + table.quoted() + " (", ")");
        family.columns().forEach(column -> parts.add(define(column)));
        parts.add(family.primaryKey().stream().map(Sql::quote).collect(joining(", ", "PRIMARY KEY (", ")")));
        run(table.database(), parts + table.database().tableOptions() + FRESH_STATISTICS);
    }

    /** Does nothing if the column is there, or the table is not. */
    static void addColumn(Table table, ColumnDefinition column) {
        try {
            run(table.database(), "ALTER TABLE " + table.quoted() + " ADD COLUMN " + define(column));
        } catch (DataAccessException e) {
            if (!SqlErrors.is(e, SqlErrors.DUPLICATE_COLUMN) && !SqlErrors.is(e, SqlErrors.NO_SUCH_TABLE)) {
                throw e;
            }
        }
    }

    // Columns outside the key allow null, so that a release that does not know them can still insert.
    private static String define(ColumnDefinition column) {
        return Sql.quote(column.name()) + " " + column.sqlType()
                + (column.defaultValue() == null ? "" : " DEFAULT " + column.defaultValue());
    }

    // Queries queue behind DDL that waits for a metadata lock, so it gives way after a second and tries again.
    static void run(Database database, String ddl) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try {
                database.schemaChanges().execute(Sql.of(ddl));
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
                                "The account of database '" + database.name() + "' may not create or alter tables.",
                                (ddl.startsWith("DROP") ? "GRANT DROP ON " : "GRANT CREATE, ALTER ON ")
                                        + Sql.quote(database.location().schema()) + ".* to it.",
                                e);
            }
        }
    }
}
