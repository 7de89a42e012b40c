package io.tieredstore.index;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.TableFamily;
import io.tieredstore.routing.Periods;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.FamilySql;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chunks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The tables of one index, and its directory: for each owner, the periods in which it has ever had a row. */
public final class IndexTables {

    private static final int OWNERS_PER_STATEMENT = 2 * FamilySql.KEYS_PER_LIST;

    private final Databases databases;
    private final List<ColumnDefinition> columns;
    private final FamilyRows rows;
    private final @Nullable FamilyRows directory;

    /** {@code family} has the columns that the caller knows, which may be fewer than the catalog's. */
    public IndexTables(Catalog catalog, TableFamily family) {
        this.databases = catalog.databases();
        this.columns = family.columns();
        this.rows = new FamilyRows(catalog, family.name(), columns);
        this.directory = IndexModel.directoryOf(family)
                .map(d -> new FamilyRows(catalog, d.name(), d.columns()))
                .orElse(null);
    }

    public List<ColumnDefinition> columns() {
        return columns;
    }

    FamilyRows rows() {
        return rows;
    }

    FamilyTables tables() {
        return rows.tables();
    }

    /** Starts a condition that keeps one owner's rows which pass the query. */
    Sql where(Sql sql, Object owner, IndexQuery query) {
        sql.append(" WHERE ").append(column(IndexModel.OWNER)).append("=").value(owner);
        query.conditions().forEach(condition -> condition.appendTo(sql, column(condition.position())));
        return sql;
    }

    String column(int position) {
        return Sql.quote(columns.get(position).name());
    }

    /** Each owner's periods, newest first. */
    Map<Object, List<Integer>> periodsOf(List<Object> owners, Function<Database, SqlRunner> via) {
        var periods = new HashMap<Object, List<Integer>>();
        owners.forEach(owner -> periods.put(owner, directory == null ? List.of(Periods.ALL_TIME) : new ArrayList<>()));
        if (directory != null) {
            for (@Nullable Object[] entry : ofOwners(directory, owners, via)) {
                requireNonNull(periods.get(entry[0])).add(((Long) requireNonNull(entry[1])).intValue());
            }
            periods.values().forEach(list -> list.sort(Comparator.reverseOrder()));
        }
        return periods;
    }

    /** All rows of these owners, in a family without periods. */
    List<@Nullable Object[]> ofOwners(FamilyRows family, List<Object> owners, Function<Database, SqlRunner> via) {
        var found = new ArrayList<@Nullable Object[]>();
        for (List<Object> chunk : Chunks.of(owners, OWNERS_PER_STATEMENT)) {
            var queries = new LinkedHashMap<Database, Sql>();
            family.tables()
                    .locate(chunk, owner -> owner, owner -> Periods.ALL_TIME)
                    .forEach((database, share) ->
                            share.forEach((table, inTable) -> queries.computeIfAbsent(database, d -> new Sql())
                                    .separate(" UNION ALL ")
                                    .append(family.sql().selectFrom(table))
                                    .append(" WHERE " + column(IndexModel.OWNER) + " IN ")
                                    .tuple(inTable)));
            found.addAll(databases.query(queries, via, family.sql().reader()));
        }
        return found;
    }

    /** The directory entries that these rows need. */
    Set<Object> entriesFor(Collection<IndexRow> needing) {
        var entries = new HashSet<Object>();
        if (directory != null) {
            needing.forEach(row -> entries.add(entryFor(row)));
        }
        return entries;
    }

    List<Object> entryFor(IndexRow row) {
        return List.of(row.owner(), (long) tables().periodOf(row.id()));
    }

    Set<Object> missingAmong(Set<Object> entries) {
        var missing = new HashSet<>(entries);
        if (directory != null) {
            missing.removeAll(
                    directory.find(List.copyOf(entries), Database::work, "").keySet());
        }
        return missing;
    }

    /** Adds the statements that put these entries in the directory. */
    void addEntries(Set<Object> entries, Map<Database, List<Sql>> into) {
        if (directory != null) {
            List<@Nullable Object[]> sorted = entries.stream()
                    .map(entry -> ((List<?>) entry).toArray())
                    .sorted(IndexTables::byKey)
                    .toList();
            add(
                    directory.tables().locate(sorted, row -> requireNonNull(row[0]), row -> Periods.ALL_TIME),
                    directory.sql()::insertMissing,
                    into);
        }
    }

    /** Adds the statements that remove some rows and write others. Creates the tables of a new period. */
    void addChanges(Collection<IndexRow> remove, Collection<IndexRow> put, Map<Database, List<Sql>> into) {
        add(
                tables().locate(remove.stream().<Object>map(IndexRow::key).toList()),
                (table, keys) -> Chunks.of(keys, FamilySql.KEYS_PER_LIST).stream()
                        .map(chunk -> rows.sql().delete(table, chunk))
                        .toList(),
                into);
        put.forEach(row -> tables().tableFor(row.owner(), row.id()));
        List<@Nullable Object[]> sorted =
                put.stream().map(row -> row.values).sorted(IndexTables::byKey).toList();
        add(
                tables().locate(
                                sorted,
                                row -> requireNonNull(row[IndexModel.OWNER]),
                                row -> tables().periodOf(requireNonNull(row[IndexModel.ID]))),
                rows.sql()::upsert,
                into);
    }

    private static <I> void add(
            Map<Database, Map<Table, List<I>>> located,
            BiFunction<Table, List<I>, List<Sql>> statements,
            Map<Database, List<Sql>> into) {
        located.forEach((database, share) -> share.forEach((table, items) ->
                into.computeIfAbsent(database, d -> new ArrayList<>()).addAll(statements.apply(table, items))));
    }

    // Every writer locks rows in the same order.
    private static int byKey(@Nullable Object[] a, @Nullable Object[] b) {
        int order = Keys.compare(requireNonNull(a[0]), requireNonNull(b[0]));
        return order != 0 ? order : Keys.compare(requireNonNull(a[1]), requireNonNull(b[1]));
    }

    /** Removes some rows and writes others, with their directory entries. */
    public void change(List<IndexRow> remove, List<IndexRow> put) {
        var statements = new LinkedHashMap<Database, List<Sql>>();
        addChanges(remove, put, statements);
        addEntries(entriesFor(put), statements);
        databases.commit(statements);
    }

    Databases databases() {
        return databases;
    }
}
