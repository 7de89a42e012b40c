package io.tieredstore.binlog;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.AdoptedSql;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.FamilySql;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.SqlErrors;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chunks;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.dao.DataAccessException;

/**
 * Waits until changed rows can be read. MySQL ships a binlog event before its commit is visible, so a reader that
 * followed the invalidation at once could cache the old row again. A locking read waits for the commit. All rows of a
 * transaction become visible at once, so one that is sure to be found stands for the rest.
 */
public final class VisibilityBarrier {

    private static final int ROWS_PER_WAIT = 200;

    private VisibilityBarrier() {}

    /** Throws {@link CannotAcquireLockException} if a row stays locked for a second. */
    public static void await(TableFamily family, List<BinlogEvent.Row> changes, Function<Database, Pool> via) {
        lock(family, changes, via, true);
    }

    /** Whether the changes are known to be visible, without waiting for any row. */
    public static boolean isPassed(TableFamily family, List<BinlogEvent.Row> changes, Function<Database, Pool> via) {
        try {
            lock(family, changes, via, false);
            return true;
        } catch (CannotAcquireLockException e) {
            return false;
        }
    }

    private static void lock(
            TableFamily family, List<BinlogEvent.Row> changes, Function<Database, Pool> via, boolean wait) {
        List<ColumnDefinition> key = family.keyColumns();
        var rows = new HashMap<Database, Map<Table, Set<Object>>>();
        var transactions = new HashSet<BinlogEvent.Transaction>();
        for (BinlogEvent.Row change : changes) {
            if (transactions.contains(change.transaction())) {
                continue;
            }
            if (change.standsForTransaction()) {
                transactions.add(change.transaction());
            }
            Set<Object> inTable = rows.computeIfAbsent(change.table().database(), d -> new TreeMap<>())
                    .computeIfAbsent(change.table(), t -> new HashSet<>());
            change.images().forEach(image -> inTable.add(image.key(key)));
        }
        rows.forEach((database, keys) -> lock(via.apply(database), database, family, keys, wait));
    }

    private static void lock(
            Pool pool, Database database, TableFamily family, Map<Table, Set<Object>> keys, boolean wait) {
        var sql = new FamilySql(family.primaryKey(), family.keyColumns());
        try {
            lockPresent(pool, database, sql, keys, wait);
        } catch (DataAccessException e) {
            if (SqlErrors.isForeignText(e)) {
                // Debezium has misread a key in an old character set. Such keys are not cached.
                keys.forEach((table, rows) -> AdoptedSql.forValues(List.copyOf(rows), some -> {
                    lockPresent(pool, database, sql, Map.of(table, Set.copyOf(some)), wait);
                    return List.of();
                }));
                return;
            }
            if (!SqlErrors.is(e, SqlErrors.NO_SUCH_TABLE) && !SqlErrors.is(e, SqlErrors.NO_SUCH_COLUMN)) {
                throw e;
            }
            // A table or key that is gone has no readers. Its DDL is further on in the binlog.
            if (keys.size() > 1) {
                keys.forEach((table, rows) -> lock(pool, database, family, Map.of(table, rows), wait));
            }
        }
    }

    private static void lockPresent(
            Pool pool, Database database, FamilySql sql, Map<Table, Set<Object>> keys, boolean wait) {
        try {
            // Never waits, because waiting while holding other locks could deadlock with the application.
            pool.query(sql.select(keys, database.shareLockOrFail()), row -> true);
        } catch (CannotAcquireLockException e) {
            if (!wait) {
                throw e;
            }
            keys.forEach((table, rows) -> oneByOne(pool, sql, table, rows));
        }
    }

    private static void oneByOne(Pool pool, FamilySql sql, Table table, Set<Object> keys) {
        try {
            pool.query(sql.select(Map.of(table, keys), table.database().shareLockOrFail()), row -> true);
        } catch (CannotAcquireLockException e) {
            for (List<Object> chunk : Chunks.of(List.copyOf(keys), ROWS_PER_WAIT)) {
                pool.execute(chunk.stream()
                        .map(key -> sql.select(Map.of(table, List.of(key)), " LOCK IN SHARE MODE"))
                        .toList());
            }
        }
    }
}
