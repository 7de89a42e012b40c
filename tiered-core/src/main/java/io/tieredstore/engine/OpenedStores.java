package io.tieredstore.engine;

import io.tieredstore.counter.EntityCounters;
import io.tieredstore.entity.EntityStore;
import io.tieredstore.entity.Store;
import io.tieredstore.ops.job.Stores;
import io.tieredstore.stream.StreamStore;
import io.tieredstore.support.TieredConfigurationException;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The stores of this instance. Each name is opened once, whatever kind of thing has it. */
final class OpenedStores implements Stores {

    private record Opened(Class<?> type, String annotation, Object store) {}

    private final Map<String, Opened> opened = new ConcurrentHashMap<>();

    @SuppressWarnings("unchecked") // The same class and annotation give the same kind of store.
    synchronized <S> S open(String name, Class<?> type, String annotation, Supplier<S> opener) {
        Opened known = opened.get(name);
        if (known == null) {
            known = new Opened(type, annotation, opener.get());
            opened.put(name, known);
        }
        if (known.type() != type || !known.annotation().equals(annotation)) {
            throw new TieredConfigurationException(
                    known.type().getName() + " and " + type.getName() + " are both named '" + name + "'.",
                    "Give one of them another " + annotation + "(name = ...).");
        }
        return (S) known.store();
    }

    @Override
    public Set<String> names() {
        return Collections.unmodifiableSet(opened.keySet());
    }

    Set<String> namesWithTables() {
        return names().stream()
                .filter(name -> store(name) instanceof EntityStore || store(name) instanceof StreamStore)
                .collect(Collectors.toSet());
    }

    @Override
    public Optional<EntityCounters<?>> counters(String entity) {
        return Optional.ofNullable(store(entity) instanceof Store<?> store ? store.counters() : null);
    }

    @Override
    public Optional<EntityStore<?>> entity(String name) {
        return Optional.ofNullable(store(name) instanceof EntityStore<?> store ? store : null);
    }

    @Override
    public boolean isInHBase(String stream) {
        return store(stream) instanceof StreamStore<?> store && !store.isInMySql();
    }

    private @Nullable Object store(String name) {
        Opened known = opened.get(Objects.toString(name, ""));
        return known == null ? null : known.store();
    }
}
