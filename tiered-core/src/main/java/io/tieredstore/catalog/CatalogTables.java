package io.tieredstore.catalog;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Stream;

/** The library's own tables. {@link StoreIdentity} has their format's version. */
public final class CatalogTables {

    private static final List<String> IN_EVERY_DATABASE = List.of(
            "tiered_heartbeat (instance BIGINT PRIMARY KEY, sent_at BIGINT NOT NULL, written DATETIME NOT NULL)",
            "tiered_database (one TINYINT PRIMARY KEY, format INT NOT NULL, store VARCHAR(36) NOT NULL,"
                    + " name VARCHAR(40) NOT NULL, home VARCHAR(40) NOT NULL, id_layout VARCHAR(200) NOT NULL,"
                    + " primary_server VARCHAR(300) NOT NULL, term BIGINT NOT NULL, promoted_at BIGINT NOT NULL)");

    private static final List<String> IN_HOME = List.of(
            "tiered_setting (name VARCHAR(200) PRIMARY KEY, value MEDIUMTEXT NOT NULL)",
            "tiered_parked (id BIGINT AUTO_INCREMENT PRIMARY KEY, listener VARCHAR(100) NOT NULL, key_hash BIGINT NOT NULL,"
                    + " error TEXT NOT NULL, content LONGBLOB NOT NULL, KEY (listener, key_hash), KEY (listener, id))",
            "tiered_family (name VARCHAR(64) PRIMARY KEY, definition MEDIUMTEXT NOT NULL, epoch BIGINT NOT NULL,"
                    + " switches BIGINT NOT NULL)",
            "tiered_period (family VARCHAR(64), period INT, shards INT NOT NULL, placement MEDIUMTEXT NOT NULL,"
                    + " ready BOOLEAN NOT NULL, switched DATETIME(6), PRIMARY KEY (family, period))",
            "tiered_lease (name VARCHAR(150) PRIMARY KEY, holder VARCHAR(36) NOT NULL, expires DATETIME(6) NOT NULL,"
                    + " state TEXT NOT NULL)",
            "tiered_id_allotment (day BIGINT PRIMARY KEY, allotted BIGINT NOT NULL, first_term BIGINT NOT NULL)",
            "tiered_dropped (id BIGINT PRIMARY KEY, content MEDIUMTEXT NOT NULL, dropped DATETIME(6) NOT NULL)",
            "tiered_instance (id VARCHAR(36) PRIMARY KEY, declares MEDIUMTEXT NOT NULL, seen DATETIME(6) NOT NULL)",
            "tiered_job (id BIGINT AUTO_INCREMENT PRIMARY KEY, task TEXT NOT NULL, plan MEDIUMTEXT NOT NULL,"
                    + " state VARCHAR(20) NOT NULL, rows_per_second INT NOT NULL, rows_done BIGINT NOT NULL DEFAULT 0,"
                    + " seconds_left BIGINT, message TEXT NOT NULL, memo MEDIUMTEXT NOT NULL,"
                    + " created DATETIME(6) NOT NULL, updated DATETIME(6) NOT NULL, KEY (state))",
            "tiered_audit (id BIGINT AUTO_INCREMENT PRIMARY KEY, at DATETIME(6) NOT NULL, actor VARCHAR(200) NOT NULL,"
                    + " action TEXT NOT NULL)");

    private CatalogTables() {}

    /** The statements that make those which the database lacks. */
    public static List<String> missing(Database database, boolean home) {
        var statements = new LinkedHashMap<Table, String>();
        Stream.concat(home ? IN_HOME.stream() : Stream.empty(), IN_EVERY_DATABASE.stream())
                .forEach(table -> statements.put(
                        new Table(database, table.substring(0, table.indexOf(' '))),
                        "CREATE TABLE IF NOT EXISTS " + table + database.tableOptions()));
        statements.keySet().removeAll(TableFacts.existing(statements.keySet()));
        return List.copyOf(statements.values());
    }
}
