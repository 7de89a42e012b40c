package io.tieredstore.cache;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;

/** Says what share of their limit the local caches should take, from how full the heap is after collections. */
final class HeapPressure {

    private static final double TIGHT = 0.85;
    private static final double ROOMY = 0.7;
    private static final double LEAST_SHARE = 1.0 / 16;

    // Only the pool of long-lived objects supports a threshold.
    private final List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP && pool.isUsageThresholdSupported())
            .toList();
    private double share = 1;
    private long lastLive;

    /** Call about once a second. */
    double share() {
        for (MemoryPoolMXBean pool : pools) {
            MemoryUsage collected = pool.getCollectionUsage();
            MemoryUsage now = pool.getUsage();
            if (collected != null && now.getMax() > 0) {
                double full = (double) Math.min(collected.getUsed(), now.getUsed()) / now.getMax();
                // What the last cut has freed shows only after another collection.
                if (full > TIGHT && collected.getUsed() != lastLive) {
                    share = Math.max(LEAST_SHARE, share / 2);
                } else if (full < ROOMY) {
                    share = Math.min(1, share * 1.25);
                }
                lastLive = collected.getUsed();
            }
        }
        return share;
    }
}
