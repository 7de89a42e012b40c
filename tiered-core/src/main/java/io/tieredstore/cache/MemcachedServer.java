package io.tieredstore.cache;

import io.tieredstore.support.Chore;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps a node for one address. This is the circuit breaker: after any failure there is none until the server answers. */
final class MemcachedServer implements AutoCloseable {

    private static final Duration TICK = Duration.ofMillis(50);
    private static final long PROBE_EVERY_NANOS = Duration.ofMillis(500).toNanos();

    private final String address;
    private final String identityKey;
    private final Runnable onChange;
    private final Chore chore;
    private volatile @Nullable MemcachedNode node;
    private long probedAt = System.nanoTime() - PROBE_EVERY_NANOS;
    private @Nullable RuntimeException failure;

    MemcachedServer(String address, String identityKey, Runnable onChange) {
        this.address = address;
        this.identityKey = identityKey;
        this.onChange = onChange;
        this.chore = Chore.every(TICK, "memcached-" + address, this::tick);
    }

    @Nullable
    CacheNode node() {
        return node;
    }

    private void tick() {
        MemcachedNode current = node;
        if (System.nanoTime() - probedAt >= PROBE_EVERY_NANOS || (current != null && current.isBroken())) {
            try {
                probe(current);
                failure = null;
            } catch (RuntimeException e) {
                failure = e;
            }
            probedAt = System.nanoTime();
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void probe(@Nullable MemcachedNode current) {
        if (current == null || !current.isIntact()) {
            replace(null);
            replace(MemcachedNode.connect(address, identityKey));
        }
    }

    private void replace(@Nullable MemcachedNode next) {
        MemcachedNode old = node;
        node = next;
        onChange.run();
        if (old != null) {
            old.close();
        }
    }

    @Override
    public void close() {
        chore.close();
        replace(null);
    }
}
