package io.tieredstore.cache;

import io.tieredstore.support.Meters;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks one region's promise on a sample of the keys that change.
 *
 * <p>Once the staleness bound has passed, it compares each tier with MySQL. An entry that differs may just have been
 * overtaken by another change, so it is stale only if it is still served a whole bound later. It is then dropped everywhere.
 */
final class Auditor {

    private record Due(long at, Object key, List<Copy> suspects) {}

    private static final Logger LOG = LoggerFactory.getLogger(Auditor.class);
    private static final int MAX_WAITING = 10_000;

    private final String region;
    private final ReadThrough<?> cache;
    private final long boundNanos;
    private final Deque<Due> waiting = new ArrayDeque<>();
    private final LongAdder checked = new LongAdder();
    private final LongAdder stale = new LongAdder();

    Auditor(String region, ReadThrough<?> cache, Duration maxStaleness, Meters meters) {
        this.region = region;
        this.cache = cache;
        this.boundNanos = maxStaleness.toNanos();
        meters.counter("tiered.audit.checked", "Cache entries compared with MySQL", checked, "entity", region);
        meters.counter(
                "tiered.audit.stale", "Cache entries that outlived the staleness bound", stale, "entity", region);
        meters.gauge(
                "tiered.consistency.rate",
                "Share of the compared entries that kept the staleness bound",
                () -> 1 - stale.doubleValue() / Math.max(1, checked.sum()),
                "entity",
                region);
    }

    /** Call about once a second, from one thread. */
    void tick() {
        cache.takeChangedSample().forEach(this::sample);
        while (!waiting.isEmpty() && System.nanoTime() - waiting.element().at() >= 0) {
            Due due = waiting.remove();
            List<Copy> copies = cache.copies(due.key());
            if (due.suspects().isEmpty()) {
                compare(due.key(), copies);
            } else {
                judge(
                        due.key(),
                        copies.stream().filter(due.suspects()::contains).toList());
            }
        }
    }

    // The tiers were read first, so none can have something newer than MySQL gives now.
    private void compare(Object key, List<Copy> copies) {
        if (!copies.isEmpty()) {
            int truth = cache.checksumInDatabase(key);
            List<Copy> differing =
                    copies.stream().filter(copy -> copy.checksum() != truth).toList();
            checked.add(copies.size());
            if (!differing.isEmpty()) {
                waiting.add(new Due(System.nanoTime() + boundNanos, key, differing));
            }
        }
    }

    private void judge(Object key, List<Copy> outlived) {
        if (!outlived.isEmpty()) {
            cache.beginWrite(List.of(key)).run();
            stale.add(outlived.size());
            LOG.warn(
                    "An entry of '{}' was stale in {} and has been dropped. Look for changes that leave no row event.",
                    region,
                    outlived.stream().map(Copy::tier).toList());
        }
    }

    private void sample(Object key) {
        if (waiting.size() < MAX_WAITING) {
            waiting.add(new Due(System.nanoTime() + boundNanos, key, List.of()));
        }
    }
}
