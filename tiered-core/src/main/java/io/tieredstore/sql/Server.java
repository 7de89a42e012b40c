package io.tieredstore.sql;

import static java.util.Objects.requireNonNull;

import com.mysql.cj.conf.HostInfo;
import io.tieredstore.support.Chore;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A server for as long as it is trusted. Giving it up breaks all connections to it, and so frees whoever waits on one. A
 * server that returns is another object.
 */
public final class Server {

    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);

    // Closing a TLS socket can wait for a blocked writer, so each gets a thread.
    private static final Executor ABORTS =
            task -> Chore.threads("abort").newThread(task).start();

    private final Address address;
    private final @Nullable Sighting asPrimary;
    private final Set<Connection> connections = Collections.newSetFromMap(new WeakHashMap<>());
    private volatile boolean givenUp;

    /** {@code asPrimary} is null for a replica, whose connections may lead anywhere. */
    Server(Address address, @Nullable Sighting asPrimary) {
        this.address = address;
        this.asPrimary = asPrimary;
    }

    /** Differs between a primary and each of its replicas. */
    public String id() {
        return requireNonNull(asPrimary).server();
    }

    /** How many times a replica of this database had been promoted when this server became its primary. */
    public long term() {
        return requireNonNull(asPrimary).term();
    }

    public HostInfo host() {
        return address.host();
    }

    public boolean isGivenUp() {
        return givenUp;
    }

    Address address() {
        return address;
    }

    /** {@code socketTimeout} holds unless the URL has one. */
    Connection connect(Duration socketTimeout) throws SQLException {
        Connection connection = address.connect(address.timeout("connectTimeout", CONNECT_TIMEOUT));
        try {
            if (asPrimary != null) {
                checkPrimary(connection);
            }
            connection.setNetworkTimeout(Runnable::run, (int)
                    address.timeout("socketTimeout", socketTimeout).toMillis());
            keep(connection);
            return connection;
        } catch (SQLException | RuntimeException e) {
            abort(connection);
            throw e;
        }
    }

    private void checkPrimary(Connection connection) throws SQLException {
        Sighting seen = Sighting.ofServer(
                new Session(address.settings().name(), connection, true, 0), Sighting.isMariaDb(connection));
        if (!seen.writable() || !seen.server().equals(id())) {
            throw new SQLTransientConnectionException(address + " does not lead to the primary");
        }
    }

    private synchronized void keep(Connection connection) throws SQLException {
        if (givenUp) {
            throw new SQLTransientConnectionException(address + " has been given up");
        }
        connections.add(connection);
    }

    synchronized void giveUp() {
        givenUp = true;
        connections.forEach(Server::abort);
        connections.clear();
    }

    static void abort(Connection connection) {
        try {
            connection.abort(ABORTS);
        } catch (SQLException e) {
            LOG.debug("A connection was not aborted", e);
        }
    }
}
