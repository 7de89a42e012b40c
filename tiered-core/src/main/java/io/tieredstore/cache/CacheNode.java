package io.tieredstore.cache;

import io.tieredstore.support.Chore;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to one server of a shared tier. A new connection is a new node, so an answer always comes from the
 * server that {@link #holder} names. Any call may fail, and none waits longer than {@link SharedTier#TIMEOUT}.
 */
abstract class CacheNode {

    /** Stands for the value of a key whose slot has left this server, or is leaving it. */
    static final byte[] ELSEWHERE = new byte[0];

    private static final Logger LOG = LoggerFactory.getLogger(CacheNode.class);
    private static final long QUIET_NANOS = Duration.ofSeconds(30).toNanos();

    /** The same on all instances that reach this server, until it may have lost drops. */
    final long holder;

    private volatile long failedAt = System.nanoTime() - QUIET_NANOS;

    CacheNode(long identity) {
        this.holder = identity == SlotMap.NOBODY ? 1 : identity;
    }

    /** The value of each key, or null. Never waits. */
    abstract Future<List<byte @Nullable []>> startGet(List<byte[]> keys);

    List<byte @Nullable []> get(List<byte[]> keys) {
        return Waits.await(startGet(keys), SharedTier.TIMEOUT, "the shared cache");
    }

    /** Removes the {@code dead} keys, then leaves the token in each of {@code keys} that is empty, and says which. */
    abstract boolean[] lease(List<byte[]> keys, List<byte[]> dead, byte[] token);

    /** A null value only gives the lease back. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Fill(byte[] key, byte @Nullable [] value, Duration ttl) {}

    /** Replaces the token with each value, where the token is still there. Never waits. */
    abstract void fill(List<Fill> fills, byte[] token);

    /** Removes values and leases alike, and gives the keys that are {@link #ELSEWHERE}. Never waits. */
    abstract CompletableFuture<List<byte[]>> drop(List<byte[]> keys);

    final long failedAt() {
        return failedAt;
    }

    /** Keeps this instance off the server until a proof from after now arrives. */
    final void failed(Throwable cause) {
        // One caller's interruption says nothing about the server.
        if (cause.getCause() instanceof InterruptedException) {
            return;
        }
        long now = System.nanoTime();
        boolean news = now - failedAt >= QUIET_NANOS;
        failedAt = now;
        if (news) {
            LOG.warn("{} is skipped until it is proven right again: {}", this, Chore.describe(cause));
        }
    }
}
