package io.tieredstore.binlog;

import io.tieredstore.catalog.CatalogView;
import io.tieredstore.model.Adoption;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What a reader takes from a binlog, besides heartbeats. The application's own tables are not decoded, unless adopted.
 *
 * @param families a regular expression, without commas, for the names of table families
 * @param pace the least time from one batch to the next, so that steady changes share their round trips
 * @param maxBatch the most events in a batch, which is also how many can be repeated after a crash
 * @param adopted the tables that those families have adopted, by family
 */
public record Capture(String families, Duration pace, int maxBatch, Map<String, Table> adopted) {

    public static final String HEARTBEAT_TABLE = "tiered_heartbeat";

    /** Its follower finds the adopted tables in the catalog. */
    public Capture(String families, Duration pace, int maxBatch) {
        this(families, pace, maxBatch, Map.of());
    }

    Capture withAdopted(CatalogView view, Primary primary) {
        var tables = new HashMap<String, Table>();
        view.families().forEach((name, stored) -> {
            Adoption adoption = stored.adoption();
            if (adoption != null && name.matches(families)) {
                primary.databases().stream()
                        .filter(database -> database.name().equals(adoption.database()))
                        .forEach(database -> tables.put(name, new Table(database, adoption.table())));
            }
        });
        return new Capture(families, pace, maxBatch, tables);
    }

    String tables(Database database) {
        return "(" + families + ")_\\d\\d\\d\\d(_\\d\\d\\d\\d+)?|" + HEARTBEAT_TABLE
                + adopted.values().stream()
                        .filter(table -> table.database().equals(database))
                        .map(table -> "|" + table.name())
                        .collect(Collectors.joining());
    }
}
