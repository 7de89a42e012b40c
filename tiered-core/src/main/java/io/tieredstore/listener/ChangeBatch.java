package io.tieredstore.listener;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.RowImage;
import io.tieredstore.cache.Nonce;
import io.tieredstore.databus.Heartbeats;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What some binlog events mean for one entity.
 *
 * @param rows the events behind the changes that are not gaps
 */
record ChangeBatch(List<RawChange> changes, List<BinlogEvent.Row> rows, List<Nonce> nonces) {

    /** A row that cannot be read becomes a gap, and {@code onError} is told why. */
    static ChangeBatch of(
            List<BinlogEvent> events, TableFamily family, Predicate<Table> isOwn, Consumer<String> onError) {
        var own = new HashMap<Table, Boolean>();
        var changes = new ArrayList<RawChange>();
        var rows = new ArrayList<BinlogEvent.Row>();
        var nonces = new ArrayList<Nonce>();
        for (BinlogEvent event : events) {
            if (event instanceof BinlogEvent.Row row && row.isHeartbeat()) {
                Heartbeats.read(row).ifPresent(nonces::add);
            } else if (event instanceof BinlogEvent.Row row) {
                if (!own.computeIfAbsent(row.table(), isOwn::test)) {
                    continue;
                }
                try {
                    changes.add(RawChange.of(row, family));
                    rows.add(row);
                } catch (RowImage.WrongTypeException e) {
                    onError.accept(String.valueOf(e.getMessage()));
                    changes.add(RawChange.gap());
                }
            } else if (event instanceof BinlogEvent.Gap
                    || ((BinlogEvent.Ddl) event).families().anyMatch(family.name()::equals)) {
                changes.add(RawChange.gap());
            }
        }
        return new ChangeBatch(changes, rows, nonces);
    }

    boolean hasGap() {
        return changes.size() > rows.size();
    }
}
