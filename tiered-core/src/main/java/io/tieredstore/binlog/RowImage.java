package io.tieredstore.binlog;

import io.debezium.time.Timestamp;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Keys;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** A row before or after a change, read as the same stored values that a query gives. */
public record RowImage(Struct struct) {

    /** Somebody has changed a column's type, or the key, by hand. */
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
        Field field = fieldOf(column.name());
        Object value = field == null ? null : struct.getWithoutDefault(field.name());
        try {
            return field == null || value == null ? null : convert(column, field, value);
        } catch (ClassCastException | DateTimeException e) {
            throw new WrongTypeException(column);
        }
    }

    // An adopted table may spell a column in another case than the entity does.
    private @Nullable Field fieldOf(String column) {
        Field exact = struct.schema().field(column);
        return exact != null
                ? exact
                : struct.schema().fields().stream()
                        .filter(field -> field.name().equalsIgnoreCase(column))
                        .findFirst()
                        .orElse(null);
    }

    private static Object convert(ColumnDefinition column, Field field, Object value) {
        return switch (column.storage()) {
            case INTEGER -> Long.valueOf(value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue());
            case REAL -> Double.valueOf(((Number) value).doubleValue());
            case TEXT -> (String) value;
            case DECIMAL -> (BigDecimal) value;
            case BYTES -> bytes(value);
            case UUID_BYTES -> Keys.uuid(Arrays.copyOf(bytes(value), 16));
            case DATETIME -> LocalDateTime.ofInstant(instantOf(field, value), ZoneOffset.UTC);
            case DATE -> LocalDate.ofEpochDay((Integer) value);
            case TIME -> LocalTime.MIDNIGHT.plus((Long) value, ChronoUnit.MICROS);
        };
    }

    // A TIMESTAMP arrives as text, and a DATETIME(3) or coarser in milliseconds.
    private static Instant instantOf(Field field, Object value) {
        return value instanceof String text
                ? Instant.parse(text)
                : Instant.EPOCH.plus(
                        (Long) value,
                        Timestamp.SCHEMA_NAME.equals(field.schema().name()) ? ChronoUnit.MILLIS : ChronoUnit.MICROS);
    }

    public @Nullable Object[] values(List<ColumnDefinition> columns) {
        var values = new Object[columns.size()];
        Arrays.setAll(values, i -> get(columns.get(i)));
        return values;
    }

    /** One value or, for several columns, a list of them. */
    public Object key(List<ColumnDefinition> columns) {
        Object key = columns.size() == 1 ? get(columns.get(0)) : Arrays.asList(values(columns));
        if (key == null) {
            throw new WrongTypeException(columns.get(0));
        }
        return key;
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
