package io.tieredstore.catalog;

import io.tieredstore.model.Adoption;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.RowReader;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A table that the library has not made, as its server describes it.
 *
 * @param engine empty for a view
 * @param columns by name in any case
 * @param cascades its foreign keys that change its rows, which leaves no row event
 */
public record TableDescription(
        Table table, String engine, SortedMap<String, Column> columns, List<Key> keys, List<String> cascades) {

    /**
     * All but the name are in lower case, and empty where there is none.
     *
     * @param kind the type without size or sign, such as {@code int}
     */
    public record Column(
            String name,
            String kind,
            String type,
            long length,
            String collation,
            boolean nullable,
            @Nullable String defaultValue,
            String extra) {

        public boolean isAutoIncrement() {
            return extra.contains("auto_increment");
        }

        public boolean isGenerated() {
            return extra.matches(".*(virtual|stored) generated.*");
        }

        public boolean isSetOnUpdate() {
            return extra.contains("on update");
        }

        /** Whether an insert is better off without a null for it: it could not hold one, or the server works a value out. */
        public boolean hasDefaultForNull() {
            return defaultValue != null
                    && (!nullable
                            || extra.contains("default_generated")
                            || defaultValue.startsWith("current_timestamp"));
        }

        /** Whether MySQL compares its values exactly as Java does. */
        public boolean isExact() {
            return collation.isEmpty() || (!kind.equals("char") && collation.matches("utf8mb4_(0900|nopad)_bin"));
        }
    }

    /** A B-tree index. A part that is an expression has an empty name. */
    public record Key(String name, boolean unique, List<String> columns) {

        public boolean isPrimary() {
            return name.equals("PRIMARY");
        }

        public boolean startsWith(String column) {
            return columns.get(0).equalsIgnoreCase(column);
        }

        public boolean isOnly(String column) {
            return columns.size() == 1 && startsWith(column);
        }
    }

    /** The tables and views that have this name in any case. */
    static List<Table> named(Database database, String name) {
        return database.work()
                .query(
                        Sql.of(
                                "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND LOWER(table_name) = LOWER(?)",
                                name),
                        row -> new Table(database, row.getString(1)));
    }

    public static Optional<TableDescription> of(Table table) {
        return query(table, "IFNULL(engine, '')", "tables", "", row -> row.getString(1)).stream()
                .findFirst()
                .map(engine -> new TableDescription(table, engine, columnsOf(table), keysOf(table), cascadesOf(table)))
                .filter(described -> !described.columns.isEmpty());
    }

    private static SortedMap<String, Column> columnsOf(Table table) {
        var columns = new TreeMap<String, Column>(String.CASE_INSENSITIVE_ORDER);
        // MariaDB shows the word NULL where there is no default.
        query(
                        table,
                        "column_name, LOWER(data_type), LOWER(column_type), character_maximum_length, IFNULL(collation_name, ''),"
                                + " is_nullable = 'YES', NULLIF(LOWER(column_default), 'null'), LOWER(extra)",
                        "columns",
                        "",
                        row -> new Column(
                                row.getString(1),
                                row.getString(2),
                                row.getString(3),
                                row.getLong(4),
                                row.getString(5),
                                row.getBoolean(6),
                                row.getString(7),
                                row.getString(8)))
                .forEach(column -> columns.put(column.name(), column));
        return columns;
    }

    private static List<Key> keysOf(Table table) {
        return query(
                table,
                "index_name, MIN(non_unique) = 0, GROUP_CONCAT(IFNULL(column_name, '') ORDER BY seq_in_index)",
                "statistics",
                " AND (index_type = 'BTREE' OR non_unique = 0) GROUP BY index_name",
                row -> new Key(
                        row.getString(1),
                        row.getBoolean(2),
                        List.of(row.getString(3).split(",", -1))));
    }

    private static List<String> cascadesOf(Table table) {
        return table.database()
                .work()
                .query(
                        Sql.of(
                                "SELECT constraint_name FROM information_schema.referential_constraints"
                                        + " WHERE constraint_schema = DATABASE() AND table_name = ?"
                                        + " AND (delete_rule IN ('CASCADE', 'SET NULL') OR update_rule IN ('CASCADE', 'SET NULL'))",
                                table.name()),
                        row -> row.getString(1));
    }

    private static <R> List<R> query(Table table, String what, String view, String rest, RowReader<R> reader) {
        return table.database()
                .work()
                .query(
                        Sql.of(
                                "SELECT " + what + " FROM information_schema." + view
                                        + " WHERE table_schema = DATABASE() AND table_name = ?" + rest,
                                table.name()),
                        reader);
    }

    public Optional<Column> column(String name) {
        return Optional.ofNullable(columns.get(name));
    }

    /** Empty if it has none. */
    public List<String> primaryKey() {
        return keys.stream()
                .filter(Key::isPrimary)
                .findFirst()
                .map(Key::columns)
                .orElse(List.of());
    }

    public boolean isInnoDb() {
        return engine.equalsIgnoreCase("InnoDB");
    }

    Adoption adoption() {
        return new Adoption(
                table.database().name(),
                table.name(),
                columns.values().stream()
                        .filter(column -> column.kind().equals("timestamp"))
                        .map(Column::name)
                        .toList());
    }
}
