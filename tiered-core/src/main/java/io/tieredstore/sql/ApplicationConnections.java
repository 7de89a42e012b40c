package io.tieredstore.sql;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.mysql.cj.jdbc.JdbcConnection;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.tieredstore.support.Chore;
import io.tieredstore.support.TieredConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/**
 * Keeps the library's statements off those of the application's connections that do not lead to the primary. Each connection
 * is asked once, and again after a failover.
 */
final class ApplicationConnections {

    private final DataSource dataSource;
    private final Database database;
    private final Cache<Object, String> servers =
            Caffeine.newBuilder().weakKeys().build();

    private ApplicationConnections(DataSource dataSource, Database database) {
        this.dataSource = dataSource;
        this.database = database;
    }

    /** Null if the data source leads to none of the databases. */
    static @Nullable ApplicationConnections find(Databases databases, DataSource dataSource) {
        // Transaction managers keep their connection under the target of such a proxy.
        if (dataSource instanceof TransactionAwareDataSourceProxy proxy) {
            return find(databases, requireNonNull(proxy.getTargetDataSource()));
        }
        try (Connection connection = dataSource.getConnection()) {
            String product = connection.getMetaData().getDatabaseProductName();
            if (!product.equals("MySQL") && !product.equals("MariaDB")) {
                return null;
            }
            var session = new Session("application", connection, false, 0);
            Database.Location location = Database.Location.of(session);
            Database database = databases
                    .at(location)
                    .or(() -> copiedBy(session, location, databases))
                    .orElse(null);
            if (database == null) {
                return null;
            }
            checkCharacterSet(session);
            return new ApplicationConnections(dataSource, database);
        } catch (SQLException e) {
            throw new TieredConfigurationException(
                    "The application's DataSource gives no connection: " + Chore.describe(e),
                    "Check spring.datasource.",
                    e);
        }
    }

    // A former primary, or one to be. Taken for a stranger, its transactions would never be shared, even once it is the
    // primary.
    private static Optional<Database> copiedBy(Session session, Database.Location location, Databases databases) {
        return databases.all().stream()
                .filter(database -> database.location().schema().equals(location.schema()))
                .filter(database -> {
                    Optional<String> marked = markOf(database.work(), database);
                    return marked.isPresent() && marked.equals(markOf(session, database));
                })
                .findFirst();
    }

    private static Optional<String> markOf(SqlRunner runner, Database database) {
        try {
            return Optional.ofNullable(Sighting.of(runner, database.isMariaDb()).mark())
                    .map(Sighting.Mark::database);
        } catch (BadSqlGrammarException otherProductOrNoGrant) {
            return Optional.empty();
        }
    }

    // Writes in a transaction use this connection, whose driver would send what it cannot encode as "?".
    private static void checkCharacterSet(Session session) {
        String charset = session.query(Sql.of("SELECT @@character_set_client"), row -> row.getString(1))
                .get(0);
        if (!charset.equals("utf8mb4")) {
            throw new TieredConfigurationException(
                    "The application's DataSource sends text as " + charset + ", which loses characters.",
                    "Remove characterEncoding, connectionCollation and SET NAMES from spring.datasource, so that it uses utf8mb4.");
        }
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
