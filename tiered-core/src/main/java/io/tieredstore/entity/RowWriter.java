package io.tieredstore.entity;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Gate;
import io.tieredstore.index.Index;
import io.tieredstore.model.Keys;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.FollowingWrites;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.OwnTransaction;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.SqlErrors;
import io.tieredstore.sql.Table;
import io.tieredstore.sql.Transactions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.util.function.SingletonSupplier;

/** Writes rows to their databases, each database all or nothing, and keeps their keys dirty meanwhile. */
final class RowWriter {

    private final ShardedEntity<?> entity;
    private final FamilyRows rows;
    private final List<Index> indexes;
    private final Transactions transactions;
    private final Databases databases;
    private final Gate gate;
    private final Function<List<Object>, Runnable> beginWrite;
    private final Map<Database, WriteGroups> groups = new HashMap<>();

    /** {@code beginWrite} marks keys, and returns what to run when their write has ended. */
    RowWriter(
            ShardedEntity<?> entity,
            FamilyRows rows,
            List<Index> indexes,
            Infrastructure infrastructure,
            Function<List<Object>, Runnable> beginWrite) {
        this.entity = entity;
        this.rows = rows;
        this.indexes = indexes;
        this.transactions = infrastructure.transactions();
        this.databases = infrastructure.catalog().databases();
        this.gate = infrastructure.catalog().gate(entity.name());
        this.beginWrite = beginWrite;
        // A claim may have to wait for a rival, and a group must not.
        if (indexes.stream().noneMatch(index -> index.model().unique())) {
            for (Database database : databases.all()) {
                groups.put(
                        database,
                        new WriteGroups(
                                database, databases.executor(), (pool, group) -> writeGroup(database, pool, group)));
            }
        }
    }

    private void writeGroup(Database database, Pool pool, List<RowWrite> group) {
        Map<Database, Map<Table, List<RowWrite>>> routed = route(group);
        if (routed.size() > 1) {
            throw new DataIntegrityViolationException("A table has moved, so the group's members write alone");
        }
        routed.forEach((now, share) -> writeAlone(
                now, share, now.equals(database) ? pool : now.work(), group.get(0).kind != RowWrite.Kind.INSERT));
    }

    /** Marks each write that took effect as done, also when it throws. */
    void write(List<RowWrite> writes) {
        gate.admitWrite();
        rows.tables().following(() -> {
            attempt(
                    writes.size() == 1
                            ? writes
                            : writes.stream().filter(write -> !write.done).toList());
            return true;
        });
    }

    private void attempt(List<RowWrite> writes) {
        JoinedTransaction joined = transactions.forWriting();
        RowWrite only = writes.size() == 1 && !groups.isEmpty() ? writes.get(0) : null;
        prepareIndexes(writes);
        if (joined != null) {
            Map<Database, Map<Table, List<RowWrite>>> routed = routeOrRefuse(writes);
            joined.checkOneDatabase(routed.keySet());
            if (!routed.isEmpty()) {
                transactions
                        .writeCheck()
                        .before(joined, entity.name(), writes.stream().map(write -> write.key));
            }
            routed.forEach((database, share) -> writeJoined(joined, database, share));
        } else if (only != null && only.kind == RowWrite.Kind.INSERT) {
            groupsOf(rows.tables().tableFor(only.key, only.key)).insert(only);
        } else if (only != null && only.kind != RowWrite.Kind.DELETE) {
            update(only);
        } else {
            writeShares(writes);
        }
    }

    private WriteGroups groupsOf(Table table) {
        return requireNonNull(groups.get(table.database()));
    }

    private void update(RowWrite write) {
        Runnable alone = () -> writeShares(List.of(write));
        Table table = rows.tables().knownTableOf(write.key);
        write.skipped = false;
        write.stale = false;
        if (table == null) {
            alone.run();
        } else {
            groupsOf(table).update(write, alone);
        }
        if (write.stale) {
            throw ContentStatements.stale(entity, write);
        }
    }

    private void writeShares(List<RowWrite> writes) {
        databases.inParallel(routeOrRefuse(writes).entrySet(), share -> {
            writeAlone(share.getKey(), share.getValue(), share.getKey().work(), false)
                    .run();
            return true;
        });
    }

    private void prepareIndexes(List<RowWrite> writes) {
        if (indexes.isEmpty()) {
            return;
        }
        for (RowWrite write : writes) {
            // An update in a period without tables can only be stale, and must not make any.
            if (write.kind != RowWrite.Kind.DELETE
                    && (write.kind != RowWrite.Kind.UPDATE
                            || !rows.tables().locate(List.of(write.key)).isEmpty())) {
                indexes.forEach(index -> index.prepareFor(write.row));
            }
        }
    }

    private void writeJoined(JoinedTransaction joined, Database database, Map<Table, List<RowWrite>> share) {
        var write = new DatabaseWrite(entity, rows, indexes, database, share);

        var committed = new AtomicBoolean();
        joined.afterEnd(beginWrite.apply(keys(share)));
        joined.afterEnd(() -> write.end(committed.get()));
        GuardedWrite.run(
                joined,
                database,
                !indexes.isEmpty() || keys(share).size() > 1,
                transaction -> write.run(transaction, true));
        write.following().forEach(joined::follow);
        joined.afterCommit(() -> {
            committed.set(true);
            if (!joined.followingStored()) {
                write.mendIndexes();
            }
        });
        markDone(share);
    }

    /** Commits the content, and returns what is left to do. A group must not wait for that, so each of its callers does. */
    private Runnable writeAlone(Database database, Map<Table, List<RowWrite>> share, Pool pool, boolean updateGroup) {
        try {
            DatabaseWrite write = SqlErrors.retryingDeadlocks(() ->
                    commit(new DatabaseWrite(entity, rows, indexes, database, share), database, pool, updateGroup));
            Supplier<Boolean> finished = SingletonSupplier.of(() -> finish(write));
            Runnable finish = () -> {
                var unused = finished.get();
            };
            share.values().forEach(inTable -> inTable.forEach(member -> member.finish = finish));
            markDone(share);
            return finish;
        } finally {
            // Only now, since no caller knows of the commit yet: a hot key would otherwise be read from MySQL all the
            // while.
            beginWrite.apply(keys(share)).run();
        }
    }

    private static DatabaseWrite commit(DatabaseWrite write, Database database, Pool pool, boolean updateGroup) {
        try {
            if (!updateGroup && write.isBlind()) {
                write.prepare();
            }
            // A write that may need the work pool while it is open must not hold a connection of that.
            boolean anyPool = write.isBlind() || !pool.equals(database.work());
            try (OwnTransaction transaction = (anyPool ? pool : database.transactions()).begin()) {
                if (updateGroup) {
                    write.admit(transaction);
                }
                write.run(transaction, false);
            }
            return write;
        } catch (RuntimeException | Error e) {
            write.end(false);
            throw e;
        }
    }

    private static boolean finish(DatabaseWrite write) {
        try {
            if (FollowingWrites.run(write.following())) {
                write.indexesStored();
            } else {
                write.mendIndexes();
            }
            return true;
        } finally {
            write.end(true);
        }
    }

    private Map<Database, Map<Table, List<RowWrite>>> route(List<RowWrite> writes) {
        FamilyTables tables = rows.tables();
        for (RowWrite write : writes) {
            if (write.kind == RowWrite.Kind.INSERT || write.kind == RowWrite.Kind.UPSERT) {
                tables.tableFor(write.key, write.key);
            }
        }
        var routed = tables.locate(writes, write -> write.key, write -> tables.periodOf(write.key));
        // Every writer locks rows in the same order, so batches do not deadlock.
        routed.values()
                .forEach(share ->
                        share.values().forEach(inTable -> inTable.sort((a, b) -> Keys.compare(a.key, b.key))));
        return routed;
    }

    /** A write with a version whose period has no tables is stale. */
    private Map<Database, Map<Table, List<RowWrite>>> routeOrRefuse(List<RowWrite> writes) {
        var routed = route(writes);
        var located = new HashSet<RowWrite>();
        routed.values()
                .forEach(share -> share.values()
                        .forEach(inTable -> inTable.stream()
                                .filter(write -> write.expectedVersion != null)
                                .forEach(located::add)));
        for (RowWrite write : writes) {
            if (write.expectedVersion != null && !located.contains(write)) {
                throw ContentStatements.stale(entity, write);
            }
        }
        return routed;
    }

    private static List<Object> keys(Map<Table, List<RowWrite>> share) {
        return share.values().stream()
                .flatMap(List::stream)
                .map(write -> write.key)
                .toList();
    }

    private static void markDone(Map<Table, List<RowWrite>> share) {
        share.values().forEach(inTable -> inTable.forEach(write -> write.done = !write.skipped));
    }
}
