package io.tieredstore.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.jdbc.support.JdbcUtils;

/** Asks one address what is there, on a connection of its own that soon gives up. For one thread at a time. */
final class Lookout implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofMillis(1500);

    private final Address address;
    private final String database;
    private volatile @Nullable Connection connection;
    private boolean mariaDb;
    private volatile String finding = "has not answered yet";

    Lookout(Address address) {
        this.address = address;
        this.database = address.settings().name();
    }

    Address address() {
        return address;
    }

    /** Asks on the connection that it has. Empty if it has none, or gets no answer. */
    Optional<Sighting> look() {
        if (connection == null) {
            return Optional.empty();
        }
        try {
            return Optional.of(Sighting.of(session(), mariaDb));
        } catch (DataAccessException e) {
            close();
            return failed(e);
        }
    }

    /** Asks on a new connection, which shows where the address leads now. If there is none to be had, the old one stays. */
    Optional<Sighting> lookAfresh() {
        try {
            Connection fresh = address.connect(address.timeout("connectTimeout", PATIENCE));
            close();
            connection = fresh;
            mariaDb = Sighting.isMariaDb(fresh);
            session().execute(Sql.of("SET SESSION autocommit = 1"));
        } catch (SQLException | DataAccessException e) {
            return failed(e);
        }
        return look();
    }

    private Optional<Sighting> failed(Exception failure) {
        note("gives no answer (" + NestedExceptionUtils.getMostSpecificCause(failure) + ")");
        return Optional.empty();
    }

    /** Why the server may still be a replica, if it may. */
    Optional<String> replication() {
        try {
            return session()
                    .queryOne(Sql.of("SHOW REPLICA STATUS"), row -> "is writable, but still set up as a replica");
        } catch (DataAccessException e) {
            return Optional.of(
                    "does not say whether it is a replica (" + NestedExceptionUtils.getMostSpecificCause(e) + ")");
        }
    }

    /** Records the server as the primary, unless another instance just has, and looks again. */
    Optional<Sighting> claim(Sighting seen, long term) {
        try {
            session()
                    .execute(Sql.of(
                            "UPDATE tiered_database SET primary_server = ?, term = ?, promoted_at = ? WHERE primary_server <> ?",
                            seen.server(),
                            term,
                            System.currentTimeMillis(),
                            seen.server()));
        } catch (DataAccessException e) {
            return failed(e);
        }
        return look();
    }

    private Session session() {
        Connection open = connection;
        if (open == null) {
            throw new TransientDataAccessResourceException("No connection to " + address);
        }
        return new Session(database, open, true, 0);
    }

    /** Keeps why this address is not the primary's. */
    void note(String why) {
        finding = why;
    }

    String finding() {
        return address + " " + finding;
    }

    @Override
    public void close() {
        Connection open = connection;
        connection = null;
        JdbcUtils.closeConnection(open);
    }
}
