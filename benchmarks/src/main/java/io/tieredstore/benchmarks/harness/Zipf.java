package io.tieredstore.benchmarks.harness;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Draws ranks from 0 with YCSB's skew: rank r comes up in proportion to 1 / (r + 1)^0.99. */
public final class Zipf {
    private final double[] cumulative;

    public Zipf(int ranks) {
        cumulative = new double[ranks];
        Arrays.setAll(cumulative, rank -> Math.pow(rank + 1, -0.99));
        Arrays.parallelPrefix(cumulative, Double::sum);
    }

    public int next(SplittableRandom random) {
        int found = Arrays.binarySearch(cumulative, random.nextDouble(cumulative[cumulative.length - 1]));
        return found >= 0 ? found : -found - 1;
    }
}
