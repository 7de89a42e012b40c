package io.tieredstore.cache;

import io.tieredstore.support.Meters;
import io.tieredstore.support.Tier;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** How many keys each tier has answered, and how long the tiers outside the process took. */
public final class ReadCounts {

    final LongAdder local = new LongAdder();
    private final LongAdder shared = new LongAdder();
    private final LongAdder database = new LongAdder();
    final LongConsumer sharedLatency;
    final LongConsumer loadLatency;

    public ReadCounts(Meters meters, String region) {
        Function<String, LongConsumer> latency = tier -> meters.timer(
                "tiered.read.latency",
                "Time of one look-up after a local miss, for one key or many",
                "entity",
                region,
                "tier",
                tier);
        this.sharedLatency = latency.apply("shared");
        this.loadLatency = latency.apply("mysql");
        Map.of("local", local, "shared", shared, "mysql", database)
                .forEach((tier, count) -> meters.counter(
                        "tiered.reads", "Keys read, by the tier that answered", count, "entity", region, "tier", tier));
    }

    public void fromDatabase(int keys) {
        database.add(keys);
    }

    void fromShared(int keys) {
        shared.add(keys);
        Tier.SHARED.answered();
    }
}
