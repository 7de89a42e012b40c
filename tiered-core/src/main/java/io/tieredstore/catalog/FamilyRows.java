package io.tieredstore.catalog;

import static java.util.Objects.requireNonNull;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.FamilySql;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Lazily;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Reads some columns of a family's rows from MySQL: by key, or table after table. */
public final class FamilyRows {

    private static final int KEYS_PER_STATEMENT = 2000;
    private static final int FIRST_PAGE_ROWS = 16;
    private static final int MAX_PAGE_ROWS = 2000;
    private static final long PAGE_BYTES = 8 << 20;

    private final FamilyTables tables;
    private final Databases databases;
    private final FamilySql sql;
    private final int[] keyPositions;

    /** {@code columns} include the primary key. */
    public FamilyRows(Catalog catalog, String family, List<ColumnDefinition> columns) {
        this.tables = catalog.tables(family);
        this.databases = catalog.databases();
        List<String> primaryKey = tables.stored().family().primaryKey();
        this.sql = new FamilySql(primaryKey, columns);
        List<String> names = columns.stream().map(ColumnDefinition::name).toList();
        this.keyPositions = primaryKey.stream().mapToInt(names::indexOf).toArray();
    }

    public FamilyTables tables() {
        return tables;
    }

    public FamilySql sql() {
        return sql;
    }

    /** The row's key: one value or, if the primary key has several columns, a list. */
    public Object keyOf(@Nullable Object[] row) {
        return keyPositions.length == 1 ? requireNonNull(row[keyPositions[0]]) : keyParts(row);
    }

    private List<Object> keyParts(@Nullable Object[] row) {
        return Arrays.stream(keyPositions)
                .mapToObj(position -> requireNonNull(row[position]))
                .toList();
    }

    /** The rows that exist, by key. One statement for each database, all at once. {@code via} runs on this thread. */
    public Map<Object, @Nullable Object[]> find(List<Object> keys, Function<Database, SqlRunner> via, String locking) {
        var found = new HashMap<Object, @Nullable Object[]>();
        for (List<Object> chunk : Chunks.of(keys, KEYS_PER_STATEMENT)) {
            var queries = new ArrayList<Map.Entry<SqlRunner, Sql>>(2);
            tables.locate(chunk)
                    .forEach((database, share) ->
                            queries.add(Map.entry(via.apply(database), sql.select(share, locking))));
            for (List<@Nullable Object[]> rows :
                    databases.inParallel(queries, query -> query.getKey().query(query.getValue(), sql.reader()))) {
                rows.forEach(row -> found.put(keyOf(row), row));
            }
        }
        return found;
    }

    /** Pages of one table in key order, each read when it is needed. No connection is held between them. */
    public Stream<List<@Nullable Object[]>> pages(Table table, Supplier<SqlRunner> via) {
        var pages =
                new Spliterators.AbstractSpliterator<List<@Nullable Object[]>>(Long.MAX_VALUE, Spliterator.ORDERED) {
                    private @Nullable List<Object> after;
                    private int limit = FIRST_PAGE_ROWS;

                    @Override
                    public boolean tryAdvance(Consumer<? super List<@Nullable Object[]>> action) {
                        List<@Nullable Object[]> page =
                                limit == 0 ? List.of() : via.get().query(sql.page(table, after, limit), sql.reader());
                        if (page.isEmpty()) {
                            return false;
                        }
                        after = keyParts(page.get(page.size() - 1));
                        // Pages are sized by bytes, so that wide rows cannot fill the heap.
                        long rowBytes = page.stream().mapToLong(Sql::sizeOf).sum() / page.size();
                        limit = page.size() < limit
                                ? 0
                                : (int) Math.max(1, Math.min(MAX_PAGE_ROWS, PAGE_BYTES / rowBytes));
                        action.accept(page);
                        return true;
                    }
                };
        return StreamSupport.stream(pages, false);
    }

    /** Every row, table after table. */
    public Stream<@Nullable Object[]> scan(Function<Database, SqlRunner> via) {
        Stream<List<@Nullable Object[]>> pages =
                Lazily.flatMap(tables.all().stream(), table -> pages(table, () -> via.apply(table.database())));
        return Lazily.flatMap(pages, List::stream);
    }
}
