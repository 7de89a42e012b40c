package io.tieredstore.routing;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.id.IdLayout;
import io.tieredstore.model.Keys;
import java.time.Instant;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The literals here decide where stored rows are. They never change. */
class RoutingTest {

    private static final IdLayout LAYOUT = IdLayout.DEFAULT;

    static Stream<Arguments> goldenKeys() {
        return Stream.of(
                Arguments.of(1L, 0xb456bcfc34c2cb2cL, 604),
                Arguments.of(-1L, 0x64b5720b4b825f21L, 289),
                Arguments.of(42L, 0x810879608e4259ccL, 340),
                Arguments.of("", 0xefd01f60ba992926L, 342),
                Arguments.of("Zoë😀", 0xc047c31d5c458c01L, 889),
                Arguments.of(new UUID(1, 2), 0x51e4e2edd2bc2411L, 273));
    }

    @ParameterizedTest
    @MethodSource("goldenKeys")
    void hashAndShard_areGolden(Object key, long hash, int shardOfThousand) {
        assertThat(Keys.hash(key)).isEqualTo(hash);
        assertThat(Routing.shardOf(key, 1000)).isEqualTo(shardOfThousand);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 1024, 1L << 22, 1000L << 22, 3_600_000L << 22})
    void shardOf_idsAtRegularSteps_spreadsEvenly(long step) {
        long first = LAYOUT.firstIdAt(Instant.parse("2020-01-01T00:00:00Z"));
        int[] rows = new int[16];
        for (int i = 0; i < 32_000; i++) {
            rows[Routing.shardOf(first + i * step, rows.length)]++;
        }

        assertThat(IntStream.of(rows)).allMatch(count -> count > 1800 && count < 2200);
    }

    @ParameterizedTest
    @CsvSource({
        "NONE, post_0007, post_0007",
        "YEAR, post_0007_2026, post_0007_2027",
        "MONTH, post_0007_202612, post_0007_202701",
        "DAY, post_0007_20261231, post_0007_20270101"
    })
    void tableNames_aroundNewYearInUtc_areGolden(ShardPeriod unit, String before, String after) {
        long midnight = LAYOUT.firstIdAt(Instant.parse("2027-01-01T00:00:00Z"));
        var last = new TableName("post", 7, Routing.periodOf(midnight - 1, unit, LAYOUT));
        var first = new TableName("post", 7, Routing.periodOf(midnight, unit, LAYOUT));

        assertThat(last).hasToString(before);
        assertThat(first).hasToString(after);
        assertThat(TableName.parse(before)).contains(last);
        assertThat(Periods.after(unit, LAYOUT.millisOf(midnight - 1))).isEqualTo(first.period());
    }

    @Test
    void after_lastDayOfALongMonth_isTheShortMonth() {
        assertThat(Periods.after(
                        ShardPeriod.MONTH, Instant.parse("2027-01-31T12:00:00Z").toEpochMilli()))
                .isEqualTo(202702);
    }

    @ParameterizedTest
    @ValueSource(strings = {"post", "post_7", "_post_0007_gho", "post_0007_old", "tiered_lease"})
    void parse_otherTables_isEmpty(String name) {
        assertThat(TableName.parse(name)).isEmpty();
    }
}
