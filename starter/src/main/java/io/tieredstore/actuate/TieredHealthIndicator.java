package io.tieredstore.actuate;

import io.tieredstore.monitor.Monitor;
import io.tieredstore.monitor.StoreHealth;
import java.time.Duration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Down only without the catalog's database. A lost cache, replica or other database shows in the details. */
public final class TieredHealthIndicator implements HealthIndicator {

    // A probe that times out would take the instance out of service just as well.
    private static final Duration PATIENCE = Duration.ofMillis(500);

    private final Monitor monitor;

    public TieredHealthIndicator(Monitor monitor) {
        this.monitor = monitor;
    }

    @Override
    public Health health() {
        StoreHealth health = monitor.health(PATIENCE);
        return (health.up() ? Health.up() : Health.down())
                .withDetail("degraded", health.isDegraded())
                .withDetail("unreachableDatabases", health.unreachableDatabases())
                .withDetail("unprovenCaches", health.unprovenCaches())
                .withDetail("partlyDownCaches", health.partlyDownCaches())
                .withDetail("countersDown", health.countersDown())
                .withDetail("unusedReplicas", health.unusedReplicas())
                .build();
    }
}
