package io.tieredstore.monitor;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Asks MySQL how it would run a statement, without running it. */
final class Plans {

    private static final int MAX_STATEMENTS = 3;
    private static final int MAX_STEPS = 10;
    private static final Pattern EXPLAINABLE = Pattern.compile("(?i)[\\s(]*+(SELECT|UPDATE|DELETE|WITH)\\b");
    // EXPLAIN reads a row that is named by its key, and would wait for its lock.
    private static final Pattern LOCKING = Pattern.compile(
            "(?i)\\s(FOR\\s+(UPDATE|SHARE)|LOCK\\s+IN\\s+SHARE\\s+MODE)(\\s+NOWAIT|\\s+SKIP\\s+LOCKED)?");

    private Plans() {}

    static List<SlowMethod.Step> of(Database database, Sql script) {
        List<Sql> statements = StatementText.split(script).stream()
                .filter(statement -> EXPLAINABLE.matcher(statement.toString()).lookingAt())
                .limit(MAX_STATEMENTS)
                .toList();
        if (statements.isEmpty()) {
            return List.of();
        }
        // Outside the pools, which are likely to be busy when statements are slow.
        return database.withPrivateSession(session -> {
            // EXPLAIN runs the stored functions of a derived table. What they write is rolled back with the session.
            session.execute(Sql.of("SET SESSION autocommit = 0, lock_wait_timeout = 1, innodb_lock_wait_timeout = 1"));
            return statements.stream()
                    .flatMap(statement -> session.query(explain(statement), Plans::step).stream())
                    .limit(MAX_STEPS)
                    .toList();
        });
    }

    // The other formats repeat the conditions, values and all.
    private static Sql explain(Sql statement) {
        return Sql.of(
                "EXPLAIN FORMAT=TRADITIONAL "
                        + LOCKING.matcher(statement.toString()).replaceAll(""),
                statement.values().toArray());
    }

    private static SlowMethod.Step step(ResultSet row) throws SQLException {
        return new SlowMethod.Step(
                text(row, "table"), text(row, "type"), text(row, "key"), row.getLong("rows"), text(row, "Extra"));
    }

    private static String text(ResultSet row, String column) throws SQLException {
        return Objects.toString(row.getString(column), "");
    }
}
