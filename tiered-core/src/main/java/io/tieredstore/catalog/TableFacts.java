package io.tieredstore.catalog;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chunks;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What the servers say of tables, whatever the catalog thinks. */
public final class TableFacts {

    private static final int NAMES_PER_QUERY = 500;

    private static final Pattern SECONDARY_KEY = Pattern.compile("(?m)^\\s*((?:FULLTEXT )?KEY `.*?),?$");

    private TableFacts() {}

    public static boolean exists(Table table) {
        return !existing(List.of(table)).isEmpty();
    }

    public static Set<Table> existing(Collection<Table> tables) {
        var found = new HashSet<Table>();
        query(tables, "tables", "1", (table, row) -> found.add(table));
        return found;
    }

    /** The scratch tables of one kind that are from before a {@link Catalog#nextNumber()}, and so are no successor's. */
    public static List<Table> scratchBefore(Database database, String prefix, long number) {
        return startingWith(database, prefix).stream()
                .filter(table -> {
                    String digits = table.name().substring(prefix.length()).replaceFirst("_.*", "");
                    return digits.matches("\\d{1,18}") && Long.parseLong(digits) < number;
                })
                .toList();
    }

    private static List<Table> startingWith(Database database, String prefix) {
        return database.work()
                .query(
                        Sql.of(
                                "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name LIKE ?",
                                prefix.replace("_", "\\_") + "%"),
                        row -> new Table(database, row.getString(1)));
    }

    /** InnoDB's estimate of the rows, for each table that exists. */
    public static Map<Table, Long> rows(Collection<Table> tables) {
        var rows = new HashMap<Table, Long>();
        query(tables, "tables", "table_rows", (table, row) -> rows.put(table, row.getLong(2)));
        return rows;
    }

    /** The sum of such estimates. */
    public static long total(Map<Table, Long> rows) {
        return rows.values().stream().mapToLong(n -> n).sum();
    }

    /** For each table that exists, its columns' types as the catalog would spell them, by name in any case. */
    public static Map<Table, Map<String, String>> columns(Collection<Table> tables) {
        var columns = new HashMap<Table, Map<String, String>>();
        query(
                tables,
                "columns",
                "column_name, column_type",
                (table, row) -> columns.computeIfAbsent(table, t -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER))
                        .put(row.getString(2), spelling(row.getString(3))));
        return columns;
    }

    /** The definitions of the plain indexes that somebody has added to a table. */
    public static List<String> secondaryKeys(Table table) {
        String create = table.database()
                .work()
                .query(Sql.of("SHOW CREATE TABLE " + table.quoted()), row -> row.getString(2))
                .get(0);
        return SECONDARY_KEY.matcher(create).results().map(key -> key.group(1)).toList();
    }

    /** A type as a server shows it, as the catalog would spell it. MariaDB adds a display width. */
    public static String spelling(String type) {
        String upper = type.toUpperCase(Locale.ROOT);
        return upper.equals("TINYINT(1)")
                ? "BOOLEAN"
                : upper.replaceFirst("INT\\(\\d+\\)", "INT").intern();
    }

    private interface Fact {
        void read(Table table, ResultSet row) throws SQLException;
    }

    private static void query(Collection<Table> tables, String view, String columns, Fact fact) {
        tables.stream().collect(groupingBy(Table::database)).forEach((database, share) -> {
            for (List<Table> chunk : Chunks.of(share, NAMES_PER_QUERY)) {
                // MySQL would otherwise answer from a copy that is up to a day old.
                Sql sql = Sql.of(database.isMariaDb() ? "" : "SET SESSION information_schema_stats_expiry = 0;")
                        .append("SELECT table_name, " + columns + " FROM information_schema." + view
                                + " WHERE table_schema = DATABASE() AND table_name IN ")
                        .tuple(chunk.stream().map(Table::name).toList());
                database.work().query(sql, row -> {
                    fact.read(new Table(database, row.getString(1)), row);
                    return true;
                });
            }
        });
    }
}
