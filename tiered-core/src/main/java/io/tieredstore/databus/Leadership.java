package io.tieredstore.databus;

import io.tieredstore.binlog.BinlogFollower;
import io.tieredstore.binlog.Capture;
import io.tieredstore.binlog.Primary;
import io.tieredstore.cache.Caches;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Election;
import io.tieredstore.support.Meters;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;

/**
 * One instance's time as the one that invalidates for a primary. Two at once do no harm, since invalidating twice is safe,
 * so it goes on while the catalog is out of reach.
 */
final class Leadership implements Election.Term {

    private static final Capture EVERY_FAMILY = new Capture("[a-z][a-z0-9_]*", Duration.ofMillis(10), 4096);

    private final Catalog catalog;
    private final BinlogFollower follower;

    private Leadership(Primary primary, Catalog catalog, String checkpoint, Invalidator invalidator) {
        this.catalog = catalog;
        this.follower = new BinlogFollower("The Databus", primary, EVERY_FAMILY, catalog, checkpoint, invalidator);
    }

    static Election standFor(Primary primary, Catalog catalog, Caches caches, Meters meters) {
        String name = primary.first().name();
        var gaps = new LongAdder();
        var election = new Election(
                catalog,
                "databus:" + name,
                (self, checkpoint) -> new Leadership(
                        primary,
                        catalog,
                        checkpoint,
                        new Invalidator(primary, catalog, caches.newBroadcaster(), gaps)));
        meters.counter("tiered.databus.gaps", "Times that part of a binlog was lost", gaps, "database", name);
        meters.gauge(
                "tiered.databus.leader",
                "1 on the instance that follows the binlog",
                () -> election.isElected() ? 1 : 0,
                "database",
                name);
        return election;
    }

    @Override
    public void tick() {
        follower.tick();
        // Proofs name the revision that the leader knows, and a new instance waits for its own.
        catalog.refresh();
    }

    @Override
    public String state() {
        return follower.checkpoint();
    }

    @Override
    public void close() {
        follower.close();
    }
}
