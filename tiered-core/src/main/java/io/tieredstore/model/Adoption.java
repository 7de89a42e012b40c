package io.tieredstore.model;

import java.util.List;

/**
 * The application's own table that an entity is served from, or was before it got shards.
 *
 * @param timestamps its TIMESTAMP columns, which SQL shows in the session's zone
 */
public record Adoption(String database, String table, List<String> timestamps) {

    /** In any case, because servers differ in how they keep and log the names of tables. */
    public boolean is(String inDatabase, String name) {
        return database.equals(inDatabase) && table.equalsIgnoreCase(name);
    }

    public boolean isTimestamp(String column) {
        return timestamps.stream().anyMatch(column::equalsIgnoreCase);
    }
}
