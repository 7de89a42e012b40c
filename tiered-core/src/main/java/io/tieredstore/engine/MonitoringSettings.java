package io.tieredstore.engine;

import io.tieredstore.ops.inspection.InspectionSettings;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;

/**
 * How the engine watches itself.
 *
 * @param slowQuery from how long a statement counts as slow
 */
public record MonitoringSettings(Duration slowQuery, InspectionSettings inspection) {

    public MonitoringSettings {
        if (slowQuery.compareTo(Duration.ofMillis(1)) < 0 || slowQuery.compareTo(Duration.ofDays(1)) > 0) {
            throw new TieredConfigurationException(
                    "tiered.monitoring.slow-query is " + slowQuery + ".", "Give a time from 1ms to 1d, such as 200ms.");
        }
    }
}
