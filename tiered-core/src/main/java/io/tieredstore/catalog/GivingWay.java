package io.tieredstore.catalog;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.Session;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlErrors;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.QueryTimeoutException;

/**
 * Runs statements that need a table to themselves. While one waits for a metadata lock, every query on that table queues
 * behind it, and MySQL's shortest timeout is a second. So a watcher ends the wait much sooner.
 */
public final class GivingWay {

    private static final Logger LOG = LoggerFactory.getLogger(GivingWay.class);
    private static final long LOOK_EVERY_MILLIS = 50;
    private static final int QUERY_INTERRUPTED = 1317;

    private GivingWay() {}

    /** Throws {@link CannotAcquireLockException} if the table is in use. */
    public static void run(Database database, Session session, String statement) {
        long connection = session.query(Sql.of("SELECT CONNECTION_ID()"), row -> row.getLong(1))
                .get(0);
        var watcher = new Watcher(database, connection);
        watcher.lookLater();
        try {
            session.execute(Sql.of(statement));
        } catch (DataAccessException e) {
            throw SqlErrors.is(e, QUERY_INTERRUPTED) || e instanceof QueryTimeoutException
                    ? new CannotAcquireLockException("A long transaction on database '" + database.name()
                            + "' keeps this from running: " + statement)
                    : e;
        } finally {
            watcher.stop();
        }
    }

    private static final class Watcher {
        private final Database database;
        private final long connection;
        private boolean stopped;
        private boolean waitedBefore;

        Watcher(Database database, long connection) {
            this.database = database;
            this.connection = connection;
        }

        void lookLater() {
            CompletableFuture.delayedExecutor(LOOK_EVERY_MILLIS, TimeUnit.MILLISECONDS)
                    .execute(this::look);
        }

        // Holds up stop(), so that no kill can hit the connection's next statement.
        private synchronized void look() {
            if (stopped) {
                return;
            }
            try {
                Sql waits = Sql.of(
                        "SELECT 1 FROM information_schema.processlist WHERE id = ? AND state LIKE '%metadata lock'",
                        connection);
                boolean waiting =
                        database.control().queryOne(waits, row -> true).isPresent();
                if (waiting && waitedBefore) {
                    database.control().execute(Sql.of("KILL QUERY " + connection));
                }
                waitedBefore = waiting;
                lookLater();
            } catch (DataAccessException e) {
                LOG.debug("The wait is left to MySQL's own timeout", e);
            }
        }

        synchronized void stop() {
            stopped = true;
        }
    }
}
