package io.tieredstore.cache;

import static java.util.Objects.requireNonNull;

import io.tieredstore.model.Keys;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/**
 * One region of "key to value, with a loader": the local tier, then the shared one, then MySQL.
 *
 * <p>A key that this instance writes is dirty, from before its caller can know of the commit until its shared entry is
 * known to be gone, which is how the instance reads its own writes. While the write is open the key bypasses both tiers.
 * After it, one reader waits a moment for the drop, so that its load serves the whole fleet. Marking a key also removes
 * its local entry and ticket, so a local hit need not ask whether the key is dirty.
 */
public final class ReadThrough<V> {

    private static final int KEYS_AT_ONCE = 1000;
    private static final int SAMPLE_SIZE = 8;
    private static final Duration JOIN_LIMIT = Duration.ofSeconds(70);

    private static final long DROP_WAIT_NANOS = Duration.ofMillis(20).toNanos();

    /** A dirty key's open writes, and the drops of those that have ended. */
    private record Mark(int writers, CompletableFuture<?> drops) {
        static final Mark OPENED = new Mark(1, CompletableFuture.completedFuture(true));

        Mark opened() {
            return new Mark(writers + 1, drops);
        }

        Mark ended(CompletableFuture<?> drop) {
            return new Mark(writers - 1, drops.isDone() ? drop : CompletableFuture.allOf(drops, drop));
        }
    }

    private final String name;
    private final Values<V> values;
    private final @Nullable LocalTier<V> local;
    private final @Nullable SharedTier shared;
    private final Freshness freshness;
    private final Fetcher<V> fetcher;
    private final ReadCounts counts;
    private final Function<Collection<Object>, CompletableFuture<?>> afterWrite;
    private final ConcurrentMap<Object, Mark> dirty = new ConcurrentHashMap<>();
    private final AtomicReferenceArray<@Nullable Object> changedSample = new AtomicReferenceArray<>(SAMPLE_SIZE);

    ReadThrough(
            Region region,
            Values<V> values,
            @Nullable SharedTier shared,
            Freshness freshness,
            SharedKeys names,
            Function<Collection<Object>, CompletableFuture<?>> afterWrite) {
        this.name = region.name();
        this.values = values;
        this.local = region.policy().local() ? new LocalTier<>() : null;
        this.shared = shared;
        this.freshness = freshness;
        this.counts = region.counts();
        this.fetcher = new Fetcher<>(values, region.policy().ttl(), freshness, names, counts);
        this.afterWrite = afterWrite;
    }

    public Optional<V> get(Object key) {
        long now = System.nanoTime();
        Loaded<V> hit = localHit(key, now);
        return hit != null ? hit.value(values) : fetchOne(key, now);
    }

    private Optional<V> fetchOne(Object key, long now) {
        var read = new Read<V>(key);
        fetch(List.of(read), now);
        return requireNonNull(read.result).value(values);
    }

    /** The values of distinct keys, in their order. */
    public List<Optional<V>> getAll(List<Object> keys) {
        var results = new ArrayList<Optional<V>>(keys.size());
        for (List<Object> chunk : Chunks.of(keys, KEYS_AT_ONCE)) {
            long now = System.nanoTime();
            var misses = new ArrayList<Read<V>>(chunk.size());
            var positions = new int[chunk.size()];
            for (Object key : chunk) {
                Loaded<V> hit = localHit(key, now);
                if (hit == null) {
                    positions[misses.size()] = results.size();
                    misses.add(new Read<>(key));
                }
                results.add(hit == null ? Optional.empty() : hit.value(values));
            }
            if (!misses.isEmpty()) {
                fetch(misses, now);
            }
            for (int i = 0; i < misses.size(); i++) {
                results.set(positions[i], requireNonNull(misses.get(i).result).value(values));
            }
        }
        return results;
    }

    private @Nullable Loaded<V> localHit(Object key, long now) {
        Loaded<V> entry = local == null ? null : local.get(key, now);
        if (entry == null || !entry.isUsable(now, freshness)) {
            return null;
        }
        counts.local.increment();
        return entry;
    }

    private void fetch(List<Read<V>> reads, long start) {
        var cacheable = new ArrayList<Read<V>>(reads.size());
        try {
            for (Read<V> read : reads) {
                if (admit(read, start)) {
                    cacheable.add(read);
                }
            }
            if (shared != null && !cacheable.isEmpty()) {
                fetcher.fromShared(shared, cacheable, start);
            }
            loadOpen(reads);
        } finally {
            // Before waiting for others, who may be waiting for these.
            for (Read<V> read : reads) {
                redeem(read);
            }
        }
        if (local != null) {
            reads.forEach(read -> awaitJoined(read, start));
            loadOpen(reads);
        }
    }

    /** Takes a ticket or joins a load. Returns whether the read goes on to the shared tier. */
    private boolean admit(Read<V> read, long start) {
        if (!Keys.isStorable(read.key)) {
            read.result = new Loaded<>(values, null, 0, start, start);
            return false;
        }
        if (local != null) {
            var ticket = new LocalTier.Ticket<V>();
            read.joined = local.claim(read.key, ticket);
            if (read.joined != null) {
                return false;
            }
            read.ticket = ticket;
        }
        // After the ticket: a write that starts later cancels the ticket, and one that started earlier shows here.
        Mark mark = dirty.get(read.key);
        if (mark != null && mark.writers() > 0) {
            redeem(read);
            return false;
        }
        // Another load may have ended between the miss and the ticket.
        read.result = localHit(read.key, start);
        return read.result == null && (mark == null || awaitDrops(mark, start));
    }

    private boolean awaitDrops(Mark mark, long start) {
        if (shared == null || !freshness.covers(shared, start)) {
            return false;
        }
        try {
            Waits.await(
                    mark.drops(), Duration.ofNanos(Math.max(0, start + DROP_WAIT_NANOS - System.nanoTime())), "a drop");
            return true;
        } catch (RuntimeException lateOrFailed) {
            return false;
        }
    }

    private void redeem(Read<V> read) {
        if (local != null && read.ticket != null) {
            local.redeem(read.key, read.ticket, read.result);
            read.ticket = null;
        }
    }

    private void awaitJoined(Read<V> read, long start) {
        if (read.joined != null) {
            Loaded<V> theirs = Waits.await(read.joined, JOIN_LIMIT, "another thread's load of " + name)
                    .orElse(null);
            read.joined = null;
            if (theirs != null && theirs.isUsable(start, freshness)) {
                read.result = theirs;
                counts.local.increment();
            }
        }
    }

    private void loadOpen(List<Read<V>> reads) {
        var open = new ArrayList<Read<V>>();
        for (Read<V> read : reads) {
            if (read.result == null && read.joined == null) {
                open.add(read);
            }
        }
        fetcher.fromPrimary(open);
    }

    /**
     * Marks keys before they are written. Run the result once the write has ended, however it ended. It neither waits
     * nor throws.
     */
    public Runnable beginWrite(Collection<Object> keys) {
        keys.forEach(key -> dirty.merge(key, Mark.OPENED, (mark, first) -> mark.opened()));
        invalidateLocal(keys);
        return () -> {
            CompletableFuture<?> drop = afterWrite.apply(keys).whenComplete((dropped, failure) -> {
                // The Databus will drop the entries. The next proof shows when, and until then the tier is skipped.
                if (failure != null && shared != null) {
                    shared.failed(failure);
                }
            });
            keys.forEach(key -> endWrite(key, drop));
        };
    }

    /** Drops keys whose change the Databus will not see, and returns whether their shared entries are surely gone. */
    public boolean evict(Collection<Object> keys) {
        Runnable ended = beginWrite(keys);
        try {
            boolean reachable = reachesAllOfShared();
            Waits.await(afterWrite.apply(keys), SharedTier.TIMEOUT, "the shared cache");
            return reachable && reachesAllOfShared();
        } catch (DataAccessException lateOrRefused) {
            return false;
        } finally {
            ended.run();
        }
    }

    // A drop passes over a server that is away, and one that fails ends the server's proof.
    private boolean reachesAllOfShared() {
        return shared == null || (shared.reachable() == 1 && freshness.covers(shared, System.nanoTime()));
    }

    private void endWrite(Object key, CompletableFuture<?> drop) {
        Mark mark = dirty.computeIfPresent(key, (k, open) -> open.ended(drop));
        if (mark != null && mark.writers() == 0) {
            var unused = mark.drops().whenComplete((dropped, failure) -> dirty.remove(key, mark));
        }
    }

    /** Whether all of this region's tiers are in use. */
    public boolean isProven() {
        long now = System.nanoTime();
        return shared == null ? freshness.isProven(now) : freshness.covers(shared, now);
    }

    void invalidateLocal(Collection<Object> keys) {
        values.changed(keys);
        keys.forEach(key -> changedSample.lazySet(Math.floorMod(key.hashCode(), SAMPLE_SIZE), key));
        if (local != null) {
            keys.forEach(local::invalidate);
        }
    }

    /** A few of the keys that have changed since the last call. */
    List<Object> takeChangedSample() {
        return IntStream.range(0, SAMPLE_SIZE)
                .boxed()
                .flatMap(slot -> Stream.ofNullable(changedSample.getAndSet(slot, null)))
                .toList();
    }

    /** The entries that a read could get now. */
    List<Copy> copies(Object key) {
        var copies = new ArrayList<Copy>();
        Loaded<V> entry = local == null ? null : local.peek(key);
        if (entry != null && entry.isUsable(System.nanoTime(), freshness)) {
            copies.add(entry.copy());
        }
        if (shared != null) {
            fetcher.peek(shared, key).ifPresent(copies::add);
        }
        return copies;
    }

    int checksumInDatabase(Object key) {
        return Copy.checksumOf(values.load(List.of(key)).get(key), 0);
    }

    Map<String, CacheHolding> holdings(Object key) {
        var holdings = new TreeMap<String, CacheHolding>();
        if (local != null) {
            holdings.put(Copy.LOCAL, CacheHolding.NOTHING);
        }
        if (shared != null) {
            holdings.put(Copy.SHARED, CacheHolding.NOTHING);
        }
        List<Copy> copies = copies(key);
        int truth = checksumInDatabase(key);
        copies.forEach(copy ->
                holdings.put(copy.tier(), copy.checksum() == truth ? CacheHolding.SAME : CacheHolding.DIFFERENT));
        return holdings;
    }

    void clearLocal() {
        if (local != null) {
            local.clear();
        }
    }

    @Nullable
    LocalTier<V> local() {
        return local;
    }
}
