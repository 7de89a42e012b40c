package io.tieredstore.databus;

import io.tieredstore.binlog.BinlogRequirements;
import io.tieredstore.binlog.Primary;
import io.tieredstore.cache.Caches;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.sql.Databases;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Meters;
import java.time.Duration;

/** This instance's part in the Databus: it sends nonces to every primary, and stands ready to follow each. */
public final class Databus implements AutoCloseable {

    private final Closer closer = new Closer();

    public Databus(Catalog catalog, Caches caches, Duration maxStaleness, boolean enabled, Meters meters) {
        if (enabled) {
            Primary.of(catalog.databases().all())
                    .forEach(primary -> closer.add(Leadership.standFor(primary, catalog, caches, meters)));
        }
        closer.add(new Heartbeats(catalog.databases(), caches, maxStaleness, enabled, meters));
    }

    /** Stops start-up if a binlog is off, incomplete or not granted. */
    public static void checkRequirements(Databases databases) {
        Primary.of(databases.all()).forEach(BinlogRequirements::checkAll);
    }

    @Override
    public void close() {
        closer.close();
    }
}
