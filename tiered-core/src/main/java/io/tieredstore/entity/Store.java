package io.tieredstore.entity;

import io.tieredstore.counter.EntityCounters;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.EntityModel;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that can be done with one entity, wherever it is kept. Keys are its {@code Long}s, {@code String}s or {@code UUID}s. */
public sealed interface Store<T> permits EntityStore, CounterStore {

    String name();

    EntityModel<T> model();

    Attribute id();

    /** Null if the entity has no {@code @Counter}. */
    @Nullable
    EntityCounters<T> counters();

    Optional<T> find(Object key);

    boolean exists(Object key);

    /** The entities that exist, once each, in the order of their keys. */
    List<T> findAll(Collection<?> keys);

    Stream<T> scan();

    /** Refuses a method that visits everything, unless the entity allows it. */
    void checkFullScan(String method);

    long count();

    /** Returns the entities as they are stored. */
    List<T> save(List<? extends T> objects, boolean insertOnly);

    void delete(List<? extends T> objects);

    void deleteKeys(Collection<?> keys);

    void deleteAll();

    void evict(Object key);

    void evictAll();

    Object newKeyAt(Instant time);

    MapperCalls mapperCalls();
}
