package io.tieredstore.catalog;

import io.tieredstore.sql.Table;

/** One table's change of name within its database. */
public record Rename(String database, String from, String to) {

    public static Rename of(Table table, String to) {
        return new Rename(table.database().name(), table.name(), to);
    }

    Rename reversed() {
        return new Rename(database, to, from);
    }
}
