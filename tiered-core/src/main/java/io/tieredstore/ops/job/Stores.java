package io.tieredstore.ops.job;

import io.tieredstore.counter.EntityCounters;
import io.tieredstore.entity.EntityStore;
import java.util.Optional;
import java.util.Set;

/** What this instance has opened, by name. */
public interface Stores {

    /** The entities, streams and filters. */
    Set<String> names();

    default boolean has(String name) {
        return names().contains(name);
    }

    Optional<EntityCounters<?>> counters(String entity);

    Optional<EntityStore<?>> entity(String name);

    boolean isInHBase(String stream);
}
