package io.tieredstore.cache;

import io.tieredstore.support.Alarm;
import io.tieredstore.support.Chore;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps a node for one address. This is the circuit breaker: after any failure there is none until the server answers. */
final class MemcachedServer implements AutoCloseable {

    private static final Duration PROBE_EVERY = Duration.ofMillis(500);

    private final String address;
    private final String identityKey;
    private final Runnable onChange;
    private final Alarm broken = new Alarm();
    private final Chore chore;
    private volatile @Nullable MemcachedNode node;

    MemcachedServer(String address, String identityKey, Runnable onChange) {
        this.address = address;
        this.identityKey = identityKey;
        this.onChange = onChange;
        this.chore = Chore.every(() -> PROBE_EVERY, broken, "memcached-" + address, this::probe);
    }

    @Nullable
    CacheNode node() {
        return node;
    }

    private void probe() {
        MemcachedNode current = node;
        if (current == null || !current.isIntact()) {
            replace(null);
            replace(MemcachedNode.connect(address, identityKey, broken::ring));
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
