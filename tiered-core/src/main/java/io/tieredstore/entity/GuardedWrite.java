package io.tieredstore.entity;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlErrors;
import io.tieredstore.sql.Transaction;
import java.util.function.Consumer;
import org.springframework.dao.DataAccessException;

/** A write inside the caller's transaction. The caller may catch its failure and commit, so it must undo itself. */
final class GuardedWrite {

    private GuardedWrite() {}

    /** {@code several} is false for one statement, which MySQL undoes by itself. */
    static void run(JoinedTransaction joined, Database database, boolean several, Consumer<Transaction> write) {
        boolean first = !joined.hasWritten();
        Transaction transaction = joined.writer(database);
        if (several) {
            transaction.execute(Sql.of("SAVEPOINT tiered_write"));
        }
        try {
            write.accept(transaction);
        } catch (RuntimeException e) {
            if (several) {
                undo(transaction, e);
            }
            if (first && SqlErrors.is(e, SqlErrors.NO_SUCH_TABLE)) {
                joined.forgetWrite();
            }
            throw e;
        }
    }

    private static void undo(Transaction transaction, RuntimeException failure) {
        try {
            transaction.execute(Sql.of("ROLLBACK TO SAVEPOINT tiered_write"));
        } catch (DataAccessException alreadyRolledBack) {
            failure.addSuppressed(alreadyRolledBack);
        }
    }
}
