package io.tieredstore.cache;

import static java.util.Objects.requireNonNull;

import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Databus leader's drops in one shared tier. It keeps this true: each drop is confirmed by the server that the
 * {@link SlotMap} names for its slot, or else the map changes first, which kills the slot's entries.
 */
final class SlotKeeper {

    private static final Logger LOG = LoggerFactory.getLogger(SlotKeeper.class);

    /** How long a server may be away before its entries are given up, so that a cut connection costs nothing. */
    private static final long GRACE_NANOS = Duration.ofSeconds(1).toNanos();

    // A pause of this process is no reason to give up.
    private static final int LEAST_ATTEMPTS = 3;
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final Duration ATTEMPT_LIMIT = Duration.ofMillis(600);

    private final SharedTier tier;
    private final Runnable announce;
    private @Nullable SlotMap checked;
    private long checkedPlacements;

    /** {@code announce} tells the instances of the latest map, and throws if it cannot. */
    SlotKeeper(SharedTier tier, Runnable announce) {
        this.tier = tier;
        this.announce = announce;
    }

    /** The map, once it names the servers that this instance reaches. Those that it does not reach stay in it. */
    SlotMap sync() {
        long placements = tier.placements();
        // The leader before this one may have proven a later version than this instance has seen.
        SlotMap map = checked == null ? tier.ledger.refresh() : tier.ledger.map();
        if (!map.equals(checked) || placements != checkedPlacements) {
            long[] holders = map.holders();
            nameReachable(holders);
            if (!Arrays.equals(holders, map.holders())) {
                map = tier.ledger.change(this::nameReachable);
            }
            checked = map;
            checkedPlacements = placements;
        }
        return map;
    }

    private void nameReachable(long[] holders) {
        for (int slot = 0; slot < holders.length; slot++) {
            CacheNode node = tier.node(slot);
            if (node != null) {
                holders[slot] = node.holder;
            }
        }
    }

    void drop(List<byte[]> keys) {
        long start = System.nanoTime();
        var lost = new HashSet<Integer>();
        List<byte[]> open = attempt(keys, lost);
        for (int attempts = 1; !open.isEmpty(); attempts++) {
            if (attempts >= LEAST_ATTEMPTS && System.nanoTime() - start > GRACE_NANOS) {
                open.forEach(key -> lost.add(tier.slotOf(key)));
                break;
            }
            Waits.pause(PAUSE);
            open = attempt(open, lost);
        }
        if (!lost.isEmpty()) {
            giveUp(lost);
        }
    }

    /** Returns the keys that are worth another attempt, and adds the slots of those that are not to {@code lost}. */
    private List<byte[]> attempt(List<byte[]> keys, Set<Integer> lost) {
        SlotMap map = sync();
        var open = new ArrayList<byte[]>();
        var shares = new HashMap<CacheNode, List<byte[]>>();
        for (byte[] key : keys) {
            int slot = tier.slotOf(key);
            CacheNode node = tier.node(slot);
            if (node != null && node.holder == map.holder(slot)) {
                shares.computeIfAbsent(node, n -> new ArrayList<>()).add(key);
            } else if (map.holder(slot) != SlotMap.NOBODY) {
                if (node == null && System.nanoTime() - tier.vacantSince(slot) > GRACE_NANOS) {
                    lost.add(slot);
                } else {
                    open.add(key);
                }
            }
        }
        var drops = new HashMap<CacheNode, CompletableFuture<List<byte[]>>>();
        shares.forEach((node, share) -> drops.put(node, node.drop(share)));
        long start = System.nanoTime();
        drops.forEach((node, drop) -> {
            try {
                Waits.await(drop, ATTEMPT_LIMIT.minusNanos(System.nanoTime() - start), "the shared cache")
                        .forEach(elsewhere -> lost.add(tier.slotOf(elsewhere)));
            } catch (RuntimeException e) {
                LOG.debug("{} did not confirm a drop", node, e);
                open.addAll(requireNonNull(shares.get(node)));
            }
        });
        return open;
    }

    private void giveUp(Set<Integer> lost) {
        // A leader that cannot even publish is the one who is cut off, and must not take the cache from the others.
        announce.run();
        SlotMap before = tier.ledger.map();
        Set<Long> away = lost.stream()
                .filter(slot -> tier.node(slot) == null)
                .map(before::holder)
                .collect(Collectors.toSet());
        tier.ledger.change(holders -> {
            for (int slot = 0; slot < holders.length; slot++) {
                if (lost.contains(slot) || (tier.node(slot) == null && away.contains(holders[slot]))) {
                    holders[slot] = SlotMap.NOBODY;
                }
            }
        });
        if (!away.isEmpty()) {
            LOG.warn("A server of {} has missed invalidations. It starts empty when it answers again.", tier);
        }
        announce.run();
    }
}
