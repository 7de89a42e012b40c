package io.tieredstore.cache;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;

/**
 * Until when one region's caches are proven right.
 *
 * <p>A proof is a nonce that this instance wrote to a database at a time of its own clock, and that came back behind
 * the invalidations of all earlier changes there. The oldest among the region's databases counts.
 */
final class Freshness {

    private final long maxStalenessNanos;
    private final long never;
    private final Map<String, Long> provenAtByDatabase = new HashMap<>();
    private volatile long provenAt;
    private volatile long epoch;

    Freshness(Duration maxStaleness) {
        this.maxStalenessNanos = maxStaleness.toNanos();
        this.never = System.nanoTime() - maxStalenessNanos;
        this.provenAt = never;
    }

    boolean isProven(long now) {
        return now - provenAt < maxStalenessNanos;
    }

    /** Whether the proof also vouches for a shared tier that was suspect at some time. */
    boolean covers(SharedTier tier, long now) {
        long at = provenAt;
        return now - at < maxStalenessNanos && at - tier.suspectSince() > 0;
    }

    /** Until when a value read from the primary at this time needs no proof. */
    long freshUntil(long loadedAt) {
        return loadedAt + maxStalenessNanos;
    }

    double secondsSinceProof() {
        return (System.nanoTime() - provenAt) / 1e9;
    }

    long epoch() {
        return epoch;
    }

    /** Returns whether the epoch moved. */
    synchronized boolean advanceEpoch(long to) {
        boolean moved = to > epoch;
        epoch = Math.max(epoch, to);
        return moved;
    }

    synchronized void prove(String database, long sentAt, Collection<String> needed) {
        provenAtByDatabase.merge(database, sentAt, (a, b) -> a - b > 0 ? a : b);
        long oldest = System.nanoTime();
        for (String name : needed) {
            long at = provenAtByDatabase.getOrDefault(name, never);
            oldest = at - oldest < 0 ? at : oldest;
        }
        provenAt = oldest;
    }
}
