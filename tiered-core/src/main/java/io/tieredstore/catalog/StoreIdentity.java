package io.tieredstore.catalog;

import io.tieredstore.id.IdLayout;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Hashes;
import io.tieredstore.support.TieredConfigurationException;
import java.util.LinkedHashMap;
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

    private record Marker(int format, String store, String name, String home, String idLayout) {}

    static StoreIdentity open(Databases databases, IdLayout layout) {
        String idLayout = "epoch=" + layout.epoch() + ", flag-bits=" + layout.flagBits() + ", worker-bits="
                + layout.workerBits() + ", sequence-bits=" + layout.sequenceBits();
        var markers = new LinkedHashMap<Database, Marker>();
        databases.all().forEach(database -> read(database).ifPresent(marker -> markers.put(database, marker)));
        markers.forEach(StoreIdentity::checkName);
        String homeName = homeAmong(markers.values().stream(), databases);
        Database home = databases.get(homeName, "The catalog");
        if (markers.isEmpty()) {
            mark(home, new Marker(FORMAT, UUID.randomUUID().toString(), homeName, homeName, idLayout));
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
                mark(database, new Marker(FORMAT, store.store(), database.name(), homeName, idLayout));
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

    /** The name of the database that has the catalog, or would get it. It changes nothing. */
    public static String homeOf(Databases databases) {
        return homeAmong(databases.all().stream().flatMap(database -> read(database).stream()), databases);
    }

    private static String homeAmong(Stream<Marker> markers, Databases databases) {
        return markers.map(Marker::home).findFirst().orElse(databases.names().get(0));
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
    private static void mark(Database database, Marker marker) {
        CatalogTables.missing(database, marker.name().equals(marker.home()))
                .forEach(create -> TableDdl.run(database, create));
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
