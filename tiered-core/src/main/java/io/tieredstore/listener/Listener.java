package io.tieredstore.listener;

import io.tieredstore.model.ShardedEntity;
import io.tieredstore.support.TieredConfigurationException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A sink for one entity's changes, and how to call it.
 *
 * @param batchSize the most changes in one call
 * @param attempts calls before a change is parked
 */
public record Listener<T>(
        String name,
        ShardedEntity<?> entity,
        Function<@Nullable Object[], T> fromRow,
        Sink<T> sink,
        int batchSize,
        int attempts,
        boolean backfill) {

    public Listener {
        if (!name.matches("[\\w.$-]{1,100}")) {
            throw new TieredConfigurationException(
                    "'" + name + "' is no name for a listener.", "Use up to 100 letters, digits, dots, - and _.");
        }
        if (attempts < 1) {
            throw new TieredConfigurationException(
                    "Listener '" + name + "' has " + attempts + " attempts.", "Give it at least 1.");
        }
    }

    String lease() {
        return "listener:" + name;
    }
}
