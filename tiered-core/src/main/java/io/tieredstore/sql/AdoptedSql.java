package io.tieredstore.sql;

import io.tieredstore.model.Adoption;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.support.Chunks;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataIntegrityViolationException;

/** Reads and writes the columns of an adopted table as the stored values that the library's own tables would have. */
public final class AdoptedSql {

    private AdoptedSql() {}

    /** The expression for a column's value. It is the same in any session's zone, and a zero date is null. */
    public static String read(Adoption adoption, ColumnDefinition column) {
        String name = Sql.quote(column.name());
        if (adoption.isTimestamp(column.name())) {
            return "TIMESTAMPADD(MICROSECOND, NULLIF(UNIX_TIMESTAMP(" + name
                    + "), 0) * 1000000, CAST('1970-01-01' AS DATETIME(6)))";
        }
        if (column.isVersion()) {
            // A row that other code has left without one must not look new.
            return "IFNULL(" + name + "+0, " + column.defaultValue() + ")";
        }
        return switch (column.storage()) {
            // BIT would be bytes, ZEROFILL padded, and FLOAT would be cut to six digits.
            case INTEGER, DECIMAL -> "(" + name + "+0)";
            case REAL -> "(" + name + "+0e0)";
            case DATE, DATETIME -> "IF(" + name + "+0=0, NULL, " + name + ")";
            default -> name;
        };
    }

    /** The expression that gives a column this value. */
    public static Sql write(Adoption adoption, ColumnDefinition column, @Nullable Object value) {
        if (!(value instanceof LocalDateTime utc) || !adoption.isTimestamp(column.name())) {
            return new Sql().value(value);
        }
        long seconds = utc.toEpochSecond(ZoneOffset.UTC);
        // FROM_UNIXTIME would give null.
        if (seconds < 1 || seconds > Integer.MAX_VALUE) {
            throw new DataIntegrityViolationException(adoption.table() + "." + column.name()
                    + " is a TIMESTAMP, which holds 1970 to January 2038. Use a time in between, or null.");
        }
        return Sql.of(
                "FROM_UNIXTIME(?)",
                BigDecimal.valueOf(ChronoUnit.MICROS.between(Instant.EPOCH, utc.toInstant(ZoneOffset.UTC)), 6));
    }

    /**
     * Runs a query for some values. MySQL refuses to compare a column with a text that its character set lacks, so
     * those, which no row can have, are left out.
     */
    public static <V, R> List<R> forValues(List<V> values, Function<List<V>, List<R>> query) {
        try {
            return values.isEmpty() ? List.of() : query.apply(values);
        } catch (DataAccessException e) {
            if (!SqlErrors.isForeignText(e)) {
                throw e;
            }
            if (values.size() == 1) {
                return List.of();
            }
            return Chunks.of(values, (values.size() + 1) / 2).stream()
                    .flatMap(half -> forValues(half, query).stream())
                    .toList();
        }
    }
}
