package io.tieredstore.sql;

import static java.util.stream.Collectors.joining;

import io.tieredstore.model.Adoption;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.support.Chunks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The statements for one family of tables, prepared up to the table's name and the values. */
public final class FamilySql {

    /** With many more string keys, MySQL's range optimizer runs out of memory and scans the whole table. */
    public static final int KEYS_PER_LIST = 500;

    private final List<String> key;
    private final String select;
    private final @Nullable Adoption adoption;
    private final String selectAdopted;
    private final String columnList;
    private final String overwrite;
    private final RowReader<@Nullable Object[]> reader;

    public FamilySql(List<String> primaryKey, List<ColumnDefinition> columns) {
        this(primaryKey, columns, null);
    }

    /** Its queries also read the family's adopted table, if it has one. */
    public FamilySql(List<String> primaryKey, List<ColumnDefinition> columns, @Nullable Adoption adoption) {
        this.adoption = adoption;
        this.selectAdopted = adoption == null
                ? ""
                : columns.stream().map(c -> AdoptedSql.read(adoption, c)).collect(joining(",", "SELECT ", " FROM "));
        this.key = primaryKey.stream().map(Sql::quote).toList();
        List<String> names = columns.stream().map(c -> Sql.quote(c.name())).toList();
        this.columnList = String.join(",", names);
        this.select = "SELECT " + columnList + " FROM ";
        // The primary key is the only unique one, so this can never overwrite another row.
        this.overwrite = names.stream()
                .map(c -> c + "=VALUES(" + c + ")")
                .collect(joining(",", " ON DUPLICATE KEY UPDATE ", ""));
        this.reader = JdbcValues.rowsOf(columns);
    }

    public RowReader<@Nullable Object[]> reader() {
        return reader;
    }

    public Sql selectFrom(Table table) {
        return new Sql().append(selectFor(table)).append(table.quoted());
    }

    private String selectFor(Table table) {
        return adoption != null && adoption.table().equals(table.name()) ? selectAdopted : select;
    }

    /** Reads the rows with these keys, each part ended by {@code locking}. Up to {@code 2 * KEYS_PER_LIST} take one statement. */
    public Sql select(Map<Table, ? extends Collection<?>> keys, String locking) {
        var sql = new Sql();
        boolean parentheses = !locking.isEmpty();
        int inLast = 0;
        for (var entry : keys.entrySet()) {
            for (List<?> wanted : Chunks.of(List.copyOf(entry.getValue()), KEYS_PER_LIST)) {
                if (inLast + wanted.size() > 2 * KEYS_PER_LIST) {
                    inLast = 0;
                }
                sql.separate(inLast == 0 ? ";" : " UNION ALL ");
                inLast += wanted.size();
                sql.append(parentheses ? "(" : "")
                        .append(selectFor(entry.getKey()))
                        .append(entry.getKey().quoted());
                whereKeyIn(sql, wanted).append(locking).append(parentheses ? ")" : "");
            }
        }
        return sql;
    }

    /** The next rows in key order. */
    public Sql page(Table table, @Nullable List<Object> after, int limit) {
        return page(table, after, null, limit);
    }

    public Sql page(Table table, @Nullable List<Object> after, @Nullable List<Object> upTo, int limit) {
        return whereKeyBetween(selectFrom(table), after, upTo)
                .append(" ORDER BY " + String.join(",", key) + " LIMIT " + limit);
    }

    /** Keeps the keys after one, up to and with another. Null is no bound. */
    public Sql whereKeyBetween(Sql sql, @Nullable List<Object> after, @Nullable List<Object> upTo) {
        if (after != null) {
            compareKey(sql.append(" WHERE "), ">", ">", after);
        }
        if (upTo != null) {
            compareKey(sql.append(after == null ? " WHERE " : " AND "), "<", "<=", upTo);
        }
        return sql;
    }

    // Spelt out, because MySQL makes no range of (a, b) > (x, y).
    private void compareKey(Sql sql, String operator, String lastOperator, List<Object> bound) {
        for (int i = 0; i < key.size(); i++) {
            sql.append(i == 0 ? "(" : " OR ");
            for (int equal = 0; equal < i; equal++) {
                sql.append(key.get(equal)).append("=").value(bound.get(equal)).append(" AND ");
            }
            sql.append(key.get(i))
                    .append(i == key.size() - 1 ? lastOperator : operator)
                    .value(bound.get(i));
        }
        sql.append(")");
    }

    public List<Sql> insert(Table table, List<@Nullable Object[]> rows) {
        return insert(table, rows, "");
    }

    public List<Sql> upsert(Table table, List<@Nullable Object[]> rows) {
        return insert(table, rows, overwrite);
    }

    /** Inserts the rows that are missing, and locks the others. */
    public List<Sql> insertMissing(Table table, List<@Nullable Object[]> rows) {
        return insert(table, rows, " ON DUPLICATE KEY UPDATE " + key.get(0) + "=" + key.get(0));
    }

    private List<Sql> insert(Table table, List<@Nullable Object[]> rows, String onDuplicate) {
        var statements = new ArrayList<Sql>(1);
        var values = new Sql();
        for (int i = 0; i < rows.size(); i++) {
            values.separate(",").tuple(Arrays.asList(rows.get(i)));
            boolean last = i == rows.size() - 1;
            if (last || values.size() + Sql.sizeOf(rows.get(i + 1)) > Session.PACKET_BYTES) {
                statements.add(new Sql()
                        .append("INSERT INTO " + table.quoted() + " (" + columnList + ") VALUES ")
                        .append(values)
                        .append(onDuplicate));
                values = new Sql();
            }
        }
        return statements;
    }

    public Sql delete(Table table, Collection<?> keys) {
        return whereKeyIn(new Sql().append("DELETE FROM ").append(table.quoted()), keys);
    }

    /** A key is one value or, if the primary key has several columns, a list of them. */
    public Sql whereKeyIn(Sql sql, Collection<?> keys) {
        if (key.size() == 1) {
            sql.append(" WHERE ").append(key.get(0));
            return keys.size() == 1
                    ? sql.append("=").value(keys.iterator().next())
                    : sql.append(" IN ").tuple(keys);
        }
        if (keys.size() == 1) {
            List<?> parts = (List<?>) keys.iterator().next();
            IntStream.range(0, key.size())
                    .forEach(i -> sql.append(i == 0 ? " WHERE " : " AND ")
                            .append(key.get(i))
                            .append("=")
                            .value(parts.get(i)));
            return sql;
        }
        sql.append(" WHERE (" + String.join(",", key) + ") IN ");
        String separator = "(";
        for (Object parts : keys) {
            sql.append(separator).tuple((List<?>) parts);
            separator = ",";
        }
        return sql.append(")");
    }
}
