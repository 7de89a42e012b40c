package io.tieredstore.entity;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.index.Index;
import io.tieredstore.index.IndexChange;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.sql.Transaction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at one database's share of a write: the content, its claims, and the index rows that live on the same
 * database, all in one transaction. Index rows elsewhere are left for after the commit.
 */
final class DatabaseWrite {

    private final ShardedEntity<?> entity;
    private final FamilyRows rows;
    private final Database database;
    private final Map<Table, List<RowWrite>> share;
    private final List<IndexChange> changes;
    private final boolean claims;
    private final Deque<Runnable> marks = new ArrayDeque<>();
    private final Map<Database, List<Sql>> following = new LinkedHashMap<>();
    private boolean prepared;
    private boolean versionsChecked;

    DatabaseWrite(
            ShardedEntity<?> entity,
            FamilyRows rows,
            List<Index> indexes,
            Database database,
            Map<Table, List<RowWrite>> share) {
        this.entity = entity;
        this.rows = rows;
        this.database = database;
        this.share = share;
        this.changes = indexes.stream().map(Index::newChange).toList();
        this.claims = indexes.stream().anyMatch(index -> index.model().unique());
    }

    /** Whether all its statements are known in advance, so that it needs no other connection while it holds one. */
    boolean isBlind() {
        return changes.isEmpty() || (!claims && writes().allMatch(write -> write.kind == RowWrite.Kind.INSERT));
    }

    /** Works out a blind write's index statements, before a connection is taken. */
    void prepare() {
        planIndexes(Map.of(), false);
    }

    /**
     * For a group of updates: locks their rows and waits for none, so that a locked row holds up no other caller. It leaves
     * out the writes whose rows are locked, missing or stale, and any second write to a row.
     */
    void admit(Transaction transaction) {
        List<RowWrite> all = share.values().stream().flatMap(List::stream).toList();
        Map<Object, @Nullable Object[]> oldRows = rows.find(
                all.stream().map(write -> write.key).distinct().toList(),
                other -> transaction,
                " FOR UPDATE SKIP LOCKED");
        var taken = new HashSet<Object>();
        for (RowWrite write : all) {
            @Nullable Object[] old = oldRows.get(write.key);
            write.skipped = old == null || !hasVersion(old, write) || !taken.add(write.key);
            write.stale = write.skipped && old != null && write.expectedVersion != null;
        }
        versionsChecked = true;
        planIndexes(oldRows, false);
    }

    private boolean hasVersion(@Nullable Object @Nullable [] row, RowWrite write) {
        return write.expectedVersion == null
                || (row != null
                        && write.expectedVersion.equals(
                                row[requireNonNull(entity.version()).position()]));
    }

    void run(Transaction transaction, boolean longTransaction) {
        if (!prepared) {
            Map<Object, @Nullable Object[]> oldRows = changes.isEmpty() ? Map.of() : lockOldRows(transaction);
            share.values()
                    .forEach(inTable -> inTable.stream()
                            .filter(write -> write.onlyIf != null)
                            .forEach(write -> write.skipped = !Optional.ofNullable(oldRows.get(write.key))
                                    .filter(write.onlyIf)
                                    .isPresent()));
            var keys = new HashSet<Object>();
            versionsChecked =
                    writes().allMatch(write -> hasVersion(oldRows.get(write.key), write) && keys.add(write.key));
            planIndexes(oldRows, longTransaction);
        }
        List<Sql> indexStatements = Objects.requireNonNullElse(following.remove(database), List.of());
        var content = new ContentStatements(entity, rows.sql(), share);
        if (claims) {
            content.run(transaction);
            changes.forEach(change -> change.claim(other -> other.equals(database) ? transaction : other.work()));
            transaction.commitWith(indexStatements);
        } else {
            content.commit(transaction, indexStatements, versionsChecked);
        }
    }

    /** The rows as they are, for the index rows that must go. */
    private Map<Object, @Nullable Object[]> lockOldRows(Transaction transaction) {
        var inserts = new ArrayList<Sql>();
        var keys = new ArrayList<Object>();
        share.forEach((table, writes) -> {
            var first = new LinkedHashMap<Object, RowWrite>();
            writes.forEach(write -> first.putIfAbsent(write.key, write));
            first.values().stream()
                    .filter(write -> write.kind != RowWrite.Kind.INSERT)
                    .forEach(write -> keys.add(write.key));
            // Locking a row that may not exist would lock nothing, or a gap that deadlocks with other inserts.
            inserts.addAll(rows.sql()
                    .insertMissing(
                            table,
                            first.values().stream()
                                    .filter(write -> write.kind == RowWrite.Kind.UPSERT)
                                    .map(write -> write.row)
                                    .toList()));
        });
        if (!inserts.isEmpty()) {
            transaction.execute(inserts);
        }
        return rows.find(keys, other -> transaction, " FOR UPDATE");
    }

    private void planIndexes(Map<Object, @Nullable Object[]> oldRows, boolean longTransaction) {
        prepared = true;
        if (changes.isEmpty()) {
            return;
        }
        writes().collect(groupingBy(write -> write.key)).forEach((key, ofKey) -> {
            RowWrite first = ofKey.get(0);
            RowWrite last = ofKey.get(ofKey.size() - 1);
            @Nullable Object[] old = oldRows.get(key);
            boolean mayBeNew = first.kind == RowWrite.Kind.UPSERT && Arrays.deepEquals(old, first.row);
            changes.forEach(change -> change.add(old, last.kind == RowWrite.Kind.DELETE ? null : last.row, mayBeNew));
        });
        changes.forEach(change -> marks.add(change.begin()));
        changes.forEach(change -> change.addStatements(following, longTransaction));
    }

    /** The index statements for other databases. */
    Map<Database, List<Sql>> following() {
        return following;
    }

    void indexesStored() {
        changes.forEach(IndexChange::stored);
    }

    /** Call if the statements that followed the commit have failed. Their table may just have moved. */
    void mendIndexes() {
        changes.forEach(IndexChange::mend);
    }

    /** Call when the transaction has ended and its connection is free. */
    void end(boolean committed) {
        try {
            changes.forEach(change -> change.dropUnusedClaims(committed));
        } finally {
            marks.forEach(Runnable::run);
        }
    }

    private Stream<RowWrite> writes() {
        return share.values().stream().flatMap(List::stream).filter(write -> !write.skipped);
    }
}
