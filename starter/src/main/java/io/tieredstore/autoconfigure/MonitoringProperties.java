package io.tieredstore.autoconfigure;

import io.tieredstore.engine.MonitoringSettings;
import io.tieredstore.ops.inspection.InspectionSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/** The {@code tiered.*} properties of monitoring, inspection and the console. */
@ConfigurationProperties("tiered")
public record MonitoringProperties(
        @DefaultValue SlowQueryProperties monitoring,
        @DefaultValue InspectionProperties inspection,
        @DefaultValue ConsoleProperties console,
        @DefaultValue ObservationProperties observations) {

    MonitoringSettings settings() {
        return new MonitoringSettings(
                monitoring.slowQuery(), new InspectionSettings(inspection.interval(), inspection.maxTableRows()));
    }

    /**
     * Slow queries.
     *
     * @param slowQuery Time from which a statement counts as slow.
     */
    public record SlowQueryProperties(@DefaultValue("200ms") Duration slowQuery) {}

    /**
     * Inspection.
     *
     * @param interval Time between two scheduled inspections in the fleet, or 0 for none.
     * @param maxTableRows Rows that a table should stay under.
     */
    public record InspectionProperties(
            @DefaultValue("1h") Duration interval,
            @DefaultValue("30000000") long maxTableRows) {}

    /**
     * The Actuator endpoint and its console.
     *
     * @param showValues Whether they show the values of rows, and error messages that may quote them.
     */
    public record ConsoleProperties(@DefaultValue("false") boolean showValues) {}

    /**
     * Tracing.
     *
     * @param enabled Whether each repository call is an observation. By default, if the application has a Tracer.
     */
    public record ObservationProperties(@Nullable Boolean enabled) {}
}
