package io.tieredstore.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class LocalBudgetTest {

    private static final long BUDGET = 1_000_000;

    /** Each region fills its share, as far as it has entries. */
    private static void tick(int times, long[] used, long[] demand) {
        for (int tick = 0; tick < times; tick++) {
            long[] shares = LocalBudget.shares(BUDGET, used);
            assertThat(Arrays.stream(shares).sum()).isLessThanOrEqualTo(BUDGET);
            Arrays.setAll(used, i -> Math.min(shares[i], demand[i]));
        }
    }

    @Test
    void shares_oneBusyRegionAmongTwenty_getsMostUntilASecondWantsItsHalf() {
        var used = new long[20];
        var demand = new long[20];
        demand[3] = BUDGET;
        demand[4] = 1000;

        tick(6, used, demand);
        assertThat(used[3]).isGreaterThan(BUDGET * 8 / 10);
        assertThat(used[4]).isEqualTo(1000);

        demand[9] = BUDGET;
        tick(10, used, demand);
        assertThat(used[9]).isBetween(used[3] - 1, used[3] + 1).isGreaterThan(BUDGET * 4 / 10);
    }

    @Test
    void shares_anyDemand_giveEachRegionWhatItWantsOrAnEqualPart() {
        var random = new SplittableRandom(1);
        for (int trial = 0; trial < 200; trial++) {
            int regions = random.nextInt(1, 30);
            long[] demand = random.longs(regions, 0, 3 * BUDGET / regions).toArray();
            long[] used = random.longs(regions, 0, BUDGET).toArray();

            tick(8, used, demand);

            for (int i = 0; i < regions; i++) {
                assertThat(used[i]).isGreaterThanOrEqualTo(Math.min(demand[i], BUDGET / regions));
            }
        }
    }
}
