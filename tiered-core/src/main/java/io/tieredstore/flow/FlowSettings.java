package io.tieredstore.flow;

import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One flow, as the properties describe it.
 *
 * @param prefix of the Redis keys, or null for {@code tiered:<name>:}
 * @param interval the least pause between two passes over counters
 */
public record FlowSettings(String name, Target to, @Nullable String prefix, Duration interval) {

    /** Where a flow keeps its copy. */
    public enum Target {
        REDIS_HASH,
        REDIS_JSON,
        HBASE,
        /** The entity's counters, rather than its rows. */
        MYSQL
    }

    public FlowSettings {
        if (!name.matches("[a-z][a-z0-9_-]{0,39}")) {
            throw new TieredConfigurationException(
                    "'" + name + "' is no name for a flow.",
                    "Use up to 40 of a-z, 0-9, - and _, starting with a letter.");
        }
        boolean toRedis = to == Target.REDIS_HASH || to == Target.REDIS_JSON;
        if (prefix != null && (!toRedis || "t:".startsWith(prefix) || prefix.startsWith("t:"))) {
            throw new TieredConfigurationException(
                    "Flow '" + name + "' cannot have the prefix '" + prefix + "'.",
                    "Give a flow to Redis a prefix that no other keys have, since it deletes those without a row. The library's own start with t:.");
        }
        if (interval.compareTo(Duration.ofMillis(100)) < 0) {
            throw new TieredConfigurationException(
                    "Flow '" + name + "' has an interval of " + interval.toMillis() + " ms.",
                    "Set it to 100ms or more, with its unit.");
        }
    }

    String keyPrefix() {
        return Objects.requireNonNullElse(prefix, "tiered:" + name + ":");
    }
}
