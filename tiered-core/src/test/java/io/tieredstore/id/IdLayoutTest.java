package io.tieredstore.id;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.support.TieredConfigurationException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IdLayoutTest {

    @Test
    void defaultLayout_isGolden() {
        var time = Instant.parse("2027-01-02T03:04:05.678Z");

        assertThat(IdLayout.DEFAULT.compose(time.toEpochMilli(), 5, 77, 999)).isEqualTo(3574277847345608679L);
        assertThat(IdLayout.DEFAULT.decode(3574277847345608679L)).isEqualTo(new DecodedId(time, 5, 77, 999));
    }

    @Test
    void decode_twitterLayout_readsItsIds() {
        var layout = new IdLayout(Instant.ofEpochMilli(1288834974657L), 0, 10, 12);

        assertThat(layout.decode(1212092628029698048L))
                .isEqualTo(new DecodedId(Instant.parse("2019-12-31T19:26:16.771Z"), 0, 327, 0));
    }

    @ParameterizedTest
    @CsvSource({"-1, 8, 10", "4, 3, 10", "0, 13, 6", "4, 8, 5", "4, 8, 12"})
    void layout_badWidths_isRefused(int flag, int worker, int sequence) {
        assertThatThrownBy(() -> new IdLayout(Instant.EPOCH, flag, worker, sequence))
                .isInstanceOf(TieredConfigurationException.class)
                .hasMessageContaining("tiered.ids");
    }
}
