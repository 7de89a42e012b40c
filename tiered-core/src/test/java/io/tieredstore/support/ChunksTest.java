package io.tieredstore.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ChunksTest {

    @Test
    void byWeight_fillsEachPartAndLeavesAHeavyItemAlone() {
        assertThat(Chunks.byWeight(List.of(12, 4, 6, 1, 30, 0, 9), weight -> weight, 10))
                .containsExactly(List.of(12), List.of(4, 6), List.of(1), List.of(30), List.of(0, 9));
    }

    @Test
    void byWeight_ofNothing_givesNoPart() {
        assertThat(Chunks.byWeight(List.<Integer>of(), weight -> weight, 10)).isEmpty();
    }
}
