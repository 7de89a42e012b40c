package io.tieredstore.counter;

import org.jspecify.annotations.Nullable;

/**
 * One thing to do with one key. {@link #applyTo} computes what the script does.
 *
 * @param also another counter of the key that is set in the same step
 */
record Change(
        Kind kind,
        Object key,
        int slot,
        long amount,
        @Nullable Change also) {

    /** With the codes that the script knows them by. */
    enum Kind {
        ADD(0),
        SUBTRACT_TO_ZERO(1),
        SET(2),
        CREATE(3),
        DELETE(4),
        READ(5);

        final byte code;

        Kind(int code) {
            this.code = (byte) code;
        }
    }

    Change(Kind kind, Object key, int slot, long amount) {
        this(kind, key, slot, amount, null);
    }

    static Change of(Kind kind, Object key) {
        return new Change(kind, key, 0, 0);
    }

    Change and(@Nullable Change other) {
        return new Change(kind, key, slot, amount, other);
    }

    /** The counts afterwards, or null if the counter would overflow. */
    @Nullable
    Counts applyTo(Counts before) {
        long value = before.get(slot);
        long sum = value + amount;
        return switch (kind) {
            case ADD -> ((value ^ sum) & (amount ^ sum)) < 0 ? null : before.with(slot, sum);
            case SUBTRACT_TO_ZERO -> before.with(slot, value < 0 ? 0 : Math.max(0, sum));
            case SET -> also == null ? before.with(slot, amount) : also.applyTo(before.with(slot, amount));
            case CREATE -> before.exists() ? before : Counts.ZEROS;
            case DELETE -> Counts.ABSENT;
            case READ -> before;
        };
    }
}
