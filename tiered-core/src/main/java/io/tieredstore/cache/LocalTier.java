package io.tieredstore.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;

/**
 * One region's entries in this instance's heap.
 *
 * <p>A load takes a ticket before it reads anything, and its result is kept only if the ticket is still there. An
 * invalidation removes the ticket, so an old value can neither be stored nor reach a reader who came later.
 */
final class LocalTier<V> {

    /** The right to store one key, and the result for readers who wait on it: empty if they must load it themselves. */
    static final class Ticket<V> extends CompletableFuture<Optional<Loaded<V>>> {}

    private static final int HITS_ALWAYS_REPORTED = 4;

    private final Cache<Object, Loaded<V>> entries = Caffeine.newBuilder()
            .maximumWeight(0)
            .<Object, Loaded<V>>weigher(
                    (key, entry) -> entry.weight + (key instanceof String text ? 2 * text.length() : 0))
            .executor(Runnable::run)
            .build();
    private final Policy<Object, Loaded<V>> policy = entries.policy();
    private final ConcurrentMap<Object, Ticket<V>> tickets = new ConcurrentHashMap<>();

    @Nullable
    Loaded<V> get(Object key, long now) {
        Loaded<V> entry = policy.getIfPresentQuietly(key);
        // Telling the eviction policy of a hit costs more than the hit. After a few, a sample by the clock will do.
        if (entry != null && (entry.reportedHits < HITS_ALWAYS_REPORTED || (now & 0x1f80) == 0)) {
            if (entry.reportedHits < HITS_ALWAYS_REPORTED) {
                entry.reportedHits++;
            }
            return entries.getIfPresent(key);
        }
        return entry;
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
                entries.put(key, result);
            }
            return null;
        });
        ticket.complete(Optional.ofNullable(result));
    }

    void invalidate(Object key) {
        tickets.remove(key);
        entries.invalidate(key);
    }

    void clear() {
        tickets.clear();
        entries.invalidateAll();
    }

    void limitTo(long bytes) {
        policy.eviction().orElseThrow().setMaximum(bytes);
    }

    long bytes() {
        return policy.eviction().orElseThrow().weightedSize().orElseThrow();
    }
}
