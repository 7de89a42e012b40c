package io.tieredstore.hbase;

import java.util.List;

/**
 * A put, or without cells a delete of the whole row. HBase orders changes by timestamp, not by arrival: the highest
 * wins, and a delete hides every put up to and including its own timestamp, also one that arrives later.
 *
 * @param timestamp in milliseconds if the table has a retention
 */
public record RowChange(HBaseRow row, long timestamp) {
    public static RowChange put(byte[] key, long timestamp, List<HBaseCell> cells) {
        return new RowChange(new HBaseRow(key, cells), timestamp);
    }

    public static RowChange delete(byte[] key, long timestamp) {
        return put(key, timestamp, List.of());
    }
}
