package io.tieredstore.cache;

import java.time.Duration;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Keeps up with one tier's {@link SlotMap} as proofs name its versions. One thread uses it. */
final class SlotFollower {

    private static final long RECHECK_NANOS = Duration.ofSeconds(1).toNanos();

    private final SharedTier tier;
    private SlotMap seen;
    private long readAt = System.nanoTime();

    SlotFollower(SharedTier tier) {
        this.tier = tier;
        this.seen = tier.ledger.map();
    }

    /** Which shared keys have lost their entries since the last call, if any. What was copied from those may be old. */
    Optional<Predicate<byte[]>> advanceTo(long version) {
        SlotMap known = tier.ledger.map();
        // An older version is usually a leader that is a moment behind, but may be a restored catalog.
        if (version > known.version() || (version < known.version() && System.nanoTime() - readAt > RECHECK_NANOS)) {
            readAt = System.nanoTime();
            known = tier.ledger.refresh();
        }
        SlotMap before = seen;
        SlotMap after = known;
        seen = after;
        IntPredicate lost = slot -> before.holder(slot) != SlotMap.NOBODY && before.epoch(slot) != after.epoch(slot);
        return before.equals(after) || IntStream.range(0, tier.slots()).noneMatch(lost)
                ? Optional.empty()
                : Optional.of(key -> lost.test(tier.slotOf(key)));
    }
}
