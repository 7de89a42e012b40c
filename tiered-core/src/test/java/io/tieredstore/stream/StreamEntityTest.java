package io.tieredstore.stream;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.Json;
import io.tieredstore.model.Conversions;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StreamEntityTest {
    record Plain(String device, Instant at) {}

    @DeviceStream(device = "sensor", time = "at")
    record Misnamed(String device, Instant at) {}

    @DeviceStream(device = "device", time = "at")
    record NumericTime(String device, long at) {}

    @DeviceStream(device = "device", time = "at", type = "kind")
    record NoSuchType(String device, Instant at) {}

    @DeviceStream(device = "device", time = "at", shards = 0)
    record NoShards(String device, Instant at) {}

    @DeviceStream(device = "device", time = "at", retention = "90")
    record NoUnit(String device, Instant at) {}

    @DeviceStream(device = "device", time = "at")
    record JsonMap(String device, Instant at, @Json Map<String, String> body) {}

    static Stream<Arguments> mistakes() {
        return Stream.of(
                Arguments.of(Plain.class, "no @DeviceStream"),
                Arguments.of(Misnamed.class, "device = \"sensor\"), but no such field"),
                Arguments.of(NumericTime.class, "that is an Instant"),
                Arguments.of(NoSuchType.class, "type = \"kind\""),
                Arguments.of(NoShards.class, "Use 1 to 4096"),
                Arguments.of(NoUnit.class, "retention of NoUnit is '90'"),
                Arguments.of(JsonMap.class, "JsonMap.body cannot be @Json"));
    }

    @ParameterizedTest
    @MethodSource("mistakes")
    void create_mistakenDeclaration_isRefused(Class<?> type, String cause) {
        assertThatThrownBy(() -> new StreamEntity<>(type, Conversions.NONE))
                .isInstanceOf(TieredConfigurationException.class)
                .hasMessageContaining(cause);
    }
}
