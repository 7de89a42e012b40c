package io.tieredstore.catalog;

import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Texts by name, in the catalog. */
public final class Settings {

    private final Pool pool;

    Settings(Pool pool) {
        this.pool = pool;
    }

    /** The settings whose names start so, by the rest of their names. */
    Map<String, String> startingWith(String prefix) {
        var found = new TreeMap<String, String>();
        pool.query(
                Sql.of("SELECT name, value FROM tiered_setting WHERE name LIKE ?", prefix.replace("_", "\\_") + "%"),
                row -> Optional.ofNullable(found.put(row.getString(1).substring(prefix.length()), row.getString(2))));
        return found;
    }

    public Optional<String> get(String name) {
        return pool.queryOne(Sql.of("SELECT value FROM tiered_setting WHERE name = ?", name), row -> row.getString(1));
    }

    public void put(String name, String value) {
        pool.execute(putStatement(name, value));
    }

    static Sql putStatement(String name, String value) {
        return Sql.of("INSERT INTO tiered_setting VALUES (?, ?) ON DUPLICATE KEY UPDATE value = ?", name, value, value);
    }

    public void remove(String name) {
        pool.execute(removeStatement(name));
    }

    static Sql removeStatement(String name) {
        return Sql.of("DELETE FROM tiered_setting WHERE name = ?", name);
    }

    /** The setting, which gets this value if it has none. */
    public String getOrPut(String name, String value) {
        return get(name).orElseGet(() -> {
            pool.execute(Sql.of(
                    "INSERT INTO tiered_setting VALUES (?, ?) ON DUPLICATE KEY UPDATE name = name", name, value));
            return get(name).orElseThrow();
        });
    }

    /** Changes the setting only if it is still as expected, and returns whether it was. */
    public boolean replace(String name, String expected, String value) {
        return pool.execute(Sql.of(
                        "UPDATE tiered_setting SET value = ? WHERE name = ? AND value = ?", value, name, expected))
                == 1;
    }
}
