package io.tieredstore.ops.move;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Storage;
import io.tieredstore.sql.Sql;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The types that a column can be changed between. */
public final class ColumnTypes {

    private static final Map<String, Long> LARGEST = Map.of(
            "BOOLEAN",
            1L,
            "TINYINT",
            127L,
            "SMALLINT",
            32_767L,
            "INT",
            (long) Integer.MAX_VALUE,
            "BIGINT",
            Long.MAX_VALUE);
    private static final Pattern VARCHAR = Pattern.compile("VARCHAR\\(([1-9]\\d{0,3})\\)");
    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\(65,([12]?\\d|30)\\)");

    private ColumnTypes() {}

    public static boolean canChange(ColumnDefinition column, String type) {
        return misfit(column, type).isPresent();
    }

    /** The condition that a value does not fit the type. Empty if the column cannot get that type. */
    static Optional<String> misfit(ColumnDefinition column, String type) {
        String name = Sql.quote(column.name());
        Matcher varchar = VARCHAR.matcher(type);
        Long largest = LARGEST.get(type);
        if (column.storage() == Storage.INTEGER && largest != null) {
            return Optional.of(name + " NOT BETWEEN " + (largest == 1 ? 0 : -largest - 1) + " AND " + largest);
        }
        if (column.storage() == Storage.TEXT && varchar.matches()) {
            return Optional.of("CHAR_LENGTH(" + name + ") > " + varchar.group(1));
        }
        // MySQL would round what a release with the larger scale still writes, even in strict mode.
        if (column.storage() == Storage.DECIMAL && scaleOf(type) >= scaleOf(column.sqlType())) {
            return Optional.of(name + " <> CAST(" + name + " AS " + type + ")");
        }
        return column.storage() == Storage.TEXT && type.equals("MEDIUMTEXT") ? Optional.of("FALSE") : Optional.empty();
    }

    private static int scaleOf(String type) {
        Matcher decimal = DECIMAL.matcher(type);
        return decimal.matches() ? Integer.parseInt(decimal.group(1)) : -1;
    }
}
