package io.tieredstore.sql;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Keys;
import io.tieredstore.model.Storage;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Moves stored values through JDBC, the same whatever the zones and driver settings are. */
public final class JdbcValues {

    private JdbcValues() {}

    static void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value instanceof String text) {
            statement.setString(index, text);
        } else if (value instanceof UUID uuid) {
            statement.setBytes(index, Keys.bytes(uuid));
        } else if (value instanceof LocalDateTime time) {
            statement.setString(index, time.toLocalDate() + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(time));
        } else if (value instanceof LocalTime time) {
            statement.setString(index, DateTimeFormatter.ISO_LOCAL_TIME.format(time));
        } else if (value instanceof LocalDate date) {
            statement.setString(index, date.toString());
        } else {
            statement.setObject(index, value);
        }
    }

    public static RowReader<@Nullable Object[]> rowsOf(List<ColumnDefinition> columns) {
        Storage[] storages = columns.stream().map(ColumnDefinition::storage).toArray(Storage[]::new);
        return result -> {
            var row = new Object[storages.length];
            for (int i = 0; i < row.length; i++) {
                Object value = read(result, i + 1, storages[i]);
                row[i] = result.wasNull() ? null : value;
            }
            return row;
        };
    }

    static @Nullable Object read(ResultSet result, int index, Storage storage) throws SQLException {
        return switch (storage) {
            case INTEGER -> Long.valueOf(result.getLong(index));
            case REAL -> Double.valueOf(result.getDouble(index));
            case TEXT -> result.getString(index);
            case BYTES -> result.getBytes(index);
            case UUID_BYTES -> {
                byte[] bytes = result.getBytes(index);
                yield bytes == null ? null : Keys.uuid(bytes);
            }
            case DECIMAL -> result.getBigDecimal(index);
            case DATETIME -> result.getObject(index, LocalDateTime.class);
            case DATE -> result.getObject(index, LocalDate.class);
            case TIME -> result.getObject(index, LocalTime.class);
        };
    }
}
