package io.tieredstore.catalog;

import io.tieredstore.id.IdLayout;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Hashes;
import io.tieredstore.support.TieredConfigurationException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Finds or founds the store that the configured databases belong to. Each database is marked with the store and its own
 * name, so that reordered or swapped URLs cannot make rows seem absent.
 *
 * @param id differs between any two stores, also between a database and its copy under another name
 * @param home the database with the catalog's tables
 */
public record StoreIdentity(String id, Database home) {

    /** The version of the catalog's tables, and of the routing and id formats. */
    private static final int FORMAT = 1;

    private static final List<String> IN_EVERY_DATABASE = List.of(
            "tiered_heartbeat (instance BIGINT PRIMARY KEY, sent_at BIGINT NOT NULL, written DATETIME NOT NULL)",
            "tiered_database (one TINYINT PRIMARY KEY, format INT NOT NULL, store VARCHAR(36) NOT NULL,"
                    + " name VARCHAR(40) NOT NULL, home VARCHAR(40) NOT NULL, id_layout VARCHAR(200) NOT NULL,"
                    + " primary_server VARCHAR(300) NOT NULL, term BIGINT NOT NULL, promoted_at BIGINT NOT NULL)");

    private static final List<String> IN_HOME = List.of(
            "tiered_setting (name VARCHAR(200) PRIMARY KEY, value MEDIUMTEXT NOT NULL)",
            "tiered_parked (id BIGINT AUTO_INCREMENT PRIMARY KEY, listener VARCHAR(100) NOT NULL, key_hash BIGINT NOT NULL,"
                    + " error TEXT NOT NULL, content LONGBLOB NOT NULL, KEY (listener, key_hash), KEY (listener, id))",
            "tiered_family (name VARCHAR(64) PRIMARY KEY, definition MEDIUMTEXT NOT NULL, epoch BIGINT NOT NULL)",
            "tiered_period (family VARCHAR(64), period INT, shards INT NOT NULL, placement TEXT NOT NULL,"
                    + " ready BOOLEAN NOT NULL, PRIMARY KEY (family, period))",
            "tiered_lease (name VARCHAR(150) PRIMARY KEY, holder VARCHAR(36) NOT NULL, expires DATETIME(6) NOT NULL,"
                    + " state TEXT NOT NULL)",
            "tiered_id_allotment (day BIGINT PRIMARY KEY, allotted BIGINT NOT NULL, first_term BIGINT NOT NULL)");

    private record Marker(int format, String store, String name, String home, String idLayout) {}

    public static StoreIdentity open(Databases databases, IdLayout layout) {
        String idLayout = "epoch=" + layout.epoch() + ", flag-bits=" + layout.flagBits() + ", worker-bits="
                + layout.workerBits() + ", sequence-bits=" + layout.sequenceBits();
        var markers = new LinkedHashMap<Database, Marker>();
        databases.all().forEach(database -> read(database).ifPresent(marker -> markers.put(database, marker)));
        markers.forEach(StoreIdentity::checkName);
        String homeName = markers.values().stream()
                .map(Marker::home)
                .findFirst()
                .orElse(databases.names().get(0));
        Database home = databases.get(homeName, "The catalog");
        if (markers.isEmpty()) {
            mark(home, IN_HOME, new Marker(FORMAT, UUID.randomUUID().toString(), homeName, homeName, idLayout));
        }
        Marker store = read(home)
                .orElseThrow(() -> new TieredConfigurationException(
                        "Database '" + homeName + "' should hold the catalog, and has none.",
                        "Correct its URL, or restore it from a backup."));
        if (!store.idLayout().equals(idLayout)) {
            throw new TieredConfigurationException(
                    "The id layout is " + idLayout + ", but the stored ids have " + store.idLayout() + ".",
                    "Restore those values under tiered.ids. To change them, copy the rows into a new store.");
        }
        for (Database database : databases.all()) {
            if (!database.equals(home) && !markers.containsKey(database)) {
                mark(database, List.of(), new Marker(FORMAT, store.store(), database.name(), homeName, idLayout));
            }
            if (!read(database).orElseThrow().store().equals(store.store())) {
                throw new TieredConfigurationException(
                        "Database '" + database.name() + "' belongs to another store than '" + homeName + "'.",
                        "Correct its URL, or give it an empty database.");
            }
        }
        return new StoreIdentity(
                Long.toUnsignedString(Hashes.of(store.store() + home.location().schema()), 36), home);
    }

    private static void checkName(Database database, Marker marker) {
        if (marker.format() > FORMAT) {
            throw new TieredConfigurationException(
                    "Database '" + database.name() + "' has format " + marker.format()
                            + ", and this release reads up to " + FORMAT + ".",
                    "Upgrade Tiered Store.");
        }
        if (!marker.name().equals(database.name())) {
            throw new TieredConfigurationException(
                    "The database configured as '" + database.name() + "' is known to the catalog as '" + marker.name()
                            + "'.",
                    "Configure its URL as tiered.databases." + marker.name() + ".url.");
        }
    }

    private static Optional<Marker> read(Database database) {
        boolean marked = !database.work()
                .query(Sql.of("SHOW TABLES LIKE 'tiered\\_database'"), row -> true)
                .isEmpty();
        return !marked
                ? Optional.empty()
                : database.work()
                        .queryOne(
                                Sql.of("SELECT format, store, name, home, id_layout FROM tiered_database"),
                                row -> new Marker(
                                        row.getInt(1),
                                        row.getString(2),
                                        row.getString(3),
                                        row.getString(4),
                                        row.getString(5)));
    }

    // The marker comes last, so it also says that the tables exist.
    private static void mark(Database database, List<String> moreTables, Marker marker) {
        Stream.concat(moreTables.stream(), IN_EVERY_DATABASE.stream())
                .forEach(table ->
                        TableDdl.run(database, "CREATE TABLE IF NOT EXISTS " + table + database.tableOptions()));
        database.work()
                .execute(Sql.of(
                        "INSERT INTO tiered_database VALUES (1, ?, ?, ?, ?, ?, ?, 0, 0) ON DUPLICATE KEY UPDATE one = 1",
                        marker.format(),
                        marker.store(),
                        marker.name(),
                        marker.home(),
                        marker.idLayout(),
                        database.primary().id()));
    }
}
