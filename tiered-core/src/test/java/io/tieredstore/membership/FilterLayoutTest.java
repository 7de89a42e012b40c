package io.tieredstore.membership;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterLayoutTest {

    @ParameterizedTest
    @ValueSource(longs = {100_000, 1_000_000, 10_000_000, 100_000_000_000L})
    void plan_atOnePercent_holdsAllInUnderOneAndAHalfBytesEach(long expected) {
        FilterLayout layout = FilterLayout.plan("tm:test", List.of(), expected, 0.01, 0);
        Stage first = layout.stages().get(0);

        assertThat((long) first.capacity() * layout.shards()).isGreaterThan(expected);
        assertThat((first.blocks() + 3.0) * Stage.BLOCK_BYTES * layout.shards() / expected)
                .isLessThan(1.5);
    }

    @ParameterizedTest
    @CsvSource({"1, 0.5, 0", "1, 1e-9, 1000", "1000, 0.01, 1000", "100000000000, 1e-9, 1000", "100000000000, 0.5, 0"})
    void plan_atTheLimits_canGrowAHundredfold(long expected, double rate, long window) {
        FilterLayout layout = FilterLayout.plan("tm:test", List.of(), expected, rate, window);

        assertThat(layout.stages()).allMatch(stage -> stage.capacity() > 0);
        assertThat(layout.stages().stream().mapToDouble(Stage::capacity).sum() * layout.shards())
                .isGreaterThan(100.0 * expected);
        assertThat(layout.generationMillis() * (layout.generations() - 1)).isGreaterThanOrEqualTo(window);
    }
}
