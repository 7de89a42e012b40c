package io.tieredstore.sample.device;

import io.tieredstore.annotation.DeviceStream;
import io.tieredstore.annotation.Json;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One message. {@code body} is the whole line that the device sent. */
@DeviceStream(device = "device", time = "at")
public record Reading(
        String device,
        Instant at,
        @Nullable String type,
        @Json String body) {}
