package io.tieredstore.cache;

import io.tieredstore.catalog.Catalog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cache that all instances share, as this instance sees it. Each key has a slot, and each slot a node or none.
 *
 * <p>A slot is used only while its node is the server that the {@link SlotMap} names, the Databus has proven that it
 * drops keys there, and that proof is newer than any drop that this instance may have missed or lost there.
 */
abstract class SharedTier implements AutoCloseable {

    static final Duration TIMEOUT = Duration.ofMillis(400);

    /** Outlives any reasonable load, and frees the key if its holder dies. */
    static final Duration LEASE_TIME = Duration.ofSeconds(5);

    /** Larger values are not shared. It is below memcached's default limit, and keeps Redis responsive. */
    static final int MAX_VALUE_BYTES = 1_000_000;

    final SlotLedger ledger;
    private final int slots;
    private final AtomicLongArray suspectSince;
    private volatile @Nullable CacheNode[] nodes;
    private volatile long placements;

    SharedTier(Catalog catalog, String name, int slots) {
        this.ledger = new SlotLedger(catalog, name, slots);
        this.slots = slots;
        this.nodes = new CacheNode[slots];
        this.suspectSince = new AtomicLongArray(slots);
        suspect(slot -> true);
    }

    abstract int slotOf(byte[] key);

    final int slots() {
        return slots;
    }

    final @Nullable CacheNode node(int slot) {
        return nodes[slot];
    }

    /** Grows whenever a slot gets another node, or none. */
    final long placements() {
        return placements;
    }

    /** When, by {@link System#nanoTime()}, a slot without a node lost it. */
    final long vacantSince(int slot) {
        return suspectSince.get(slot);
    }

    final synchronized void place(IntFunction<@Nullable CacheNode> nodeOf) {
        @Nullable CacheNode[] before = nodes;
        @Nullable CacheNode[] after = new CacheNode[slots];
        Arrays.setAll(after, nodeOf);
        if (!Arrays.equals(before, after)) {
            IntPredicate changed = slot -> !Objects.equals(before[slot], after[slot]);
            // First for readers who find the new node, then for writers who still found the old one.
            suspect(changed);
            nodes = after;
            suspect(changed);
            placements = placements + 1;
        }
    }

    /** The slot's node, if this proof vouches for it. */
    final @Nullable CacheNode trusted(int slot, SlotMap map, Freshness.Proof proof) {
        CacheNode node = nodes[slot];
        return node != null
                        && node.holder == map.holder(slot)
                        && map.epoch(slot) <= proof.slotsVersion()
                        && proof.at() - suspectSince.get(slot) > 0
                        && proof.at() - node.failedAt() > 0
                ? node
                : null;
    }

    /** Whether any server answers, and this proof vouches for all that do. */
    final boolean isCoveredBy(Freshness.Proof proof) {
        SlotMap map = ledger.map();
        boolean any = false;
        for (int slot = 0; slot < slots; slot++) {
            if (nodes[slot] != null) {
                if (trusted(slot, map, proof) == null) {
                    return false;
                }
                any = true;
            }
        }
        return any;
    }

    /** The share of the slots whose server answers. */
    final double reachable() {
        return Stream.of(nodes).filter(Objects::nonNull).count() / (double) slots;
    }

    /** Drops what this instance has written, wherever it can. The rest is skipped here until the Databus has dropped it. */
    final CompletableFuture<?> drop(List<byte[]> keys) {
        var shares = new HashMap<CacheNode, List<byte[]>>();
        for (byte[] key : keys) {
            CacheNode node = nodes[slotOf(key)];
            if (node != null) {
                shares.computeIfAbsent(node, n -> new ArrayList<>()).add(key);
            }
        }
        var drops = new ArrayList<CompletableFuture<?>>();
        shares.forEach((node, share) -> drops.add(node.drop(share).handle((elsewhere, failure) -> {
            if (failure != null) {
                node.failed(failure);
            } else {
                elsewhere.forEach(key -> suspectSince.set(slotOf(key), System.nanoTime()));
            }
            return true;
        })));
        return CompletableFuture.allOf(drops.toArray(CompletableFuture<?>[]::new));
    }

    /** Keeps this instance off the whole tier until a proof from after now arrives. */
    final void failed(Throwable cause) {
        Stream.of(nodes).filter(Objects::nonNull).distinct().forEach(node -> node.failed(cause));
    }

    private void suspect(IntPredicate which) {
        long now = System.nanoTime();
        IntStream.range(0, slots).filter(which).forEach(slot -> suspectSince.set(slot, now));
    }

    @Override
    public void close() {}
}
