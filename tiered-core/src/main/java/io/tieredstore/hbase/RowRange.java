package io.tieredstore.hbase;

import org.jspecify.annotations.Nullable;

/**
 * The rows that lie strictly between two keys.
 *
 * @param qualifier the only column to read, which passes over rows without it, or null for all
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record RowRange(byte[] above, byte[] below, boolean descending, byte @Nullable [] qualifier) {
    /** What is left once this row has been read. */
    RowRange past(byte[] key) {
        return descending ? new RowRange(above, key, true, qualifier) : new RowRange(key, below, false, qualifier);
    }
}
