package io.tieredstore.catalog;

import static java.util.Objects.requireNonNull;

import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Keys;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads some columns of a family's rows from MySQL: by key, or table after table. */
public final class FamilyRows {

    private static final int KEYS_PER_STATEMENT = 2 * FamilySql.KEYS_PER_LIST;

    private final FamilyTables tables;
    private final Databases databases;
    private final FamilySql sql;
    private final int[] keyPositions;

    /** {@code columns} include the primary key. */
    public FamilyRows(Catalog catalog, String family, List<ColumnDefinition> columns) {
        this.tables = catalog.tables(family);
        this.databases = catalog.databases();
        List<String> primaryKey = tables.stored().family().primaryKey();
        this.sql = new FamilySql(primaryKey, columns, tables.stored().adoption());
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

    public List<Object> keyParts(@Nullable Object[] row) {
        return Arrays.stream(keyPositions)
                .mapToObj(position -> requireNonNull(row[position]))
                .toList();
    }

    /** The rows that exist, by key. One statement for each database, all at once. {@code via} runs on this thread. */
    public Map<Object, @Nullable Object[]> find(List<Object> keys, Function<Database, SqlRunner> via, String locking) {
        return find(keys, via, database -> locking);
    }

    /** One row of a family whose key is its id, or null. It saves the grouping that several keys need. */
    public @Nullable Object @Nullable [] findOne(Object id, Function<Database, SqlRunner> via) {
        Table table = tables.knownTableOf(id);
        if (table == null) {
            return find(List.of(id), via, "").get(id);
        }
        List<@Nullable Object[]> found =
                via.apply(table.database()).query(sql.whereKeyIn(sql.selectFrom(table), List.of(id)), sql.reader());
        return found.isEmpty() ? null : found.get(0);
    }

    /** As {@link #find(List, Function, String)}, with a locking clause that depends on the server. */
    public Map<Object, @Nullable Object[]> find(
            List<Object> keys, Function<Database, SqlRunner> via, Function<Database, String> locking) {
        var found = new HashMap<Object, @Nullable Object[]>();
        for (List<Object> chunk : Chunks.of(keys, KEYS_PER_STATEMENT)) {
            var queries = new LinkedHashMap<Database, Sql>();
            tables.locate(chunk)
                    .forEach((database, share) -> queries.put(database, sql.select(share, locking.apply(database))));
            databases.query(queries, via, sql.reader()).forEach(row -> found.put(keyOf(row), row));
        }
        return found;
    }

    /** Pages of one table in key order, each read when it is needed. No connection is held between them. */
    public Stream<List<@Nullable Object[]>> pages(Table table, Supplier<SqlRunner> via) {
        return Lazily.<@Nullable Object[]>pages(
                Long.MAX_VALUE,
                Sql::sizeOf,
                (last, limit) ->
                        via.get().query(sql.page(table, last == null ? null : keyParts(last), limit), sql.reader()));
    }

    /** Every row, table after table, wherever the tables move meanwhile. */
    public Stream<@Nullable Object[]> scan(Function<Database, SqlRunner> via) {
        Stream<List<@Nullable Object[]>> pages = Lazily.flatMap(
                tables.placements().stream(),
                placement -> Lazily.flatMap(
                        placement.tables().stream().map(placement::shardOf),
                        shard -> Lazily.<@Nullable Object[]>pages(
                                Long.MAX_VALUE,
                                Sql::sizeOf,
                                (last, limit) ->
                                        tables.following(() -> page(placement.period(), shard, last, limit, via)))));
        return Lazily.flatMap(pages, List::stream);
    }

    // A shard that has been split since the scan began is in several tables.
    private List<@Nullable Object[]> page(
            int period,
            Placement.Shard shard,
            @Nullable Object @Nullable [] last,
            int limit,
            Function<Database, SqlRunner> via) {
        List<Table> now = tables.placement(period)
                .map(placement -> placement.tablesOf(shard))
                .orElse(List.of());
        var rows = new ArrayList<@Nullable Object[]>();
        for (Table table : now) {
            rows.addAll(via.apply(table.database())
                    .query(sql.page(table, last == null ? null : keyParts(last), limit), sql.reader()));
        }
        if (now.size() > 1) {
            rows.sort(
                    (a, b) -> Arrays.compare(keyParts(a).toArray(), keyParts(b).toArray(), Keys::compare));
        }
        return rows.subList(0, Math.min(limit, rows.size()));
    }
}
