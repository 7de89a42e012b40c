package io.tieredstore.listener;

import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/**
 * What one instance leaves to the next in a listener's lease, format 1.
 *
 * @param failovers those of the catalog before this term
 */
record SubscriptionState(
        int format,
        long term,
        long failovers,
        Map<String, String> checkpoints,
        Backfill.Progress backfill,
        String replayed,
        Health health) {

    static final int FORMAT = 1;

    /** Terms must grow, and a failover of the catalog may have lost the last ones. */
    private static final int TERMS_PER_FAILOVER = 1000;

    static SubscriptionState parse(String text) {
        return text.isEmpty()
                ? new SubscriptionState(FORMAT, 0, 0, Map.of(), Backfill.Progress.NONE, "", Health.NEW)
                : JsonMapper.shared().readValue(text, SubscriptionState.class);
    }

    long nextTerm(long failoversNow) {
        return term + 1 + TERMS_PER_FAILOVER * Math.max(0, failoversNow - failovers);
    }

    String toJson() {
        return JsonMapper.shared().writeValueAsString(this);
    }
}
