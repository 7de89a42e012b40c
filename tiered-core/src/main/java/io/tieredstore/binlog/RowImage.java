package io.tieredstore.binlog;

import static java.util.Objects.requireNonNull;

import io.debezium.time.Timestamp;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Keys;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** A row before or after a change, read as the same stored values that a query gives. */
public record RowImage(Struct struct) {

    /** Somebody has changed a column's type by hand. */
    public static final class WrongTypeException extends RuntimeException {
        private static final long serialVersionUID = 1;

        WrongTypeException(ColumnDefinition column) {
            super("A row has changed while " + column.name() + " was no " + column.sqlType() + ". Restore that type.");
        }
    }

    static @Nullable RowImage of(@Nullable Struct struct) {
        return struct == null ? null : new RowImage(struct);
    }

    /** Null also if the table did not have the column yet. */
    public @Nullable Object get(ColumnDefinition column) {
        Object value = struct.schema().field(column.name()) == null ? null : struct.getWithoutDefault(column.name());
        try {
            return value == null ? null : convert(column, value);
        } catch (ClassCastException e) {
            throw new WrongTypeException(column);
        }
    }

    private Object convert(ColumnDefinition column, Object value) {
        return switch (column.storage()) {
            case INTEGER -> Long.valueOf(value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue());
            case REAL -> Double.valueOf(((Number) value).doubleValue());
            case TEXT -> (String) value;
            case DECIMAL -> (BigDecimal) value;
            case BYTES -> bytes(value);
            case UUID_BYTES -> Keys.uuid(Arrays.copyOf(bytes(value), 16));
            case DATETIME -> LocalDateTime.ofInstant(Instant.EPOCH.plus((Long) value, unitOf(column)), ZoneOffset.UTC);
            case DATE -> LocalDate.ofEpochDay((Integer) value);
            case TIME -> LocalTime.MIDNIGHT.plus((Long) value, ChronoUnit.MICROS);
        };
    }

    // A column that was altered to DATETIME(3) or coarser arrives in milliseconds.
    private ChronoUnit unitOf(ColumnDefinition column) {
        return Timestamp.SCHEMA_NAME.equals(
                        struct.schema().field(column.name()).schema().name())
                ? ChronoUnit.MILLIS
                : ChronoUnit.MICROS;
    }

    public @Nullable Object[] values(List<ColumnDefinition> columns) {
        var values = new Object[columns.size()];
        Arrays.setAll(values, i -> get(columns.get(i)));
        return values;
    }

    /** One value or, for several columns, a list of them. */
    public Object key(List<ColumnDefinition> columns) {
        return columns.size() == 1 ? requireNonNull(get(columns.get(0))) : Arrays.asList(values(columns));
    }

    /** About how much heap its values take. */
    long bytes() {
        long bytes = 0;
        for (var field : struct.schema().fields()) {
            Object value = struct.get(field);
            bytes += 32
                    + (value instanceof String text
                            ? 2L * text.length()
                            : value instanceof ByteBuffer buffer ? buffer.remaining() : 0);
        }
        return bytes;
    }

    private static byte[] bytes(Object value) {
        return value instanceof ByteBuffer buffer
                ? org.apache.kafka.common.utils.Utils.toArray(buffer)
                : (byte[]) value;
    }
}
