package io.tieredstore.counter;

import io.tieredstore.support.ByteReader;
import java.util.Arrays;

/** The counters of one key, by slot. Immutable. Slots that were never written are zero. */
public final class Counts {

    /** A key that has no record. */
    public static final Counts ABSENT = new Counts(new long[0], false);

    static final Counts ZEROS = new Counts(new long[0], true);

    private final long[] values;
    private final boolean exists;

    private Counts(long[] values, boolean exists) {
        this.values = values;
        this.exists = exists;
    }

    static Counts read(ByteReader in) {
        var values = new long[4];
        for (int slot = 0; in.hasMore(); slot++) {
            if (slot == values.length) {
                values = Arrays.copyOf(values, 2 * slot);
            }
            values[slot] = in.readVarLong();
        }
        return new Counts(values, true);
    }

    public boolean exists() {
        return exists;
    }

    public long get(int slot) {
        return slot < values.length ? values[slot] : 0;
    }

    Counts with(int slot, long value) {
        long[] changed = Arrays.copyOf(values, Math.max(values.length, slot + 1));
        changed[slot] = value;
        return new Counts(changed, true);
    }
}
