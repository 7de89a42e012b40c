package io.tieredstore.flow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.hbase.HBaseCell;
import io.tieredstore.hbase.HBaseTable;
import io.tieredstore.hbase.RowChange;
import io.tieredstore.hbase.RowRange;
import io.tieredstore.model.ShardedEntity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** One HBase row for each row, format 1: the salt and the key as text, with a cell of text for each column. */
final class HBaseMirror extends Mirror {

    // Above every row: the highest salt, then a byte that UTF-8 never has.
    private static final RowRange EVERYTHING = new RowRange(new byte[0], new byte[] {-1, -1}, false, null);

    private final HBaseTable table;

    HBaseMirror(ShardedEntity<?> entity, Catalog catalog, HBaseTable table) {
        super(entity, catalog);
        this.table = table;
    }

    // HBase orders by timestamp, not arrival. The stamp keeps a late write from undoing a newer one.
    @Override
    void write(Map<Object, Optional<ObjectNode>> rows, long stamp) {
        var changes = new ArrayList<RowChange>();
        rows.forEach((key, row) -> {
            byte[] rowKey = HBaseTable.salted(key)
                    .writeRaw(key.toString().getBytes(UTF_8))
                    .toBytes();
            changes.add(row.map(values -> RowChange.put(rowKey, stamp, cells(values)))
                    .orElseGet(() -> RowChange.delete(rowKey, stamp)));
        });
        table.write(changes);
    }

    private static List<HBaseCell> cells(ObjectNode row) {
        return row.properties().stream()
                .map(field -> new HBaseCell(field.getKey().getBytes(UTF_8), text(field.getValue())))
                .toList();
    }

    @Override
    Stream<String> keys() {
        return table.scan(EVERYTHING, Long.MAX_VALUE).map(row -> new String(row.key(), 1, row.key().length - 1, UTF_8));
    }

    @Override
    String target() {
        return "HBase";
    }
}
