package io.tieredstore.sql;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.mysql.cj.jdbc.JdbcConnection;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Keeps the library's statements off those of the application's connections that do not lead to the primary. Each connection
 * is asked once, and again after a failover.
 */
final class ApplicationConnections {

    private final DataSource dataSource;
    private final Database database;
    private final Cache<Object, String> servers =
            Caffeine.newBuilder().weakKeys().build();

    ApplicationConnections(DataSource dataSource, Database database) {
        this.dataSource = dataSource;
        this.database = database;
    }

    DataSource dataSource() {
        return dataSource;
    }

    Database database() {
        return database;
    }

    void checkPrimary(Connection connection) throws SQLException {
        String primary = database.primary().id();
        Object physical = physical(connection);
        if (primary.equals(servers.getIfPresent(physical))) {
            return;
        }
        if (!Sighting.ofServer(new Session(database.name(), connection, false, 0), database.isMariaDb())
                .server()
                .equals(primary)) {
            renewPool();
            throw new TransientDataAccessResourceException(
                    "The transaction's connection leads to a server that is not the"
                            + " primary of database '" + database.name()
                            + "'. Run the transaction again. If this lasts, give"
                            + " spring.datasource.url an address that follows the primary.");
        }
        servers.put(physical, primary);
    }

    // With several hosts in its URL, the driver changes servers under one connection.
    private static Object physical(Connection connection) throws SQLException {
        return connection.isWrapperFor(JdbcConnection.class)
                ? connection.unwrap(JdbcConnection.class).getActiveMySQLConnection()
                : connection.unwrap(Connection.class);
    }

    // A former primary that stays up keeps its connections, and the pool would lend them for half an hour more.
    private void renewPool() throws SQLException {
        HikariPoolMXBean pool = dataSource.isWrapperFor(HikariDataSource.class)
                ? dataSource.unwrap(HikariDataSource.class).getHikariPoolMXBean()
                : null;
        if (pool != null) {
            pool.softEvictConnections();
        }
    }
}
