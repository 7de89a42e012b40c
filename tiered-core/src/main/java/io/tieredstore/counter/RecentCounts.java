package io.tieredstore.counter;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What this instance has lately read. Its own changes update it, in the order in which Redis made them. */
final class RecentCounts {

    private static final int MAX_KEYS = 50_000;

    private record Seen(Counts counts, long askedAt) {}

    private final long maxAgeNanos;
    private final Cache<Object, Seen> seen =
            Caffeine.newBuilder().maximumSize(MAX_KEYS).executor(Runnable::run).build();

    RecentCounts(Duration maxAge) {
        this.maxAgeNanos = maxAge.toNanos();
    }

    @Nullable
    Counts get(Object key) {
        Seen entry = maxAgeNanos == 0 ? null : seen.getIfPresent(key);
        return entry != null && System.nanoTime() - entry.askedAt() < maxAgeNanos ? entry.counts() : null;
    }

    /** A write alone does not make a key worth keeping. */
    void learn(Step step, Counts counts, long askedAt) {
        if (maxAgeNanos == 0) {
            return;
        }
        if (step.writes()) {
            seen.asMap().replace(step.key(), new Seen(counts, askedAt));
        } else {
            seen.put(step.key(), new Seen(counts, askedAt));
        }
    }

    void forget(Object key) {
        seen.invalidate(key);
    }

    void clear() {
        seen.invalidateAll();
    }
}
