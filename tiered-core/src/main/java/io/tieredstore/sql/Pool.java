package io.tieredstore.sql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.TransientDataAccessResourceException;

/** Connections of the library's own: autocommit, READ COMMITTED, several statements to a round trip. */
public final class Pool implements SqlRunner, AutoCloseable {

    /** How many connections are in use and idle, how many there may be, and how many calls wait for one. */
    public record Usage(int active, int idle, int max, int waiting) {}

    private static final Logger LOG = LoggerFactory.getLogger(Pool.class);
    private static final int MAX_WAITING = 4096;

    private final String database;
    private final HikariDataSource connections;
    private final AtomicInteger waiting = new AtomicInteger();
    private volatile StatementObserver observer = StatementObserver.NONE;

    Pool(DatabaseSettings settings, String purpose, int size, Duration socketTimeout, int lockWaitSeconds) {
        this.database = settings.name();
        var config = new HikariConfig();
        config.setPoolName("tiered-" + settings.name() + "-" + purpose);
        config.setDriverClassName(com.mysql.cj.jdbc.Driver.class.getName());
        config.setJdbcUrl(settings.url());
        config.setDataSourceProperties(driverProperties(settings, socketTimeout));
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        config.setConnectionTimeout(5000);
        config.setValidationTimeout(1000);
        config.setInitializationFailTimeout(-1);
        config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        config.setConnectionInitSql("SET SESSION autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',"
                + " lock_wait_timeout = " + lockWaitSeconds + ", innodb_lock_wait_timeout = " + lockWaitSeconds);
        // Made this way it starts on first use, so a pool that is never needed costs no thread.
        this.connections = new HikariDataSource();
        config.copyStateTo(connections);
    }

    static Properties driverProperties(DatabaseSettings settings, Duration socketTimeout) {
        var properties = new Properties();
        if (settings.username() != null) {
            properties.put("user", settings.username());
        }
        if (settings.password() != null) {
            properties.put("password", settings.password());
        }
        properties.put("allowMultiQueries", "true");
        properties.put("characterEncoding", "UTF-8");
        properties.put("useAffectedRows", "false");
        properties.put("useLocalSessionState", "true");
        // The server allows 16,382 prepared statements in all, which thousands of tables exceed.
        properties.put("useServerPrepStmts", "false");
        properties.put("useCursorFetch", "false");
        // No statement has JDBC escapes, so the driver need not look for them.
        properties.put("processEscapeCodesForPrepStmts", "false");
        properties.put("enableEscapeProcessing", "false");
        Map.of("connectTimeout", 3000L, "socketTimeout", socketTimeout.toMillis())
                .forEach((name, millis) -> {
                    if (!settings.url().contains(name + "=")) {
                        properties.put(name, millis.toString());
                    }
                });
        return properties;
    }

    @Override
    public <R> List<R> query(Sql sql, RowReader<R> reader) {
        return withSession(session -> session.query(sql, reader));
    }

    @Override
    public List<Integer> execute(List<Sql> statements) {
        return withSession(session -> session.execute(statements));
    }

    @Override
    public <R> R withConnection(Function<Connection, R> work) {
        return withSession(session -> session.withConnection(work));
    }

    public <R> R withSession(Function<Session, R> work) {
        Connection connection = borrow();
        try {
            return work.apply(new Session(database, connection, true, 0, observer));
        } finally {
            giveBack(connection);
        }
    }

    /** Takes a connection for a transaction, which starts with its first statement, after the {@code setUp}. */
    public OwnTransaction begin(Sql... setUp) {
        Connection connection = borrow();
        return new OwnTransaction(new Session(database, connection, true, 0, observer), List.of(setUp), clean -> {
            if (!clean) {
                // The pool does not know of the transaction, and would hand it to the next caller.
                connections.evictConnection(connection);
            }
            giveBack(connection);
        });
    }

    /** Runs the work all or nothing, and again if MySQL ends it to break a deadlock. */
    public <R> R atomically(Function<OwnTransaction, R> work) {
        return SqlErrors.retryingDeadlocks(() -> {
            try (OwnTransaction transaction = begin()) {
                R result = work.apply(transaction);
                transaction.commitWith(List.of());
                return result;
            }
        });
    }

    public void observeWith(StatementObserver statements) {
        observer = statements;
    }

    StatementObserver observer() {
        return observer;
    }

    public Usage usage() {
        var started = connections.getHikariPoolMXBean();
        int max = connections.getMaximumPoolSize();
        return started == null
                ? new Usage(0, 0, max, 0)
                : new Usage(
                        started.getActiveConnections(),
                        started.getIdleConnections(),
                        max,
                        started.getThreadsAwaitingConnection());
    }

    private Connection borrow() {
        try {
            if (waiting.incrementAndGet() > MAX_WAITING) {
                throw new TransientDataAccessResourceException(
                        MAX_WAITING + " calls already wait for database '" + database + "'. Try again later.");
            }
            return connections.getConnection();
        } catch (SQLException e) {
            throw SqlErrors.translate(database, e);
        } finally {
            waiting.decrementAndGet();
        }
    }

    // What was done on the connection stands, whatever closing it says.
    private void giveBack(Connection connection) {
        try {
            connection.close();
        } catch (SQLException e) {
            LOG.debug("A connection to {} did not close", database, e);
        }
    }

    @Override
    public void close() {
        connections.close();
    }
}
