package io.tieredstore.sql;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * What a server said of itself and of one database.
 *
 * @param server differs between a primary and each of its replicas
 * @param mark null until the database belongs to a store
 * @param at the {@link System#nanoTime()} before it was asked
 */
record Sighting(String server, boolean writable, @Nullable Mark mark, long at) {

    /**
     * The row of {@code tiered_database}, which replicas copy.
     *
     * @param database the store and the database's name in it
     * @param primary the server that was last taken for the primary
     * @param term how many promotions came before that
     */
    record Mark(String database, String primary, long term) {}

    static Sighting of(SqlRunner session, boolean mariaDb) {
        try {
            return session.queryOne(
                            select(mariaDb)
                                    .append(", CONCAT(store, ' ', name), primary_server, term FROM tiered_database"),
                            reader(true))
                    .orElseGet(() -> ofServer(session, mariaDb));
        } catch (DataAccessException e) {
            if (!SqlErrors.is(e, SqlErrors.NO_SUCH_TABLE)) {
                throw e;
            }
            return ofServer(session, mariaDb);
        }
    }

    /** Leaves out the mark, and so touches no table. */
    static Sighting ofServer(SqlRunner session, boolean mariaDb) {
        return session.query(select(mariaDb), reader(false)).get(0);
    }

    private static Sql select(boolean mariaDb) {
        return Sql.of("SELECT " + (mariaDb ? "CONCAT(@@server_id, '@', @@hostname)" : "@@server_uuid")
                + ", CONCAT(@@read_only, @@innodb_read_only)");
    }

    private static RowReader<Sighting> reader(boolean marked) {
        long at = System.nanoTime();
        return row -> new Sighting(
                row.getString(1),
                row.getString(2).matches("(0|OFF)+"),
                marked ? new Mark(row.getString(3), row.getString(4), row.getLong(5)) : null,
                at);
    }

    static boolean isMariaDb(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
    }

    long term() {
        return mark == null ? 0 : mark.term();
    }

    /** Whether the row names another server, as on a replica and on one that has just been promoted. */
    boolean isSuccessor() {
        return mark != null && !mark.primary().equals(server);
    }
}
