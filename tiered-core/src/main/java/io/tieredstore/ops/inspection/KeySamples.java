package io.tieredstore.ops.inspection;

import static java.util.Objects.requireNonNull;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Keys;
import io.tieredstore.sql.JdbcValues;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Picks a part of a table to look at, so that the cost of an inspection does not grow with the rows. */
final class KeySamples {

    private KeySamples() {}

    /** Up to {@code 2 * half} rows around a random place in the key's order. A table of {@code half} rows is read whole. */
    static Optional<Sql> around(Table table, ColumnDefinition key, Sql select, int half) {
        String column = Sql.quote(key.name());
        @Nullable
        Object[] ends = table.database()
                .work()
                .query(
                        Sql.of("SELECT MIN(" + column + "), MAX(" + column + ") FROM " + table.quoted()),
                        JdbcValues.rowsOf(List.of(key, key)))
                .get(0);
        if (ends[0] == null) {
            return Optional.empty();
        }
        Object middle = between(requireNonNull(ends[0]), requireNonNull(ends[1]));
        return Optional.of(Sql.of("(")
                .append(select)
                .append(" WHERE " + column + " >= ")
                .value(middle)
                .append(" ORDER BY " + column + " LIMIT " + half + ") UNION ALL (")
                .append(select)
                .append(" WHERE " + column + " < ")
                .value(middle)
                .append(" ORDER BY " + column + " DESC LIMIT " + half + ")"));
    }

    private static Object between(Object least, Object most) {
        var random = ThreadLocalRandom.current();
        if (least instanceof Long from && most instanceof Long to) {
            return from < to ? random.nextLong(from, to) : from;
        }
        if (least instanceof String from && most instanceof String to) {
            int[] low = from.codePoints().toArray();
            int[] high = to.codePoints().toArray();
            int common = Math.max(0, Arrays.mismatch(low, high));
            int first = common < low.length ? low[common] : ' ';
            int last = common < high.length ? high[common] : first;
            int next = random.nextInt(first, Math.max(first, last) + 1);
            String middle = new String(high, 0, common) + Character.toString(next) + (char) random.nextInt('0', 'z');
            return Keys.isWellFormed(middle) ? middle : from;
        }
        return new UUID(random.nextLong(), 0);
    }
}
