package io.tieredstore.monitor;

import java.util.List;
import java.util.Map;

/**
 * What this instance can reach.
 *
 * @param up false only without the catalog's database. All instances share the other faults, so taking one out of service
 *     for them would only turn a slower or partial service into none.
 * @param unreachableDatabases each with the reason
 * @param unprovenCaches entities and indexes that are read without their shared tier for now
 * @param partlyDownCaches shared tiers of which only some servers answer
 * @param countersDown whether a primary of the Redis for counters and filters does not answer
 * @param unusedReplicas each as its database and number
 */
public record StoreHealth(
        boolean up,
        Map<String, String> unreachableDatabases,
        List<String> unprovenCaches,
        List<String> partlyDownCaches,
        boolean countersDown,
        List<String> unusedReplicas) {

    public boolean isDegraded() {
        return !unreachableDatabases.isEmpty()
                || !unprovenCaches.isEmpty()
                || !partlyDownCaches.isEmpty()
                || countersDown
                || !unusedReplicas.isEmpty();
    }
}
