package io.tieredstore.databus;

import io.tieredstore.binlog.BinlogFollower;
import io.tieredstore.binlog.Capture;
import io.tieredstore.binlog.Primary;
import io.tieredstore.binlog.Trouble;
import io.tieredstore.cache.Caches;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Election;
import io.tieredstore.support.Meters;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;

/**
 * One instance's time as the one that invalidates for a primary. Two at once do no harm, since invalidating twice is safe,
 * so it goes on while the catalog is out of reach. One that cannot reach its primary or Redis gives way to any that can.
 */
final class Leadership implements Election.Term {

    private static final Capture EVERY_FAMILY = new Capture("[a-z][a-z0-9_]*", Duration.ofMillis(10), 4096);

    private static final Duration PATIENCE_IF_UNABLE = Duration.ofSeconds(1);

    /** For a cause that another instance may share, so that the lease does not race round the fleet. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final BooleanSupplier able;
    private final BinlogFollower follower;

    private Leadership(
            Primary primary, Catalog catalog, String checkpoint, Invalidator invalidator, BooleanSupplier able) {
        this.able = able;
        this.follower = new BinlogFollower("The Databus", primary, EVERY_FAMILY, catalog, checkpoint, invalidator);
    }

    static Election standFor(Primary primary, Catalog catalog, Caches caches, Meters meters) {
        String name = primary.first().name();
        var gaps = new LongAdder();
        BooleanSupplier able = () -> primary.first().isUp() && caches.canBroadcast();
        var election = new Election(
                catalog,
                "databus:" + name,
                able,
                (self, checkpoint) -> new Leadership(
                        primary,
                        catalog,
                        checkpoint,
                        new Invalidator(primary, catalog, caches.newBroadcaster(), gaps),
                        able));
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
    }

    @Override
    public boolean givesWay() {
        Duration stuck = follower.trouble().map(Trouble::duration).orElse(Duration.ZERO);
        return stuck.compareTo(PATIENCE) > 0 || (stuck.compareTo(PATIENCE_IF_UNABLE) > 0 && !able.getAsBoolean());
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
