package io.tieredstore.membership;

import static java.util.Objects.requireNonNull;

import io.tieredstore.membership.Stage.Density;
import java.util.ArrayList;
import java.util.List;

/**
 * The catalog's record of a filter: all that decides where a value's bits are. It is computed once, so a later release
 * may size new filters differently.
 *
 * @param prefix starts its keys in Redis
 * @param fields the names and types of the fields that are hashed, in that order
 * @param windowMillis zero if nothing is forgotten
 * @param generations how many are alive at once
 * @param stages those that each shard opens, one after another, as it fills
 */
record FilterLayout(
        int format,
        String prefix,
        List<String> fields,
        double falsePositiveRate,
        long windowMillis,
        int generations,
        int shards,
        List<Stage> stages) {

    static final int FORMAT = 1;
    static final int HEADER_BYTES = 16;

    private static final int GENERATIONS_PER_WINDOW = 3;
    private static final int MAX_FIRST_STAGE_BYTES = 32 << 10;
    private static final int MAX_SHARD_BYTES = 256 << 20;
    private static final int KEY_OVERHEAD_BYTES = 100;

    // The first stage's share of the rate. The n-th after it has LATER_SHARE / (n * (n + 1)), which sums to
    // LATER_SHARE.
    private static final double FIRST_SHARE = 0.65;
    private static final double LATER_SHARE = 0.3;

    static FilterLayout plan(String prefix, List<String> fields, long expected, double rate, long windowMillis) {
        int generations = windowMillis == 0 ? 1 : GENERATIONS_PER_WINDOW + 1;
        double values = windowMillis == 0 ? expected : (double) expected / GENERATIONS_PER_WINDOW;
        double ratePerGeneration = rate / generations;
        Density density = Density.at(FIRST_SHARE * ratePerGeneration);

        // Redis's allocator has four sizes to each doubling. A shard fills one exactly, with a block spare for headers.
        Stage first = null;
        long shards = 0;
        long leastBytes = Long.MAX_VALUE;
        for (int size = 256; size <= MAX_FIRST_STAGE_BYTES; size += Integer.highestOneBit(size) / 4) {
            Stage stage = density.withBlocks(size / Stage.BLOCK_BYTES - 1);
            // Four standard deviations of room keep the fuller shards from growing before the whole is full.
            double share = Math.pow(Math.sqrt(stage.capacity() + 4.0) - 2, 2);
            long needed = (long) Math.ceil(values / share);
            if (needed <= Integer.MAX_VALUE && needed * (size + KEY_OVERHEAD_BYTES) < leastBytes) {
                first = stage;
                shards = needed;
                leastBytes = needed * (size + KEY_OVERHEAD_BYTES);
            }
        }
        return new FilterLayout(
                FORMAT,
                prefix,
                fields,
                rate,
                windowMillis,
                generations,
                (int) shards,
                chain(requireNonNull(first), ratePerGeneration));
    }

    private static List<Stage> chain(Stage first, double rate) {
        var stages = new ArrayList<Stage>();
        long bytes = (long) first.blocks() * Stage.BLOCK_BYTES;
        for (Stage next = first; bytes <= MAX_SHARD_BYTES; bytes += (long) next.blocks() * Stage.BLOCK_BYTES) {
            stages.add(next);
            double n = stages.size();
            next = Density.at(rate * LATER_SHARE / (n * (n + 1))).withCapacity(first.capacity() * Math.pow(2, n));
        }
        return List.copyOf(stages);
    }

    /** Rounded up, so that the older generations together cover the window. */
    long generationMillis() {
        return windowMillis == 0 ? 0 : (windowMillis + generations - 2) / (generations - 1);
    }
}
