package io.tieredstore.binlog;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.RowReader;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Hashes;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** One MySQL server, and some configured databases on it, sorted by name. */
public record Primary(List<Database> databases) {

    public static List<Primary> of(Collection<Database> databases) {
        return databases.stream()
                .sorted(Comparator.comparing(Database::name))
                .collect(groupingBy(database -> database.location().server(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(Primary::new)
                .toList();
    }

    /** The database through which the server is reached, and after which it is named. */
    public Database first() {
        return databases.get(0);
    }

    Optional<Database> withSchema(String schema) {
        return databases.stream()
                .filter(d -> d.location().schema().equalsIgnoreCase(schema))
                .findFirst();
    }

    /** Names the binlog and what is taken from it. A position means nothing under another identity. */
    String identity() {
        String server = first().control()
                .query(
                        Sql.of(
                                first().isMariaDb()
                                        ? "SELECT CONCAT(@@server_id, '@', @@hostname)"
                                        : "SELECT @@server_uuid"),
                        row -> row.getString(1))
                .get(0);
        return Long.toHexString(
                Hashes.of(server + databases.stream().map(Database::name).toList()));
    }

    /** Where the binlog ends now. */
    Position currentPosition() {
        String identity = identity();
        return status(row -> new Position(identity, row.getLong(2), 0, 0, row.getString(1)));
    }

    <R> R status(RowReader<R> reader) {
        try {
            return first().control()
                    .query(Sql.of("SHOW BINARY LOG STATUS"), reader)
                    .get(0);
        } catch (org.springframework.jdbc.BadSqlGrammarException beforeMySql82) {
            return first().control().query(Sql.of("SHOW MASTER STATUS"), reader).get(0);
        }
    }

    /** Whether the server can still be read from this position. */
    boolean has(Position position) {
        return position.identity().equals(identity())
                && first().control()
                        .query(
                                Sql.of("SHOW BINARY LOGS"),
                                row -> row.getString(1).equals(position.file()) && row.getLong(2) >= position.offset())
                        .contains(true);
    }
}
