package io.tieredstore.model;

import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.UUID;

/**
 * The forms in which values are stored. A row is an array of these, and is the same whether it came from MySQL or a
 * cache.
 */
public enum Storage {
    /** A {@code Long}. */
    INTEGER,
    /** A {@code Double}. */
    REAL,
    /** A {@code String}. */
    TEXT,
    /** A {@code byte[]}. */
    BYTES,
    /** A {@code UUID}. */
    UUID_BYTES,
    /** A {@code BigDecimal}. */
    DECIMAL,
    /** A {@code LocalDateTime} in whole microseconds. */
    DATETIME,
    /** A {@code LocalDate}. */
    DATE,
    /** A {@code LocalTime} in whole microseconds. */
    TIME;

    public void write(ByteWriter out, Object value) {
        switch (this) {
            case INTEGER -> out.writeVarLong((Long) value);
            case REAL -> out.writeLong(Double.doubleToLongBits((Double) value));
            case TEXT -> out.writeString((String) value);
            case BYTES -> out.writeBytes((byte[]) value);
            case UUID_BYTES -> out.writeRaw(Keys.bytes((UUID) value));
            case DECIMAL -> {
                var decimal = (BigDecimal) value;
                out.writeBytes(decimal.unscaledValue().toByteArray()).writeVarLong(decimal.scale());
            }
            case DATETIME -> {
                var time = (LocalDateTime) value;
                out.writeVarLong(time.toEpochSecond(ZoneOffset.UTC))
                        .writeVarLong(time.toLocalTime().toNanoOfDay() / 1000 % 1_000_000);
            }
            case DATE -> out.writeVarLong(((LocalDate) value).toEpochDay());
            case TIME -> out.writeVarLong(((LocalTime) value).toNanoOfDay() / 1000);
        }
    }

    public Object read(ByteReader in) {
        return switch (this) {
            case INTEGER -> Long.valueOf(in.readVarLong());
            case REAL -> Double.valueOf(Double.longBitsToDouble(in.readLong()));
            case TEXT -> in.readString();
            case BYTES -> in.readBytes();
            case UUID_BYTES -> new UUID(in.readLong(), in.readLong());
            case DECIMAL -> new BigDecimal(new BigInteger(in.readBytes()), (int) in.readVarLong());
            case DATETIME ->
                LocalDateTime.ofEpochSecond(in.readVarLong(), (int) in.readVarLong() * 1000, ZoneOffset.UTC);
            case DATE -> LocalDate.ofEpochDay(in.readVarLong());
            case TIME -> LocalTime.ofNanoOfDay(in.readVarLong() * 1000);
        };
    }
}
