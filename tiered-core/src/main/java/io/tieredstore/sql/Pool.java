package io.tieredstore.sql;

import io.tieredstore.support.Chore;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.TransientDataAccessResourceException;

/** Connections of the library's own: autocommit, READ COMMITTED, several statements to a round trip. */
public final class Pool implements SqlRunner, AutoCloseable {

    /** How many connections are in use and idle, how many there may be, and how many calls wait for one. */
    public record Usage(int active, int idle, int max, int waiting) {}

    private static final Logger LOG = LoggerFactory.getLogger(Pool.class);
    private static final int MAX_WAITING = 4096;

    private final String database;
    private final int size;
    private final Supplier<Server> server;
    private final Function<Server, ServerPool> opener;
    private final AtomicInteger waiting = new AtomicInteger();
    private volatile StatementObserver observer = StatementObserver.NONE;

    private volatile @Nullable ServerPool current;
    private boolean closed;

    /** {@code server} is asked at each call, and throws if there is none. */
    Pool(
            String database,
            Supplier<Server> server,
            String purpose,
            int size,
            Duration socketTimeout,
            int lockWaitSeconds) {
        this.database = database;
        this.size = size;
        this.server = server;
        this.opener =
                to -> ServerPool.open(to, "tiered-" + database + "-" + purpose, size, socketTimeout, lockWaitSeconds);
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
        Connection connection = borrow(toServer());
        try {
            return work.apply(new Session(database, connection, true, 0, observer));
        } finally {
            giveBack(connection);
        }
    }

    /** Takes a connection for a transaction, which starts with its first statement, after the {@code setUp}. */
    public OwnTransaction begin(Sql... setUp) {
        ServerPool pool = toServer();
        Connection connection = borrow(pool);
        return new OwnTransaction(new Session(database, connection, true, 0, observer), List.of(setUp), clean -> {
            if (!clean) {
                // The pool does not know of the transaction, and would hand it to the next caller.
                pool.connections().evictConnection(connection);
            }
            giveBack(connection);
        });
    }

    /** A transaction that reads from one snapshot, and whose locks cover gaps. */
    public OwnTransaction beginRepeatableRead() {
        return begin(Sql.of("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"));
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
        ServerPool pool = current;
        var started = pool == null ? null : pool.connections().getHikariPoolMXBean();
        return started == null
                ? new Usage(0, 0, size, 0)
                : new Usage(
                        started.getActiveConnections(),
                        started.getIdleConnections(),
                        size,
                        started.getThreadsAwaitingConnection());
    }

    private ServerPool toServer() {
        Server wanted = server.get();
        ServerPool pool = current;
        return pool != null && pool.server().equals(wanted) ? pool : moveTo(wanted);
    }

    // On first use, so that a pool that is never needed costs no thread.
    private synchronized ServerPool moveTo(Server wanted) {
        if (closed) {
            throw new DataAccessResourceFailureException("The connections to database '" + database + "' are closed.");
        }
        ServerPool old = current;
        // A caller that was slow to get here must not undo a later move.
        if (old != null && (old.server().equals(wanted) || wanted.isGivenUp())) {
            return old;
        }
        ServerPool pool = opener.apply(wanted);
        current = pool;
        if (old != null) {
            Chore.threads("closing").newThread(old.connections()::close).start();
        }
        return pool;
    }

    private Connection borrow(ServerPool pool) {
        try {
            if (waiting.incrementAndGet() > MAX_WAITING) {
                throw new TransientDataAccessResourceException(
                        MAX_WAITING + " calls already wait for database '" + database + "'. Try again later.");
            }
            return pool.borrow();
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
    public synchronized void close() {
        closed = true;
        ServerPool pool = current;
        if (pool != null) {
            pool.connections().close();
        }
    }
}
