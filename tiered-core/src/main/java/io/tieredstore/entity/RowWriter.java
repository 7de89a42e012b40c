package io.tieredstore.entity;

import io.tieredstore.cache.ReadThrough;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.model.Keys;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.FamilySql;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.Table;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes rows to their databases, each database all or nothing, and keeps their keys dirty meanwhile. */
final class RowWriter {

    private final ShardedEntity<?> entity;
    private final FamilyTables tables;
    private final FamilySql sql;
    private final Infrastructure infrastructure;
    private final @Nullable ReadThrough<?> cache;

    RowWriter(
            ShardedEntity<?> entity,
            FamilyTables tables,
            FamilySql sql,
            Infrastructure infrastructure,
            @Nullable ReadThrough<?> cache) {
        this.entity = entity;
        this.tables = tables;
        this.sql = sql;
        this.infrastructure = infrastructure;
        this.cache = cache;
    }

    /** Marks each write that took effect as done, also when it throws. */
    void write(List<RowWrite> writes) {
        JoinedTransaction joined = infrastructure.transactions().forWriting();
        Map<Database, Map<Table, List<RowWrite>>> routed = route(writes);
        if (joined != null) {
            joined.checkOneDatabase(routed.keySet());
            routed.forEach((database, share) -> {
                joined.afterEnd(markDirty(share));
                new ContentStatements(entity, sql, share).commit(joined.writer(database), List.of());
                markDone(share);
            });
            return;
        }
        infrastructure
                .catalog()
                .databases()
                .inParallel(routed.entrySet(), share -> writeAlone(share.getKey(), share.getValue()));
    }

    private boolean writeAlone(Database database, Map<Table, List<RowWrite>> share) {
        Runnable ended = markDirty(share);
        try {
            var statements = new ContentStatements(entity, sql, share);
            database.work().atomically(transaction -> {
                statements.commit(transaction, List.of());
                return true;
            });
            markDone(share);
            return true;
        } finally {
            ended.run();
        }
    }

    private Map<Database, Map<Table, List<RowWrite>>> route(List<RowWrite> writes) {
        for (RowWrite write : writes) {
            if (write.kind == RowWrite.Kind.INSERT || write.kind == RowWrite.Kind.UPSERT) {
                tables.tableFor(write.key, write.key);
            }
        }
        var routed = tables.locate(writes, write -> write.key, write -> tables.periodOf(write.key));
        var located = Collections.newSetFromMap(new IdentityHashMap<RowWrite, Boolean>());
        // Every writer locks rows in the same order, so batches do not deadlock.
        routed.values()
                .forEach(share -> share.values().forEach(rows -> {
                    rows.sort((a, b) -> Keys.compare(a.key, b.key));
                    rows.stream().filter(write -> write.expectedVersion != null).forEach(located::add);
                }));
        for (RowWrite write : writes) {
            if (write.expectedVersion != null && !located.contains(write)) {
                throw ContentStatements.stale(entity, write);
            }
        }
        return routed;
    }

    private Runnable markDirty(Map<Table, List<RowWrite>> share) {
        return cache == null
                ? () -> {}
                : cache.beginWrite(share.values().stream()
                        .flatMap(List::stream)
                        .map(write -> write.key)
                        .toList());
    }

    private static void markDone(Map<Table, List<RowWrite>> share) {
        share.values().forEach(rows -> rows.forEach(write -> write.done = true));
    }
}
