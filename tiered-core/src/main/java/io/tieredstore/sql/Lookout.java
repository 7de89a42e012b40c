package io.tieredstore.sql;

import io.tieredstore.support.Chore;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.jdbc.support.JdbcUtils;

/** Asks one address what is there, on a connection of its own that soon gives up. For one thread at a time. */
final class Lookout implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Lookout.class);
    private static final Duration PATIENCE = Duration.ofMillis(1500);

    private final Address address;
    private final String database;
    private volatile @Nullable Connection connection;
    private final AtomicReference<@Nullable Connection> renewed = new AtomicReference<>();
    private CompletableFuture<?> renewal = CompletableFuture.completedFuture(true);
    private @Nullable Sighting last;
    private @Nullable Long detachedSince;
    private long detachedNanos;
    private volatile boolean mariaDb;
    private volatile boolean closed;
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
        Optional.ofNullable(renewed.getAndSet(null)).ifPresent(this::adopt);
        if (connection == null) {
            return Optional.empty();
        }
        try {
            last = see();
            return Optional.of(last);
        } catch (DataAccessException e) {
            // Closing in order would wait for a frozen server once more.
            Optional.ofNullable(connection).ifPresent(Server::abort);
            connection = null;
            return failed(e);
        }
    }

    // A lock on the table says nothing against the server, and keeps its mark from changing.
    private Sighting see() {
        try {
            return Sighting.of(session(), mariaDb);
        } catch (CannotAcquireLockException e) {
            Sighting seen = Sighting.ofServer(session(), mariaDb);
            if (last == null || !last.server().equals(seen.server())) {
                throw e;
            }
            return new Sighting(seen.server(), seen.writable(), last.mark(), seen.at());
        }
    }

    /** Asks on a new connection, which shows where the address leads now. If there is none to be had, the old one stays. */
    Optional<Sighting> lookAfresh() {
        try {
            Connection fresh = connect();
            JdbcUtils.closeConnection(renewed.getAndSet(null));
            adopt(fresh);
        } catch (SQLException | DataAccessException e) {
            return failed(e);
        }
        return look();
    }

    /** Gets a new connection on another thread, so that a slow handshake does not keep the present one from being asked. */
    void renewInBackground() {
        if (renewal.isDone()) {
            renewal = CompletableFuture.runAsync(
                    this::renew,
                    task -> Chore.threads("watch-" + database).newThread(task).start());
        }
    }

    private void renew() {
        try {
            JdbcUtils.closeConnection(renewed.getAndSet(connect()));
        } catch (SQLException | DataAccessException e) {
            LOG.debug("{} gave no new connection", address, e);
        }
        if (closed) {
            JdbcUtils.closeConnection(renewed.getAndSet(null));
        }
    }

    private Connection connect() throws SQLException {
        Connection fresh = address.connect(address.timeout("connectTimeout", PATIENCE));
        try {
            mariaDb = Sighting.isMariaDb(fresh);
            new Session(database, fresh, true, 0).execute(Sql.of("SET SESSION autocommit = 1, lock_wait_timeout = 1"));
            return fresh;
        } catch (SQLException | DataAccessException e) {
            Server.abort(fresh);
            throw e;
        }
    }

    private void adopt(Connection fresh) {
        JdbcUtils.closeConnection(connection);
        connection = fresh;
    }

    /**
     * Notes whether the server stands writable and detached while the primary still answers, and returns for how long it has.
     */
    long nanosDetachedBeside(Sighting seen, @Nullable Long primaryConfirmedAt) {
        if (!seen.writable() || !seen.isSuccessor() || replication().isPresent()) {
            detachedSince = null;
            detachedNanos = 0;
        } else if (primaryConfirmedAt != null) {
            detachedSince = detachedSince == null ? Long.valueOf(seen.at()) : detachedSince;
            detachedNanos = primaryConfirmedAt - detachedSince;
        }
        return detachedNanos;
    }

    private Optional<Sighting> failed(Exception failure) {
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        boolean answered = cause instanceof SQLException refusal && refusal.getErrorCode() > 0;
        note((answered ? "refuses (" : "gives no answer (") + cause + ")");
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
        closed = true;
        JdbcUtils.closeConnection(renewed.getAndSet(null));
        Connection open = connection;
        connection = null;
        JdbcUtils.closeConnection(open);
    }
}
