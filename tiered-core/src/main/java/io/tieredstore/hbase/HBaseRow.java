package io.tieredstore.hbase;

import java.util.List;

/** A row as it was read. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
public record HBaseRow(byte[] key, List<HBaseCell> cells) {
    int size() {
        int size = key.length;
        for (HBaseCell cell : cells) {
            size += cell.qualifier().length + (cell.value() == null ? 0 : cell.value().length);
        }
        return size;
    }
}
