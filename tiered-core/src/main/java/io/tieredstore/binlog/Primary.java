package io.tieredstore.binlog;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.RowReader;
import io.tieredstore.sql.Server;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Hashes;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.util.StringUtils;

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

    /** Where the binlog ends now. MariaDB's GTIDs are not used. */
    Position currentPosition() {
        Server server = first().primary();
        String scope = databases.stream().map(Database::name).toList().toString();
        boolean gtids = !first().isMariaDb()
                && first().control()
                        .query(Sql.of("SELECT @@gtid_mode = 'ON'"), row -> row.getBoolean(1))
                        .get(0);
        Position end = status(row -> new Position(
                Long.toHexString(Hashes.of(server.id())),
                Long.toHexString(Hashes.of(scope)),
                row.getLong(2),
                0,
                0,
                gtids ? StringUtils.trimAllWhitespace(row.getString("Executed_Gtid_Set")) : "",
                "",
                row.getString(1)));
        if (server.isGivenUp()) {
            throw new TransientDataAccessResourceException("The primary changed while its position was read");
        }
        return end;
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

    /** Whether the server has the position's file, and as much of it. */
    boolean hasFileOf(Position position) {
        return first().control()
                .query(
                        Sql.of("SHOW BINARY LOGS"),
                        row -> row.getString(1).equals(position.file()) && row.getLong(2) >= position.offset())
                .contains(true);
    }
}
