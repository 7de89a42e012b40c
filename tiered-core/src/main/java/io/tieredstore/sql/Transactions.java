package io.tieredstore.sql;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the Spring transaction that a call runs in, and the connection that belongs to it. */
public final class Transactions {

    private final @Nullable ApplicationConnections application;
    private volatile WriteCheck writeCheck = (transaction, entity, keys) -> {};

    /** {@code applicationDataSource} is shared with the application's transactions if it leads to one of the databases. */
    public Transactions(Databases databases, @Nullable DataSource applicationDataSource) {
        this.application =
                applicationDataSource == null ? null : ApplicationConnections.find(databases, applicationDataSource);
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
