package io.tieredstore.listener;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One listener's parked changes in the catalog, oldest first. */
final class Parking {

    record Entry(long id, RawChange change, String error) {}

    private final Pool pool;
    private final String listener;
    private final List<ColumnDefinition> columns;

    Parking(Catalog catalog, Listener<?> listener) {
        this.pool = catalog.identity().home().work();
        this.listener = listener.name();
        this.columns = listener.entity().family().columns();
    }

    void add(List<Map.Entry<RawChange, String>> failed) {
        List<Sql> inserts = failed.stream()
                .map(entry -> Sql.of(
                        "INSERT INTO tiered_parked (listener, key_hash, error, content) VALUES (?, ?, ?, ?)",
                        listener,
                        entry.getKey().keyHash(),
                        Health.shorten(entry.getValue()),
                        entry.getKey().encode(columns)))
                .toList();
        pool.atomically(transaction -> transaction.commitWith(inserts));
    }

    /** The key hashes of these changes that have parked ones before them. */
    Set<Long> blockedAmong(List<RawChange> changes) {
        return new HashSet<>(pool.query(
                Sql.of("SELECT DISTINCT key_hash FROM tiered_parked WHERE listener = ? AND key_hash IN ", listener)
                        .tuple(changes.stream().map(RawChange::keyHash).toList()),
                row -> row.getLong(1)));
    }

    long count() {
        return pool.query(
                        Sql.of("SELECT COUNT(*) FROM tiered_parked WHERE listener = ?", listener),
                        row -> row.getLong(1))
                .get(0);
    }

    List<Entry> after(long id, int limit) {
        return pool.query(
                Sql.of(
                        "SELECT id, content, error FROM tiered_parked WHERE listener = ? AND id > ? ORDER BY id LIMIT ?",
                        listener,
                        id,
                        limit),
                row -> new Entry(row.getLong(1), RawChange.decode(row.getBytes(2), columns), row.getString(3)));
    }

    void remove(Entry entry) {
        pool.execute(Sql.of("DELETE FROM tiered_parked WHERE id = ?", entry.id()));
    }

    int removeAll(long keyHash) {
        return pool.execute(Sql.of("DELETE FROM tiered_parked WHERE listener = ? AND key_hash = ?", listener, keyHash));
    }

    void noteFailure(Entry entry, String error) {
        pool.execute(Sql.of("UPDATE tiered_parked SET error = ? WHERE id = ?", Health.shorten(error), entry.id()));
    }
}
