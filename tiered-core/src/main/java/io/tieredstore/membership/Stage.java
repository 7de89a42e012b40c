package io.tieredstore.membership;

/**
 * One Bloom filter in a shard's chain. All bits of a value are in one block of 512, so one read finds them.
 *
 * @param capacity how many values it takes before the next stage opens
 * @param bits how many bits a value sets
 */
record Stage(int blocks, int capacity, int bits) {

    static final int BLOCK_BYTES = 64;

    private static final int BLOCK_BITS = 8 * BLOCK_BYTES;
    private static final int MAX_BITS = 32;

    /** How full a block may be on average, at the best number of bits, for a rate of false positives. */
    record Density(double valuesPerBlock, int bits) {

        static Density at(double rate) {
            var best = new Density(0, 0);
            for (int bits = 1; bits <= MAX_BITS; bits++) {
                // A value that the stage already seems to have is not counted, though it is as good as added.
                double values = mostValues(rate, bits) * (1 - rate / 2);
                if (values < best.valuesPerBlock()) {
                    break;
                }
                best = new Density(values, bits);
            }
            return best;
        }

        Stage withBlocks(int blocks) {
            return new Stage(blocks, (int) (blocks * valuesPerBlock), bits);
        }

        Stage withCapacity(double capacity) {
            return withBlocks((int) Math.min(Integer.MAX_VALUE, Math.ceil((capacity + 1) / valuesPerBlock)));
        }
    }

    private static double mostValues(double rate, int bits) {
        double low = 0;
        double high = BLOCK_BITS;
        for (int i = 0; i < 18; i++) {
            double middle = (low + high) / 2;
            if (falsePositiveRate(middle, bits) <= rate) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }

    // Blocks get a Poisson number of values, and the fuller ones cause most false positives.
    private static double falsePositiveRate(double mean, int bits) {
        double rate = 0;
        double chance = Math.exp(-mean);
        for (int values = 1; values < mean + 12 * Math.sqrt(mean) + 40; values++) {
            chance *= mean / values;
            double throwsPerBit = (double) values * bits / BLOCK_BITS;
            double clear = Math.pow(1 - 1.0 / BLOCK_BITS, (double) values * bits);
            double set = 1 - clear;
            // The share of set bits varies too, which raises the mean of its power.
            double variance = Math.max(0, clear * (1 - (1 + throwsPerBit) * clear)) / BLOCK_BITS;
            rate += chance * Math.pow(set, bits) * Math.exp(bits * (bits - 1) / 2.0 * variance / (set * set));
        }
        return rate;
    }
}
