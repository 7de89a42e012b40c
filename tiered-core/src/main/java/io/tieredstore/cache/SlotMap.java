package io.tieredstore.cache;

import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import java.util.Arrays;
import java.util.Base64;

/**
 * Which server holds each slot of a shared tier, and since when. Format 1 is the number 1, the version and the Base64 of
 * runs of equal slots, each as its length, its holder and how many versions ago it got that holder.
 *
 * <p>A slot's <em>epoch</em> is the version in which it last changed. Entries are stamped with it, so whatever a server
 * kept or inherited from an earlier time is dead, and the other slots lose nothing.
 */
final class SlotMap {

    /** Holds a slot whose drops are not being made. */
    static final long NOBODY = 0;

    private static final String FORMAT = "1";

    private final long version;
    private final long[] holders;
    private final long[] epochs;

    private SlotMap(long version, long[] holders, long[] epochs) {
        this.version = version;
        this.holders = holders;
        this.epochs = epochs;
    }

    static SlotMap empty(int slots, long version) {
        return new SlotMap(version, new long[slots], new long[slots]);
    }

    long version() {
        return version;
    }

    long holder(int slot) {
        return holders[slot];
    }

    long epoch(int slot) {
        return epochs[slot];
    }

    /** A copy to change and hand to {@link #with}. */
    long[] holders() {
        return holders.clone();
    }

    /** The next version. Versions follow the clock too, so that a restored catalog does not repeat old ones. */
    SlotMap with(long[] newHolders, long nowMillis) {
        long next = Math.max(version + 1, nowMillis);
        var newEpochs = new long[epochs.length];
        Arrays.setAll(newEpochs, slot -> newHolders[slot] == holders[slot] ? epochs[slot] : next);
        return new SlotMap(next, newHolders, newEpochs);
    }

    String encode() {
        var out = new ByteWriter();
        int start = 0;
        for (int end = 1; end <= holders.length; end++) {
            if (end == holders.length || holders[end] != holders[start] || epochs[end] != epochs[start]) {
                out.writeVarLong(end - start).writeLong(holders[start]).writeVarLong(version - epochs[start]);
                start = end;
            }
        }
        return FORMAT + " " + version + " " + Base64.getEncoder().encodeToString(out.toBytes());
    }

    /** A map with another number of slots, as from before a move to a cluster, counts as empty. */
    static SlotMap decode(String text, int slots) {
        String[] parts = text.split(" ", 3);
        if (!parts[0].equals(FORMAT)) {
            throw new IllegalStateException("A cache's slots have format " + parts[0] + ". Upgrade Tiered Store.");
        }
        SlotMap map = empty(slots, Long.parseLong(parts[1]));
        var in = new ByteReader(Base64.getDecoder().decode(parts[2]), 0);
        int start = 0;
        while (in.hasMore()) {
            int end = start + (int) in.readVarLong();
            if (end > slots) {
                return empty(slots, map.version);
            }
            Arrays.fill(map.holders, start, end, in.readLong());
            Arrays.fill(map.epochs, start, end, map.version - in.readVarLong());
            start = end;
        }
        return start == slots ? map : empty(slots, map.version);
    }
}
