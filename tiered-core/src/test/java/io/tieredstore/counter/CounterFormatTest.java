package io.tieredstore.counter;

import static org.assertj.core.api.Assertions.assertThat;

import io.tieredstore.model.Storage;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CounterFormatTest {

    static Stream<Arguments> keys() {
        return Stream.of(
                Arguments.of(Storage.INTEGER, 42L, 14, "b875c0d0afb567"),
                Arguments.of(Storage.TEXT, "é", 54, "1b39ad" + "04c3a9"),
                Arguments.of(Storage.UUID_BYTES, new UUID(1, 2), 55, "ed5cc3" + "00000000000000010000000000000002"));
    }

    @ParameterizedTest
    @MethodSource("keys")
    void key_hasItsPinnedPartitionAndId_andIsReadBack(Storage type, Object key, int partition, String id) {
        var format = new CounterFormat("tc:golden", type);
        assertThat(format.partitionOf(key)).isEqualTo(partition);
        assertThat(HexFormat.of().formatHex(format.idOf(key))).isEqualTo(id);

        byte[] bucket = HexFormat.of().parseHex("%02x%s0003".formatted(id.length() / 2 + 2, id));
        Map.Entry<Object, Counts> record = format.records(partition, bucket).get(0);
        assertThat(record.getKey()).isEqualTo(key);
        assertThat(IntStream.range(0, 3).mapToObj(record.getValue()::get)).containsExactly(0L, -2L, 0L);
    }
}
