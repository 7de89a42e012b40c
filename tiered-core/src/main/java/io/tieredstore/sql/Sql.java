package io.tieredstore.sql;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The text of a statement and the values for its placeholders. Values never enter the text. */
public final class Sql {

    private final StringBuilder text;
    private final List<@Nullable Object> values = new ArrayList<>();
    private long valueBytes;

    public Sql() {
        this.text = new StringBuilder(128);
    }

    public static Sql of(String text, @Nullable Object... values) {
        var sql = new Sql().append(text);
        for (Object value : values) {
            sql.bind(value);
        }
        return sql;
    }

    public static String quote(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    public Sql append(String more) {
        text.append(more);
        return this;
    }

    public Sql append(Sql other) {
        text.append(other.text);
        values.addAll(other.values);
        valueBytes += other.valueBytes;
        return this;
    }

    /** Appends the separator unless this is still empty. */
    public Sql separate(String separator) {
        return isEmpty() ? this : append(separator);
    }

    public Sql value(@Nullable Object value) {
        // A number needs no escaping, and the driver has less to do.
        if (value instanceof Long number) {
            text.append(number.longValue());
            return this;
        }
        bind(value);
        return append("?");
    }

    /** Appends the values in parentheses. */
    public Sql tuple(Iterable<? extends @Nullable Object> items) {
        String separator = "(";
        for (Object item : items) {
            append(separator).value(item);
            separator = ",";
        }
        return append(")");
    }

    private void bind(@Nullable Object value) {
        values.add(value);
        valueBytes += sizeOfValue(value);
    }

    private static long sizeOfValue(@Nullable Object value) {
        return 30 + (value instanceof String s ? 3L * s.length() : value instanceof byte[] b ? 2L * b.length : 0);
    }

    /** About the most bytes that a row can take on the wire. */
    public static long sizeOf(@Nullable Object[] row) {
        long size = 0;
        for (Object value : row) {
            size += sizeOfValue(value);
        }
        return size;
    }

    public boolean isEmpty() {
        return text.isEmpty();
    }

    /** About the most bytes that this can take on the wire. */
    public long size() {
        return text.length() + valueBytes;
    }

    public List<@Nullable Object> values() {
        return values;
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
