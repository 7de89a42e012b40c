package io.tieredstore.hbase;

import org.jspecify.annotations.Nullable;

/**
 * One column of one row, in the table's only column family.
 *
 * @param value null in a {@link RowChange} removes the column
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too many to copy.
public record HBaseCell(byte[] qualifier, byte @Nullable [] value) {}
