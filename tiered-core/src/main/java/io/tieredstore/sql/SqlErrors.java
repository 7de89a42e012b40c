package io.tieredstore.sql;

import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import io.tieredstore.support.Chore;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.InvalidDataAccessResourceUsageException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.jdbc.support.SQLExceptionTranslator;

/** Turns JDBC's exceptions into Spring's. */
public final class SqlErrors {

    public static final int NO_SUCH_COLUMN = 1054;
    public static final int NO_SUCH_TABLE = 1146;
    private static final int LOCK_WAIT_TIMEOUT = 1205;
    static final int DEADLOCK = 1213;
    private static final int SERVER_READ_ONLY = 1290;
    private static final int READ_ONLY_MODE = 1836;
    private static final int TABLE_NEWER_THAN_SNAPSHOT = 1412;
    private static final int LOCK_NOWAIT = 3572;
    private static final int CHECK_VIOLATED = 3819;

    private static final int NO_DEFAULT = 1364;
    private static final int INCORRECT_VALUE = 1366;
    private static final int TRUNCATED = 1265;
    private static final Set<Integer> MIXED_COLLATIONS = Set.of(1267, 1270, 1271, 3854, 3988);
    private static final int DEADLOCK_ATTEMPTS = 4;
    private static final SQLExceptionTranslator STANDARD = new SQLExceptionSubclassTranslator();

    private SqlErrors() {}

    static DataAccessException translate(String database, SQLException e) {
        return translate(database, e, "A statement");
    }

    static DataAccessException translate(String database, SQLException e, String task) {
        String where = "Database '" + database + "'";
        if (e instanceof PacketTooBigException) {
            return new DataIntegrityViolationException(
                    where + " takes no row this large. Make it smaller, or raise max_allowed_packet.", e);
        }
        if (e instanceof SQLTransientConnectionException) {
            return new TransientDataAccessResourceException(where + " gave no connection: " + Chore.describe(e), e);
        }
        if (isConnectionFailure(e)) {
            return new TransientDataAccessResourceException(
                    where + " lost its connection. A write that was under way may have been stored.", e);
        }
        return switch (e.getErrorCode()) {
            case SERVER_READ_ONLY, READ_ONLY_MODE ->
                new TransientDataAccessResourceException(
                        where + ": " + e.getMessage() + ". Try again when it has a primary.", e);
            case LOCK_WAIT_TIMEOUT, LOCK_NOWAIT, DEADLOCK ->
                new CannotAcquireLockException(where + ": " + e.getMessage(), e);
            case NO_SUCH_TABLE ->
                new InvalidDataAccessResourceUsageException(
                        where + ": " + e.getMessage()
                                + ". Restore it from a backup or, if its period is meant to go, start a DropPeriod job for that.",
                        e);
            case CHECK_VIOLATED, NO_DEFAULT, INCORRECT_VALUE, TRUNCATED ->
                new DataIntegrityViolationException(where + ": " + task + "; " + e.getMessage(), e);
            case TABLE_NEWER_THAN_SNAPSHOT ->
                new TransientDataAccessResourceException(
                        where
                                + " made or changed this table after the transaction's first read. Run the transaction again.",
                        e);
            default ->
                Objects.requireNonNullElseGet(
                        STANDARD.translate(where + ": " + task, null, e),
                        () -> new UncategorizedSQLException(where, null, e));
        };
    }

    public static boolean is(Throwable failure, int code) {
        return failure.getCause() instanceof SQLException cause && cause.getErrorCode() == code;
    }

    /** Whether a column was compared with a text that its character set cannot hold. */
    public static boolean isForeignText(Throwable failure) {
        return MIXED_COLLATIONS.stream().anyMatch(code -> is(failure, code));
    }

    /** Repeats a whole transaction that MySQL has rolled back to break a deadlock. */
    public static <R> R retryingDeadlocks(Supplier<R> transaction) {
        for (int attempt = 1; ; attempt++) {
            try {
                return transaction.get();
            } catch (CannotAcquireLockException e) {
                if (attempt == DEADLOCK_ATTEMPTS || !is(e, DEADLOCK)) {
                    throw e;
                }
            }
        }
    }

    /** Whether a statement is known to have failed, unlike one whose connection broke. */
    static boolean wasRefused(DataAccessException failure) {
        return failure instanceof DataIntegrityViolationException
                || (failure.getCause() instanceof SQLException cause
                        && cause.getErrorCode() > 0
                        && !isConnectionFailure(cause));
    }

    private static boolean isConnectionFailure(SQLException e) {
        return String.valueOf(e.getSQLState()).startsWith("08");
    }
}
