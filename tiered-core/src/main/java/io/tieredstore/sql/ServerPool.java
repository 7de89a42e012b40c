package io.tieredstore.sql;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import org.springframework.jdbc.datasource.AbstractDataSource;

/** One {@link Pool}'s connections to one {@link Server}. */
record ServerPool(Server server, HikariDataSource connections) {

    private static final long PATIENCE_NANOS = Duration.ofSeconds(5).toNanos();

    static ServerPool open(Server server, String name, int size, Duration socketTimeout, int lockWaitSeconds) {
        var config = new HikariConfig();
        config.setPoolName(name);
        config.setDataSource(new Source(server, socketTimeout));
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        // Nothing wakes a caller that waits for a connection, so it waits in steps.
        config.setConnectionTimeout(500);
        config.setValidationTimeout(1000);
        config.setInitializationFailTimeout(-1);
        config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        config.setConnectionInitSql("SET SESSION autocommit = 1, sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION',"
                + " lock_wait_timeout = " + lockWaitSeconds + ", innodb_lock_wait_timeout = " + lockWaitSeconds);
        return new ServerPool(server, new HikariDataSource(config));
    }

    Connection borrow() throws SQLException {
        long start = System.nanoTime();
        while (true) {
            try {
                return connections.getConnection();
            } catch (SQLException e) {
                if (server.isGivenUp()) {
                    throw new SQLTransientConnectionException("Its server has been lost", e);
                }
                if (!(e instanceof SQLTransientConnectionException)) {
                    throw e;
                }
                if (System.nanoTime() - start > PATIENCE_NANOS) {
                    throw new SQLTransientConnectionException(
                            connections.getPoolName() + " had none to spare for 5 s", e.getCause());
                }
            }
        }
    }

    private static final class Source extends AbstractDataSource {
        private final Server server;
        private final Duration socketTimeout;

        Source(Server server, Duration socketTimeout) {
            this.server = server;
            this.socketTimeout = socketTimeout;
        }

        @Override
        public Connection getConnection() throws SQLException {
            return server.connect(socketTimeout);
        }

        @Override
        public Connection getConnection(String username, String password) throws SQLException {
            return getConnection();
        }

        // The server has timeouts of its own.
        @Override
        public void setLoginTimeout(int seconds) {}

        // Also how long a pool that closes waits for a connection that is being made.
        @Override
        public int getLoginTimeout() {
            return 1;
        }
    }
}
