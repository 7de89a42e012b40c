package io.tieredstore.sql;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.Ordered;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The library's part in one Spring transaction.
 *
 * <p>On the transaction manager's database it uses the manager's connection. On any other it opens a transaction of its
 * own and commits that right after the manager's, because a flush or a constraint can still fail the manager's commit.
 */
public final class JoinedTransaction implements TransactionSynchronization {

    private static final Logger LOG = LoggerFactory.getLogger(JoinedTransaction.class);

    private final Transactions transactions;
    private final List<Runnable> afterCommit = new ArrayList<>();
    private final List<Runnable> afterEnd = new ArrayList<>();
    private final IdentityHashMap<Object, Savepoint> savepoints = new IdentityHashMap<>();
    private final List<Runnable> undos = new ArrayList<>();
    private final Map<Object, Object> attachments = new HashMap<>();
    private final FollowingWrites following = new FollowingWrites();
    private final long beganAt = System.nanoTime();
    private boolean followingStored;
    private @Nullable Database written;
    private @Nullable OwnTransaction own;
    private boolean ended;
    private @Nullable RuntimeException callbackFailure;

    private record Savepoint(@Nullable String name, int callbacks, int following, int undos) {}

    JoinedTransaction(Transactions transactions) {
        this.transactions = transactions;
    }

    /**
     * Where this transaction sees its own writes to the database.
     *
     * @param switchedAt when the tables to be read last took over from others. A snapshot from before that shows them half
     *     copied.
     */
    public SqlRunner reader(Database database, long switchedAt) {
        if (own != null && database.equals(written)) {
            return own;
        }
        Session shared = transactions.applicationSession(database);
        if (shared != null && beganAt - switchedAt > 0) {
            return shared;
        }
        if (shared != null && database.equals(written)) {
            throw new TransientDataAccessResourceException(
                    "A table has moved since this transaction began. Run the transaction again.");
        }
        return database.work();
    }

    /** As {@link #reader}, and also sees the statements that are to follow the commit. */
    public SqlRunner readerOfFollowing(Database database, long switchedAt) {
        return Objects.requireNonNullElseGet(following.reader(database), () -> reader(database, switchedAt));
    }

    /** After the commit: whether the statements that were to follow it are stored. */
    public boolean followingStored() {
        return followingStored;
    }

    public boolean hasWritten() {
        return written != null;
    }

    /** Call if the only write so far has failed, so that the next may be to another database. */
    public void forgetWrite() {
        if (own != null) {
            own.close();
        }
        own = null;
        written = null;
    }

    /** Runs statements on another database once this transaction has committed. Their failure does not fail it. */
    public void follow(Database database, List<Sql> statements) {
        following.add(database, statements);
    }

    /** Refuses writes that, with the earlier ones, would span databases. */
    public void checkOneDatabase(Collection<Database> targets) {
        var names = new TreeSet<String>();
        targets.forEach(database -> names.add(database.name()));
        if (written != null) {
            names.add(written.name());
        }
        if (names.size() > 1) {
            throw new InvalidDataAccessApiUsageException("A transaction would write to databases " + names
                    + ", and can be atomic on only one. This write was not made. Write outside a transaction, or keep"
                    + " these entities on one database with tiered.entities.<name>.databases.");
        }
    }

    public Transaction writer(Database database) {
        checkOneDatabase(List.of(database));
        written = database;
        Session shared = own == null ? transactions.applicationSession(database) : null;
        if (shared != null) {
            return new Part(shared);
        }
        if (own == null) {
            own = database.transactions().begin();
        }
        return new Part(own);
    }

    /** Runs only if the transaction commits. */
    public void afterCommit(Runnable callback) {
        afterCommit.add(callback);
    }

    /** What {@code owner} keeps for this transaction, which is made on first use. */
    public <A> A attachment(Object owner, Class<A> type, Supplier<A> make) {
        if (!attachments.containsKey(owner)) {
            attachments.put(owner, make.get());
            onSavepointRollback(() -> attachments.remove(owner));
        }
        return requireNonNull(type.cast(attachments.get(owner)));
    }

    /** Runs if the transaction goes back to a savepoint from before now. */
    public void onSavepointRollback(Runnable undo) {
        undos.add(undo);
    }

    /** Runs however the transaction ends. */
    public void afterEnd(Runnable callback) {
        afterEnd.add(callback);
    }

    boolean hasEnded() {
        return ended;
    }

    // First, so that the application's own callbacks read what was committed.
    @Override
    public int getOrder() {
        return Ordered.HIGHEST_PRECEDENCE;
    }

    @Override
    public void suspend() {
        TransactionSynchronizationManager.unbindResource(transactions);
    }

    @Override
    public void resume() {
        TransactionSynchronizationManager.bindResource(transactions, this);
    }

    @Override
    public void savepoint(Object savepoint) {
        String name = null;
        if (own != null) {
            name = "tiered_" + savepoints.size();
            own.execute(Sql.of("SAVEPOINT " + name));
        }
        savepoints.put(savepoint, new Savepoint(name, afterCommit.size(), following.size(), undos.size()));
    }

    @Override
    public void savepointRollback(Object savepoint) {
        // An unknown savepoint is older than everything done here.
        Savepoint point = savepoints.getOrDefault(savepoint, new Savepoint(null, 0, 0, 0));
        while (undos.size() > point.undos()) {
            undos.remove(undos.size() - 1).run();
        }
        following.rollbackTo(point.following());
        afterCommit.subList(point.callbacks(), afterCommit.size()).clear();
        if (own != null && point.name() != null) {
            own.execute(Sql.of("ROLLBACK TO SAVEPOINT " + point.name()));
        } else if (own != null) {
            own.rollback();
        }
    }

    // MySQL has committed by then, so a callback's failure is reported last, after the application's own callbacks.
    @Override
    public void beforeCompletion() {
        if (!afterCommit.isEmpty()) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    if (callbackFailure != null) {
                        throw callbackFailure;
                    }
                }
            });
        }
    }

    @Override
    public void afterCommit() {
        end(true);
    }

    @Override
    public void afterCompletion(int status) {
        TransactionSynchronizationManager.unbindResourceIfPossible(transactions);
        try {
            if (!ended && status == STATUS_COMMITTED && written != null && own == null) {
                // Joined from another afterCommit callback, under a manager that did not say when it began. It will not
                // commit again.
                requireNonNull(transactions.applicationSession(written)).execute(Sql.of("COMMIT"));
            }
        } finally {
            end(status == STATUS_COMMITTED);
        }
    }

    private void end(boolean commit) {
        if (ended) {
            return;
        }
        ended = true;
        try {
            try (OwnTransaction transaction = own) {
                if (commit && transaction != null) {
                    transaction.commitWith(List.of());
                }
            }
            if (commit) {
                followingStored = following.commit();
                runAfterCommit();
            }
        } finally {
            following.rollbackTo(0);
            afterEnd.forEach(Runnable::run);
        }
    }

    // The commit stands, so one callback's failure must not cost the others their turn.
    private void runAfterCommit() {
        for (Runnable callback : afterCommit) {
            try {
                callback.run();
            } catch (RuntimeException e) {
                LOG.error("A transaction has committed, and what was to follow it has failed: {}", e.getMessage());
                if (callbackFailure == null) {
                    callbackFailure = e;
                } else {
                    callbackFailure.addSuppressed(e);
                }
            }
        }
    }

    /** One call's statements inside the larger transaction. */
    private record Part(SqlRunner runner) implements Transaction {

        @Override
        public <R> List<R> query(Sql sql, RowReader<R> reader) {
            return runner.query(sql, reader);
        }

        @Override
        public List<Integer> execute(List<Sql> statements) {
            return runner.execute(statements);
        }

        @Override
        public <R> R withConnection(Function<Connection, R> work) {
            return runner.withConnection(work);
        }

        @Override
        public List<Integer> commitWith(List<Sql> statements) {
            return runner.execute(statements);
        }
    }
}
