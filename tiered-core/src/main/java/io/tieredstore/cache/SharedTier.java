package io.tieredstore.cache;

import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A cache that all instances share. Any call may fail; none waits longer than {@link #TIMEOUT} for one answer. */
abstract class SharedTier implements AutoCloseable {

    static final Duration TIMEOUT = Duration.ofMillis(400);

    /** Outlives any reasonable load, and frees the key if its holder dies. */
    static final Duration LEASE_TIME = Duration.ofSeconds(5);

    /** Larger values are not shared. It is below memcached's default limit, and keeps Redis responsive. */
    static final int MAX_VALUE_BYTES = 1_000_000;

    private static final Logger LOG = LoggerFactory.getLogger(SharedTier.class);
    private static final long QUIET_NANOS = Duration.ofSeconds(30).toNanos();

    private volatile long failedAt = System.nanoTime() - QUIET_NANOS;

    /** The value of each key, or null. */
    abstract List<byte @Nullable []> get(List<byte[]> keys);

    /** Removes the {@code dead} keys, then leaves the token in each of {@code keys} that is empty, and says which. */
    abstract boolean[] lease(List<byte[]> keys, List<byte[]> dead, byte[] token);

    /** Replaces the token with the value, or with nothing, if the token is still there. Need not wait. */
    abstract void fill(byte[] key, byte[] token, byte @Nullable [] value, Duration ttl);

    /** Removes values and leases alike. Never waits. */
    abstract CompletableFuture<?> drop(List<byte[]> keys);

    /** Changes whenever the tier may have regained entries that were dropped. */
    abstract String incarnation();

    /** The last moment, by {@link System#nanoTime()}, at which this instance may have missed or lost a drop. */
    long suspectSince() {
        return failedAt;
    }

    /** Keeps this instance off the tier until a proof from after now arrives. */
    final void failed(Throwable cause) {
        long now = System.nanoTime();
        boolean news = now - failedAt >= QUIET_NANOS;
        failedAt = now;
        if (news) {
            LOG.warn("{} is skipped until it is proven right again: {}", this, Chore.describe(cause));
        }
    }

    @Override
    public void close() {}
}
