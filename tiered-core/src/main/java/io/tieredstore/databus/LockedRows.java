package io.tieredstore.databus;

import static java.util.Objects.requireNonNull;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.VisibilityBarrier;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Changes to one family whose rows were locked for too long to tell whether the change can be read yet. They wait here, so
 * that other families need not.
 */
final class LockedRows {

    private static final long MAX_BYTES = 64 << 20;
    private static final long SLOW_NANOS = Duration.ofMillis(200).toNanos();

    private record RowKey(Table table, Object key) {}

    private final TableFamily family;
    private final Map<RowKey, Set<BinlogEvent.Row>> changes = new LinkedHashMap<>();
    private long bytes;
    private long notBefore = System.nanoTime();

    LockedRows(TableFamily family) {
        this.family = family;
    }

    boolean isEmpty() {
        return changes.isEmpty();
    }

    /** False if there is no room. */
    boolean add(List<BinlogEvent.Row> rows) {
        if (bytes > MAX_BYTES) {
            return false;
        }
        for (BinlogEvent.Row row : rows) {
            if (changes.computeIfAbsent(keyOf(row), key -> new HashSet<>()).add(row)) {
                bytes += row.bytes();
            }
        }
        return true;
    }

    /** Hands over the changes to these rows, of which later ones are visible. A busy row may never be found unlocked. */
    void releaseBehind(List<BinlogEvent.Row> visible, Consumer<List<BinlogEvent.Row>> action) {
        release(
                visible.stream()
                        .map(this::keyOf)
                        .filter(changes::containsKey)
                        .distinct()
                        .toList(),
                action);
    }

    /** Hands over the changes up to the first row that is still locked, which it finds by halving. Waits for no row. */
    void releaseUnlocked(Consumer<List<BinlogEvent.Row>> action) {
        long start = System.nanoTime();
        if (start - notBefore < 0) {
            return;
        }
        List<RowKey> keys = List.copyOf(changes.keySet());
        int free = 0;
        for (int step = keys.size(); step > 0 && free < keys.size(); ) {
            int end = Math.min(keys.size(), free + step);
            if (VisibilityBarrier.isPassed(family, rowsOf(keys.subList(free, end)), Database::control)) {
                free = end;
            } else if (System.nanoTime() - start < SLOW_NANOS) {
                step /= 2;
            } else {
                // A lock on a whole table is waited for, whatever the statement says.
                notBefore = start + 10 * (System.nanoTime() - start);
                break;
            }
        }
        release(keys.subList(0, free), action);
    }

    // The action first: if it fails, they come again.
    private void release(List<RowKey> keys, Consumer<List<BinlogEvent.Row>> action) {
        if (!keys.isEmpty()) {
            List<BinlogEvent.Row> rows = rowsOf(keys);
            action.accept(rows);
            keys.forEach(changes::remove);
            bytes -= rows.stream().mapToLong(BinlogEvent.Row::bytes).sum();
        }
    }

    private List<BinlogEvent.Row> rowsOf(List<RowKey> keys) {
        return keys.stream()
                .flatMap(key -> requireNonNull(changes.get(key)).stream())
                .toList();
    }

    private RowKey keyOf(BinlogEvent.Row row) {
        return new RowKey(row.table(), row.images().findFirst().orElseThrow().key(family.keyColumns()));
    }
}
