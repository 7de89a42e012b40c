package io.tieredstore.ops.inspection;

import io.tieredstore.binlog.BinlogRequirements;
import io.tieredstore.binlog.Primary;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks what would hide changes from the Databus: a server's binlog settings, and cascades. */
final class ServerChecks {

    private static final Duration LEAST_RETENTION = Duration.ofDays(1);
    private static final String SET_RETENTION = "Set binlog_expire_logs_seconds to 604800 (a week) on the server.";

    private ServerChecks() {}

    static void binlog(Primary primary, Findings findings) {
        Database database = primary.first();
        try {
            BinlogRequirements.checkAll(primary);
        } catch (TieredConfigurationException e) {
            findings.critical("binlog-settings", database.name(), e.problem(), e.remedy());
        }
        long seconds = database.control()
                .query(Sql.of("SELECT @@GLOBAL.binlog_expire_logs_seconds"), row -> row.getLong(1))
                .get(0);
        if (seconds == 0) {
            findings.info(
                    "binlog-retention",
                    database.name(),
                    "The binlog never expires, and will fill the disk.",
                    SET_RETENTION);
        } else if (seconds < LEAST_RETENTION.toSeconds()) {
            findings.warning(
                    "binlog-retention",
                    database.name(),
                    "The binlog is kept for " + Findings.number(seconds)
                            + " s. After a longer stop, caches are emptied, indexes are rebuilt and listeners miss changes.",
                    SET_RETENTION);
        }
    }

    static void cascades(Database database, List<Family> families, Findings findings) {
        List<Map.Entry<String, String>> keys = database.withPrivateSession(session -> session.query(
                Sql.of("SELECT TABLE_NAME, CONSTRAINT_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS"
                        + " WHERE CONSTRAINT_SCHEMA = DATABASE()"
                        + " AND (DELETE_RULE IN ('CASCADE', 'SET NULL') OR UPDATE_RULE IN ('CASCADE', 'SET NULL'))"),
                row -> Map.entry(row.getString(1), row.getString(2))));
        for (Family family : families) {
            Set<String> tables = family.tables().stream().map(Table::name).collect(Collectors.toSet());
            List<String> cascading = keys.stream()
                    .filter(key -> tables.contains(key.getKey()))
                    .map(key -> key.getValue() + " on " + key.getKey())
                    .toList();
            if (!cascading.isEmpty()) {
                findings.critical(
                        "foreign-key-cascade",
                        family.name(),
                        "A foreign key changes rows without a trace in the binlog, so caches, indexes and listeners miss it: "
                                + Findings.some(cascading) + ", on '" + database.name() + "'.",
                        "Run ALTER TABLE … DROP FOREIGN KEY, and change these rows through their repository.");
            }
        }
    }
}
