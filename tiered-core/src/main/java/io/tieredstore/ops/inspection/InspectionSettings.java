package io.tieredstore.ops.inspection;

import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;

/**
 * How inspection runs.
 *
 * @param interval between two scheduled inspections in the fleet, or zero for none
 * @param maxTableRows that a table should stay under
 */
public record InspectionSettings(Duration interval, long maxTableRows) {

    public InspectionSettings {
        if (!interval.isZero() && interval.compareTo(Duration.ofSeconds(1)) < 0) {
            throw new TieredConfigurationException(
                    "tiered.inspection.interval is " + interval.toMillis() + " ms.",
                    "Give 1s or more, such as 1h, or 0 for no scheduled inspection.");
        }
        if (maxTableRows < 1) {
            throw new TieredConfigurationException(
                    "tiered.inspection.max-table-rows is " + maxTableRows + ".", "Give a positive number of rows.");
        }
    }
}
