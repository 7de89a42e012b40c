package io.tieredstore.cache;

import io.tieredstore.support.Meters;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** How many keys each tier has answered. */
public final class ReadCounts {

    final LongAdder local = new LongAdder();
    final LongAdder shared = new LongAdder();
    private final LongAdder database = new LongAdder();

    public ReadCounts(Meters meters, String region) {
        Map.of("local", local, "shared", shared, "mysql", database)
                .forEach((tier, count) -> meters.counter(
                        "tiered.reads", "Keys read, by the tier that answered", count, "entity", region, "tier", tier));
    }

    public void fromDatabase(int keys) {
        database.add(keys);
    }
}
