package io.tieredstore.sql;

import io.tieredstore.support.Chore;
import io.tieredstore.support.TieredConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.BadSqlGrammarException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the Spring transaction that a call runs in, and the connection that belongs to it. */
public final class Transactions {

    private final @Nullable ApplicationConnections application;
    private volatile WriteCheck writeCheck = (transaction, entity, keys) -> {};

    /** {@code applicationDataSource} is shared with the application's transactions if it leads to one of the databases. */
    public Transactions(Databases databases, @Nullable DataSource applicationDataSource) {
        this.application = applicationDataSource == null ? null : find(databases, applicationDataSource);
    }

    private static @Nullable ApplicationConnections find(Databases databases, DataSource dataSource) {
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

    /** The read-write transaction of this thread, or null. */
    public @Nullable JoinedTransaction forReading() {
        return isActive() && !TransactionSynchronizationManager.isCurrentTransactionReadOnly() ? join() : null;
    }

    /** The transaction of this thread, or null. Refuses a read-only one. */
    public @Nullable JoinedTransaction forWriting() {
        if (!isActive()) {
            return null;
        }
        if (TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            throw new InvalidDataAccessApiUsageException(
                    "A read-only transaction cannot write. Remove readOnly = true from its @Transactional.");
        }
        return join();
    }

    /** Joins a transaction as it begins, so as to know when it has committed even if it used no repository until then. */
    public void noteBegin() {
        if (isActive()) {
            join();
        }
    }

    public WriteCheck writeCheck() {
        return writeCheck;
    }

    public void checkWritesWith(WriteCheck check) {
        writeCheck = check;
    }

    private static boolean isActive() {
        return TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.isSynchronizationActive();
    }

    private @Nullable JoinedTransaction join() {
        var joined = (JoinedTransaction) TransactionSynchronizationManager.getResource(this);
        if (joined == null) {
            joined = new JoinedTransaction(this);
            TransactionSynchronizationManager.bindResource(this, joined);
            TransactionSynchronizationManager.registerSynchronization(joined);
        }
        // Callbacks after the commit still see the transaction, but what they do is no part of it.
        return joined.hasEnded() ? null : joined;
    }

    /** The transaction manager's own connection, if it is to this database. */
    @Nullable
    Session applicationSession(Database database) {
        if (application == null
                || !database.equals(application.database())
                || !(TransactionSynchronizationManager.getResource(application.dataSource())
                        instanceof ConnectionHolder holder)) {
            return null;
        }
        try {
            Connection connection = holder.getConnection();
            int timeout = holder.hasTimeout() ? holder.getTimeToLiveInSeconds() : 0;
            if (connection.getAutoCommit()) {
                return null;
            }
            application.checkPrimary(connection);
            return new Session(
                    database.name(), connection, false, timeout, database.work().observer());
        } catch (SQLException e) {
            throw SqlErrors.translate(database.name(), e);
        }
    }
}
