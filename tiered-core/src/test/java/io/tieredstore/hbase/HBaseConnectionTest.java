package io.tieredstore.hbase;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HBaseConnectionTest {
    @Test
    void table_withoutTheClient_namesTheDependency() {
        try (var connection = new HBaseConnection(settings("zk:2181", "default", 16, "GZ", 1000), null)) {
            assertThatThrownBy(() -> connection.table("reading", "The stream", null))
                    .isInstanceOf(TieredConfigurationException.class)
                    .hasMessageContaining("Add the dependency io.tieredstore:tiered-hbase");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "quorum, hbase://zk, default, 16, GZ, 1000",
        "namespace, zk, a-b, 16, GZ, 1000",
        "regions, zk, default, 257, GZ, 1000",
        "compression, zk, default, 16, zip, 1000",
        "timeout, zk, default, 16, GZ, 15"
    })
    void settings_badValue_isRefused(
            String property, String quorum, String namespace, int regions, String compression, long millis) {
        assertThatThrownBy(() -> settings(quorum, namespace, regions, compression, millis))
                .isInstanceOf(TieredConfigurationException.class)
                .hasMessageStartingWith("tiered.hbase." + property + " is");
    }

    private static HBaseSettings settings(
            String quorum, String namespace, int regions, String compression, long millis) {
        return new HBaseSettings(List.of(quorum), namespace, regions, compression, Duration.ofMillis(millis), Map.of());
    }
}
