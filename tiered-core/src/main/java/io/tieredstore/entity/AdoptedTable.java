package io.tieredstore.entity;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.TableDescription;
import io.tieredstore.model.Adoption;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Storage;
import io.tieredstore.sql.AdoptedSql;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.FamilySql;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chunks;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * The application's table that an entity is served from, and what the caches may keep of it.
 *
 * <p>Its collation may take many texts for one key, and only the server knows which. So a row is cached under its key
 * as it is stored, which is how the binlog names it. A cached absence then says only that no row is spelt so, and MySQL
 * is asked.
 */
final class AdoptedTable {

    /** DDL on the table moves its family's epoch. */
    private record Described(@Nullable Long epoch, TableDescription description) {}

    private final Catalog catalog;
    private final FamilyRows rows;
    private final Table table;
    private final ColumnDefinition key;
    private volatile @Nullable Described described;

    AdoptedTable(Catalog catalog, FamilyRows rows, ColumnDefinition key) {
        Adoption adoption = requireNonNull(rows.tables().stored().adoption());
        this.catalog = catalog;
        this.rows = rows;
        this.table = new Table(
                catalog.databases().get(adoption.database(), "'" + rows.tables().name() + "'"), adoption.table());
        this.key = key;
    }

    Table table() {
        return table;
    }

    /** False once this instance knows that the rows have moved into shards. */
    boolean isInUse() {
        return rows.tables().isInPlace();
    }

    /** Makes the call that fits where the rows are, and the other if they turn out to have moved. */
    <R> R either(Supplier<R> inPlace, Supplier<R> inShards) {
        return rows.tables().following(() -> isInUse() ? inPlace.get() : inShards.get());
    }

    /** The table as it was after the last DDL that the Databus has reported. */
    TableDescription description() {
        Long epoch = catalog.view().epochs().get(rows.tables().name());
        Described known = described;
        if (known == null || !Objects.equals(known.epoch(), epoch)) {
            known = new Described(epoch, TableDescription.of(table).orElseGet(() -> {
                // Fails as any statement on a missing table does, which makes the caller look for a move.
                table.database().work().query(Sql.of("SELECT 1 FROM " + table.quoted() + " LIMIT 0"), row -> true);
                return TableDescription.of(table)
                        .orElseThrow(() -> new TransientDataAccessResourceException(
                                table.name() + " is being replaced. Try again."));
            }));
            described = known;
        }
        return known.description();
    }

    /** Whether a key that the caches have no row for has none in MySQL either. */
    boolean isAbsenceSure() {
        return either(
                () -> showsAllChanges()
                        && description()
                                .column(key.name())
                                .filter(TableDescription.Column::isExact)
                                .isPresent(),
                () -> true);
    }

    // Start-up has checked this, and the table's owner may have altered it since.
    private boolean showsAllChanges() {
        TableDescription now = description();
        return now.isInnoDb()
                && now.cascades().isEmpty()
                && now.keys().stream().anyMatch(own -> own.isPrimary() && own.isOnly(key.name()));
    }

    /** The rows that may be cached under these keys. */
    Map<Object, @Nullable Object[]> load(List<Object> keys) {
        if (!showsAllChanges()) {
            return Map.of();
        }
        // Beyond ASCII, Debezium and MySQL do not always agree on what an old character set's bytes mean.
        boolean unicode = description()
                .column(key.name())
                .filter(column -> column.collation().startsWith("utf8"))
                .isPresent();
        Map<Object, @Nullable Object[]> found = rows(
                keys.stream()
                        .filter(one -> unicode
                                || !(one instanceof String text)
                                || text.chars().allMatch(c -> c < 128))
                        .toList(),
                Database::work);
        found.keySet().retainAll(new HashSet<>(keys));
        return found;
    }

    /** The rows that MySQL finds for these keys, each under the key that was asked for. */
    Map<Object, @Nullable Object[]> find(List<Object> keys, Function<Database, SqlRunner> via) {
        Map<Object, @Nullable Object[]> found = rows(keys, via);
        if (key.storage() == Storage.TEXT && !found.isEmpty()) {
            if (keys.size() == 1) {
                return Map.of(keys.get(0), found.values().iterator().next());
            }
            List<Object> others =
                    keys.stream().filter(one -> !found.containsKey(one)).toList();
            SqlRunner runner = via.apply(table.database());
            Chunks.of(others, FamilySql.KEYS_PER_LIST).stream()
                    .flatMap(chunk -> AdoptedSql.forValues(chunk, some -> spellings(some, runner)).stream())
                    .forEach(spelling -> Optional.ofNullable(found.get(spelling.getValue()))
                            .ifPresent(row -> found.put(spelling.getKey(), row)));
        }
        return found;
    }

    /** For each of the keys that has a row, how that row spells it. */
    private List<Map.Entry<Object, String>> spellings(List<Object> keys, SqlRunner runner) {
        var sql = new Sql();
        for (int i = 0; i < keys.size(); i++) {
            rows.sql()
                    .whereKeyIn(
                            sql.separate(" UNION ALL ")
                                    .append("SELECT " + i + "," + Sql.quote(key.name()) + " FROM " + table.quoted()),
                            List.of(keys.get(i)));
        }
        return runner.query(sql, row -> Map.entry(keys.get(row.getInt(1)), row.getString(2)));
    }

    /** By their keys as they are stored. */
    private Map<Object, @Nullable Object[]> rows(List<Object> keys, Function<Database, SqlRunner> via) {
        var found = new HashMap<Object, @Nullable Object[]>();
        AdoptedSql.forValues(keys, some -> List.of(rows.find(some, via, ""))).forEach(found::putAll);
        return found;
    }
}
