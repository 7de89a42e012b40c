package io.tieredstore.cache;

import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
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

    // With one more call of SharedTier.TIMEOUT, a read spends under a second on the tier whatever happens.
    private static final long PATIENCE_NANOS = Duration.ofMillis(500).toNanos();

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

    /** One key in the shared tier. Its stamp is the fingerprint and the slot's epoch in one, since both must be equal. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Lookup<V>(Read<V> read, byte[] name, long stamp) {}

    /** The look-ups of one round on one node. */
    private static final class Share<V> {
        final CacheNode node;
        final List<Lookup<V>> lookups = new ArrayList<>();
        final List<byte[]> names = new ArrayList<>();
        final List<Lookup<V>> missed = new ArrayList<>();
        final List<byte[]> dead = new ArrayList<>();
        final List<Lookup<V>> held = new ArrayList<>();

        @Nullable
        Future<List<byte @Nullable []>> entries;

        Share(CacheNode node) {
            this.node = node;
        }
    }

    /** Answers the reads that the tier can help with, and leaves the others open. */
    void fromShared(SharedTier tier, List<Read<V>> reads, long start) {
        long pause = MAX_PAUSE_NANOS / 64;
        List<Read<V>> open = reads;
        for (long now = start; now - start < PATIENCE_NANOS; now = System.nanoTime()) {
            open = round(tier, open, now, start + PATIENCE_NANOS);
            if (open.isEmpty()) {
                return;
            }
            LockSupport.parkNanos(pause);
            pause = Math.min(MAX_PAUSE_NANOS, pause * 2);
        }
    }

    /** The entry that a read would use, without a lease if there is none. */
    Optional<Copy> peek(SharedTier tier, Object key) {
        List<Share<V>> shares = share(tier, List.of(new Read<>(key)), System.nanoTime());
        long epoch = freshness.epoch();
        return shares.stream()
                .flatMap(share -> share.node.get(share.names).stream()
                        .filter(found -> found != null && SharedEntry.isLive(found, epoch, share.lookups.get(0).stamp)))
                .findFirst()
                .map(found -> new Copy(
                        Copy.SHARED,
                        Copy.checksumOf(SharedEntry.isAbsence(found) ? null : found, SharedEntry.VALUE_OFFSET),
                        SharedEntry.expiryMillis(found)));
    }

    /** Returns the reads whose lease someone else holds. No call to the tier begins after {@code deadline}. */
    private List<Read<V>> round(SharedTier tier, List<Read<V>> reads, long start, long deadline) {
        List<Share<V>> shares = share(tier, reads, start);
        if (shares.isEmpty()) {
            return List.of();
        }
        long epoch = freshness.epoch();
        if (shares.size() > 1) {
            shares.forEach(share -> share.entries = share.node.startGet(share.names));
        }
        var waiting = new ArrayList<Read<V>>();
        boolean missed = false;
        long now = start;
        for (Share<V> share : shares) {
            List<byte @Nullable []> entries = entries(share, now - start);
            now = System.nanoTime();
            if (entries != null) {
                sort(share, entries, epoch, now, waiting);
                missed |= !share.missed.isEmpty();
            }
        }
        counts.sharedLatency.accept(now - start);
        if (missed) {
            leaseAndLoad(shares, epoch, deadline, waiting);
        }
        return waiting;
    }

    /** Groups the reads by node, and leaves out those whose slot is not proven. */
    private List<Share<V>> share(SharedTier tier, List<Read<V>> reads, long now) {
        Freshness.Proof proof = freshness.proof(now);
        if (proof == null) {
            return List.of();
        }
        SlotMap map = tier.ledger.map();
        long fingerprint = values.fingerprint();
        var shares = new ArrayList<Share<V>>(1);
        for (Read<V> read : reads) {
            byte[] name = names.of(read.key);
            int slot = tier.slotOf(name);
            CacheNode node = tier.trusted(slot, map, proof);
            if (node != null) {
                Share<V> share = shareOf(node, shares);
                share.lookups.add(new Lookup<>(read, name, fingerprint ^ map.epoch(slot)));
                share.names.add(name);
            }
        }
        return shares;
    }

    private Share<V> shareOf(CacheNode node, List<Share<V>> shares) {
        for (Share<V> share : shares) {
            if (share.node.equals(node)) {
                return share;
            }
        }
        var added = new Share<V>(node);
        shares.add(added);
        return added;
    }

    private @Nullable List<byte @Nullable []> entries(Share<V> share, long waitedNanos) {
        try {
            return share.entries == null
                    ? share.node.get(share.names)
                    : Waits.await(share.entries, SharedTier.TIMEOUT.minusNanos(waitedNanos), "the shared cache");
        } catch (RuntimeException e) {
            share.node.failed(e);
            return null;
        }
    }

    private void sort(Share<V> share, List<byte @Nullable []> entries, long epoch, long now, List<Read<V>> waiting) {
        long nowMillis = System.currentTimeMillis();
        int hits = 0;
        for (int i = 0; i < entries.size(); i++) {
            Lookup<V> lookup = share.lookups.get(i);
            byte[] entry = entries.get(i);
            if (entry != null && SharedEntry.isLive(entry, epoch, lookup.stamp)) {
                lookup.read.result = adopt(entry, now, nowMillis);
                hits++;
            } else if (entry != null && SharedEntry.isLease(entry)) {
                waiting.add(lookup.read);
            } else if (entry != CacheNode.ELSEWHERE) {
                share.missed.add(lookup);
                if (entry != null) {
                    share.dead.add(lookup.name);
                }
            }
        }
        counts.fromShared(hits);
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

    private void leaseAndLoad(List<Share<V>> shares, long epoch, long deadline, List<Read<V>> waiting) {
        byte[] token = SharedEntry.newLease();
        var held = new ArrayList<Read<V>>();
        for (Share<V> share : shares) {
            if (!share.missed.isEmpty() && deadline - System.nanoTime() > 0) {
                lease(share, token, waiting);
                share.held.forEach(lookup -> held.add(lookup.read));
            }
        }
        Map<Object, byte[]> found = null;
        try {
            found = fromPrimary(held);
        } finally {
            for (Share<V> share : shares) {
                fill(share, found, token, epoch);
            }
        }
    }

    private void lease(Share<V> share, byte[] token, List<Read<V>> waiting) {
        try {
            boolean[] won =
                    share.node.lease(share.missed.stream().map(Lookup::name).toList(), share.dead, token);
            for (int i = 0; i < won.length; i++) {
                if (won[i]) {
                    share.held.add(share.missed.get(i));
                } else {
                    waiting.add(share.missed.get(i).read);
                }
            }
        } catch (RuntimeException e) {
            share.node.failed(e);
        }
    }

    /** If the load failed, {@code found} is null and the leases are given back. */
    private void fill(Share<V> share, @Nullable Map<Object, byte[]> found, byte[] token, long epoch) {
        var fills = new ArrayList<CacheNode.Fill>(share.held.size());
        for (Lookup<V> lookup : share.held) {
            byte[] value = found == null ? null : found.get(lookup.read.key);
            Duration life = jittered(ttl(value == null));
            byte[] entry = SharedEntry.of(value, epoch, lookup.stamp, System.currentTimeMillis() + life.toMillis());
            boolean keep = found != null && entry.length <= SharedTier.MAX_VALUE_BYTES;
            fills.add(new CacheNode.Fill(lookup.name, keep ? entry : null, life));
        }
        try {
            if (!fills.isEmpty()) {
                share.node.fill(fills, token);
            }
        } catch (RuntimeException e) {
            share.node.failed(e);
        }
    }

    Map<Object, byte[]> fromPrimary(List<Read<V>> reads) {
        if (reads.isEmpty()) {
            return Map.of();
        }
        long start = System.nanoTime();
        Map<Object, byte[]> found =
                values.load(reads.stream().map(read -> read.key).toList());
        counts.loadLatency.accept(System.nanoTime() - start);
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
