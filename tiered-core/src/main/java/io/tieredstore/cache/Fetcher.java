package io.tieredstore.cache;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Gets what this instance does not have: from the shared tier if that is proven, and otherwise from MySQL.
 *
 * <p>A miss leaves a lease before MySQL is read, and the fill succeeds only if no invalidation has removed it. Other
 * readers wait for the holder, so a cold key costs the fleet one query.
 */
final class Fetcher<V> {

    private static final Duration ABSENCE_TTL = Duration.ofMinutes(1);
    private static final long LEASE_WAIT_NANOS = Duration.ofMillis(500).toNanos();
    private static final long MAX_PAUSE_NANOS = Duration.ofMillis(20).toNanos();

    private final Values<V> values;
    private final Duration ttl;
    private final Freshness freshness;
    private final SharedKeys names;
    private final ReadCounts counts;

    Fetcher(Values<V> values, Duration ttl, Freshness freshness, SharedKeys names, ReadCounts counts) {
        this.values = values;
        this.ttl = ttl;
        this.freshness = freshness;
        this.names = names;
        this.counts = counts;
    }

    /** Answers the reads that the tier can help with, and leaves the others open. */
    void fromShared(SharedTier tier, List<Read<V>> reads, long start) {
        long now = start;
        long pause = MAX_PAUSE_NANOS / 64;
        for (List<Read<V>> open = reads; freshness.covers(tier, now); now = System.nanoTime()) {
            open = round(tier, open, now);
            if (open.isEmpty() || now - start > LEASE_WAIT_NANOS) {
                return;
            }
            LockSupport.parkNanos(pause);
            pause = Math.min(MAX_PAUSE_NANOS, pause * 2);
        }
    }

    /** The entry that a read would use, without a lease if there is none. */
    Optional<Copy> peek(SharedTier tier, Object key) {
        long epoch = freshness.epoch();
        byte[] entry = freshness.covers(tier, System.nanoTime())
                ? tier.get(List.of(names.of(key))).get(0)
                : null;
        return Optional.ofNullable(entry)
                .filter(found -> SharedEntry.isLive(found, epoch, values.fingerprint())
                        && freshness.covers(tier, System.nanoTime()))
                .map(found -> new Copy(
                        Copy.SHARED,
                        Copy.checksumOf(SharedEntry.isAbsence(found) ? null : found, SharedEntry.VALUE_OFFSET),
                        SharedEntry.expiryMillis(found)));
    }

    /** Returns the reads whose lease someone else holds. */
    private List<Read<V>> round(SharedTier tier, List<Read<V>> reads, long start) {
        long epoch = freshness.epoch();
        var keys = new ArrayList<byte[]>(reads.size());
        for (Read<V> read : reads) {
            keys.add(names.of(read.key));
        }
        List<byte @Nullable []> entries;
        try {
            entries = tier.get(keys);
        } catch (RuntimeException e) {
            return giveUp(tier, e);
        }
        long now = System.nanoTime();
        counts.sharedLatency.record(now - start, TimeUnit.NANOSECONDS);
        // Again, because the answer may have come from a server that returned with old data.
        if (!freshness.covers(tier, now)) {
            return List.of();
        }
        long nowMillis = System.currentTimeMillis();
        long fingerprint = values.fingerprint();
        var waiting = new ArrayList<Read<V>>();
        var missed = new ArrayList<Read<V>>();
        var dead = new ArrayList<byte[]>();
        for (int i = 0; i < reads.size(); i++) {
            byte[] entry = entries.get(i);
            if (entry != null && SharedEntry.isLive(entry, epoch, fingerprint)) {
                reads.get(i).result = adopt(entry, now, nowMillis);
            } else if (entry != null && SharedEntry.isLease(entry)) {
                waiting.add(reads.get(i));
            } else {
                missed.add(reads.get(i));
                if (entry != null) {
                    dead.add(keys.get(i));
                }
            }
        }
        counts.shared.add(reads.size() - waiting.size() - missed.size());
        if (!missed.isEmpty()) {
            waiting.addAll(leaseAndLoad(tier, missed, dead, epoch));
        }
        return waiting;
    }

    // The local copy ends with the shared one, so that the two lifetimes do not add up.
    private Loaded<V> adopt(byte[] entry, long now, long nowMillis) {
        boolean absent = SharedEntry.isAbsence(entry);
        long left = Math.min(
                SharedEntry.expiryMillis(entry) - nowMillis, ttl(absent).toMillis());
        return new Loaded<>(
                values,
                absent ? null : entry,
                SharedEntry.VALUE_OFFSET,
                now + TimeUnit.MILLISECONDS.toNanos(Math.max(left, 0)),
                now);
    }

    private List<Read<V>> leaseAndLoad(SharedTier tier, List<Read<V>> missed, List<byte[]> dead, long epoch) {
        byte[] token = SharedEntry.newLease();
        boolean[] won;
        try {
            won = tier.lease(missed.stream().map(read -> names.of(read.key)).toList(), dead, token);
        } catch (RuntimeException e) {
            return giveUp(tier, e);
        }
        var held = new ArrayList<Read<V>>();
        var lost = new ArrayList<Read<V>>();
        for (int i = 0; i < won.length; i++) {
            (won[i] ? held : lost).add(missed.get(i));
        }
        Map<Object, byte[]> found = null;
        try {
            found = fromPrimary(held);
        } finally {
            fill(tier, held, found, token, epoch);
        }
        return lost;
    }

    /** If the load failed, {@code found} is null and the leases are given back. */
    private void fill(
            SharedTier tier, List<Read<V>> held, @Nullable Map<Object, byte[]> found, byte[] token, long epoch) {
        try {
            for (Read<V> read : held) {
                byte[] value = found == null ? null : found.get(read.key);
                Duration life = jittered(ttl(value == null));
                byte[] entry = SharedEntry.of(
                        value, epoch, values.fingerprint(), System.currentTimeMillis() + life.toMillis());
                boolean keep = found != null && entry.length <= SharedTier.MAX_VALUE_BYTES;
                tier.fill(names.of(read.key), token, keep ? entry : null, life);
            }
        } catch (RuntimeException e) {
            giveUp(tier, e);
        }
    }

    private List<Read<V>> giveUp(SharedTier tier, RuntimeException failure) {
        // One caller's interruption says nothing about the tier.
        if (!Thread.currentThread().isInterrupted()) {
            tier.failed(failure);
        }
        return List.of();
    }

    Map<Object, byte[]> fromPrimary(List<Read<V>> reads) {
        if (reads.isEmpty()) {
            return Map.of();
        }
        long start = System.nanoTime();
        Map<Object, byte[]> found =
                values.load(reads.stream().map(read -> read.key).toList());
        counts.loadLatency.record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
        counts.fromDatabase(reads.size());
        for (Read<V> read : reads) {
            byte[] value = found.get(read.key);
            read.result = new Loaded<>(
                    values, value, 0, start + jittered(ttl(value == null)).toNanos(), freshness.freshUntil(start));
        }
        return found;
    }

    private Duration ttl(boolean absent) {
        return absent && ttl.compareTo(ABSENCE_TTL) > 0 ? ABSENCE_TTL : ttl;
    }

    private static Duration jittered(Duration ttl) {
        return Duration.ofNanos(
                (long) (ttl.toNanos() * ThreadLocalRandom.current().nextDouble(0.9, 1)));
    }
}
