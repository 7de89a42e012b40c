package io.tieredstore.cache;

import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Until when one region's caches are proven right.
 *
 * <p>A proof is a nonce that this instance wrote to a database at a time of its own clock, and that came back behind
 * the invalidations of all earlier changes there. The oldest among the region's databases counts.
 */
final class Freshness {

    /**
     * @param at when the nonce was written, by {@link System#nanoTime()}
     * @param slotsVersion of the {@link SlotMap} that the Databus went by
     */
    record Proof(long at, long slotsVersion) {}

    private final long maxStalenessNanos;
    private final Proof never;
    private final Map<String, Proof> byDatabase = new HashMap<>();
    private volatile Proof proof;

    // The same as the proof has, one step nearer for a local hit.
    private volatile long provenAt;

    private volatile long epoch;

    Freshness(Duration maxStaleness) {
        this.maxStalenessNanos = maxStaleness.toNanos();
        this.never = new Proof(System.nanoTime() - maxStalenessNanos, 0);
        this.proof = never;
        this.provenAt = never.at;
    }

    boolean isProven(long now) {
        return now - provenAt < maxStalenessNanos;
    }

    /** The proof, unless it has run out. */
    @Nullable
    Proof proof(long now) {
        Proof latest = proof;
        return now - latest.at < maxStalenessNanos ? latest : null;
    }

    /** Whether the proof also vouches for all servers of a shared tier that answer. */
    boolean covers(SharedTier tier, long now) {
        Proof latest = proof(now);
        return latest != null && tier.isCoveredBy(latest);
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

    synchronized void prove(String database, Proof returned, Collection<String> needed) {
        byDatabase.merge(database, returned, (a, b) -> a.at - b.at > 0 ? a : b);
        long oldest = System.nanoTime();
        long version = Long.MAX_VALUE;
        for (String name : needed) {
            Proof one = byDatabase.getOrDefault(name, never);
            oldest = one.at - oldest < 0 ? one.at : oldest;
            version = Math.min(version, one.slotsVersion);
        }
        proof = new Proof(oldest, version);
        provenAt = oldest;
    }
}
