package io.tieredstore.ops.inspection;

import io.tieredstore.listener.Listeners;
import io.tieredstore.monitor.StoreHealth;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Replicas;

/** Checks that changes arrive: at replicas, at the caches and at listeners. */
final class DeliveryChecks {

    private DeliveryChecks() {}

    static void replicas(Database database, Findings findings) {
        int number = 0;
        for (Replicas.Replica replica : database.replicas().all()) {
            String subject = "replica " + ++number + " of " + database.name();
            if (!replica.isInUse()) {
                findings.warning(
                        "replica-lag",
                        subject,
                        replica.lag()
                                        .map(lag -> "It is about " + Findings.number(lag.toSeconds()) + " s behind")
                                        .orElse("It does not answer, or has been behind since this instance started")
                                + ", so its reads go to the primary.",
                        "Run SHOW REPLICA STATUS on it, and start or speed up its replication.");
            }
        }
    }

    static void caches(StoreHealth health, Findings findings) {
        if (!health.unprovenCaches().isEmpty()) {
            findings.warning(
                    "cache-unproven",
                    "the Databus",
                    "The inspecting instance has no proof of freshness for " + Findings.some(health.unprovenCaches())
                            + ", so it reads them without the shared tier.",
                    "Check that Redis and memcached run, and that no long transaction or import holds the Databus back."
                            + " It is normal for some seconds after a start.");
        }
    }

    static void listeners(Listeners listeners, Findings findings) {
        for (String name : listeners.names()) {
            long parked = listeners.status(name).parked();
            if (parked > 0) {
                findings.warning(
                        "parked-changes",
                        name,
                        "Changes that are parked because the listener kept failing: " + Findings.number(parked) + ".",
                        "Mend the listener and replay them, or discard them.");
            }
        }
    }
}
