package io.tieredstore.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import com.github.benmanes.caffeine.cache.RemovalCause;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One region's entries in this instance's heap.
 *
 * <p>A load takes a ticket before it reads anything, and its result is kept only if the ticket is still there. An
 * invalidation removes the ticket, so an old value can neither be stored nor reach a reader who came later.
 *
 * <p>A hit costs what its cache misses cost. So hot entries with numeric keys are also kept in an array, which reaches them
 * in one step where Caffeine takes four. Caffeine alone decides what stays: an entry is retired as it leaves.
 */
final class LocalTier<V> {

    /** The right to store one key, and the result for readers who wait on it: empty if they must load it themselves. */
    static final class Ticket<V> extends CompletableFuture<Optional<Loaded<V>>> {}

    private static final int HITS_ALWAYS_REPORTED = 4;
    private static final int MAX_SLOTS = 1 << 19;
    private static final int BYTES_PER_SLOT = 256;

    private final Cache<Object, Loaded<V>> entries = Caffeine.newBuilder()
            .maximumWeight(0)
            .<Object, Loaded<V>>weigher(
                    (key, entry) -> entry.weight + (key instanceof String text ? 2 * text.length() : 0))
            .evictionListener((@Nullable Object key, @Nullable Loaded<V> entry, RemovalCause cause) -> retire(entry))
            .executor(Runnable::run)
            .build();
    private final Policy<Object, Loaded<V>> policy = entries.policy();
    private final ConcurrentMap<Object, Ticket<V>> tickets = new ConcurrentHashMap<>();

    private volatile AtomicReferenceArray<@Nullable Loaded<V>> hot = new AtomicReferenceArray<>(1);

    @Nullable
    Loaded<V> get(Object key, long now) {
        // Telling the eviction policy of a hit costs more than the hit. After a few, a sample by the clock will do.
        boolean sampled = (now & 0x1f80) == 0;
        if (!sampled && key instanceof Long number) {
            var slots = hot;
            Loaded<V> entry = slots.get(slot(number, slots));
            if (entry != null && entry.number == number && !entry.retired) {
                return entry;
            }
        }
        return lookUp(key, sampled);
    }

    private @Nullable Loaded<V> lookUp(Object key, boolean sampled) {
        Loaded<V> entry = policy.getIfPresentQuietly(key);
        if (entry == null || (!sampled && entry.reportedHits >= HITS_ALWAYS_REPORTED)) {
            return entry;
        }
        entry.reportedHits = (byte) Math.min(HITS_ALWAYS_REPORTED, entry.reportedHits + 1);
        if (entry.reportedHits == HITS_ALWAYS_REPORTED && key instanceof Long) {
            makeHot(entry);
        }
        return entries.getIfPresent(key);
    }

    private void makeHot(Loaded<V> entry) {
        var slots = hot;
        slots.set(slot(entry.number, slots), entry);
        if (entry.retired) {
            retire(entry);
        }
    }

    /** Does not count as a hit. */
    @Nullable
    Loaded<V> peek(Object key) {
        return policy.getIfPresentQuietly(key);
    }

    private static int slot(long number, AtomicReferenceArray<?> slots) {
        return (int) ((number * 0x9e3779b97f4a7c15L) >>> 40) & (slots.length() - 1);
    }

    // Always under Caffeine's lock for the key, so that whoever finds an entry gone also finds it retired.
    private void retire(@Nullable Loaded<V> entry) {
        if (entry != null) {
            entry.retired = true;
            var slots = hot;
            slots.compareAndSet(slot(entry.number, slots), entry, null);
        }
    }

    private void replace(Object key, @Nullable Loaded<V> entry) {
        entries.asMap().compute(key, (k, old) -> {
            retire(Objects.equals(old, entry) ? null : old);
            return entry;
        });
    }

    /** Registers the ticket and returns null, or returns the ticket of a load in flight. */
    @Nullable
    Ticket<V> claim(Object key, Ticket<V> ticket) {
        return tickets.putIfAbsent(key, ticket);
    }

    /** Ends a load, and keeps its result unless the key was invalidated meanwhile. */
    void redeem(Object key, Ticket<V> ticket, @Nullable Loaded<V> result) {
        tickets.computeIfPresent(key, (k, current) -> {
            if (!current.equals(ticket)) {
                return current;
            }
            if (result != null) {
                result.number = key instanceof Long number ? number : 0;
                replace(key, result);
            }
            return null;
        });
        ticket.complete(Optional.ofNullable(result));
    }

    void invalidate(Object key) {
        tickets.remove(key);
        replace(key, null);
    }

    void clear() {
        clear(key -> true);
    }

    void clear(Predicate<Object> which) {
        tickets.keySet().removeIf(which);
        entries.asMap().keySet().stream().filter(which).forEach(key -> replace(key, null));
    }

    void limitTo(long bytes) {
        policy.eviction().orElseThrow().setMaximum(bytes);
        int slots = (int) Math.max(1, Math.min(MAX_SLOTS, Long.highestOneBit(bytes / BYTES_PER_SLOT)));
        var old = hot;
        // A limit that wavers must not have the array made again and again.
        if (slots > old.length() || slots < old.length() / 2) {
            hot = new AtomicReferenceArray<>(slots);
            IntStream.range(0, old.length())
                    .mapToObj(old::get)
                    .filter(Objects::nonNull)
                    .forEach(this::makeHot);
        }
    }

    long bytes() {
        return policy.eviction().orElseThrow().weightedSize().orElseThrow();
    }
}
