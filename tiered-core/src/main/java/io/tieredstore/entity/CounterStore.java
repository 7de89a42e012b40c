package io.tieredstore.entity;

import io.tieredstore.counter.Counts;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.CounterEntity;
import io.tieredstore.model.EntityModel;
import io.tieredstore.redis.DurableRedis;
import io.tieredstore.support.Chunks;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** An entity that is nothing but counters. It exists from its first change or save until it is deleted. */
public final class CounterStore<T> implements Store<T> {

    private final CounterEntity<T> entity;
    private final EntityCounters<T> counters;

    public CounterStore(CounterEntity<T> entity, EntityCounters<T> counters) {
        this.entity = entity;
        this.counters = counters;
    }

    @Override
    public String name() {
        return entity.name();
    }

    @Override
    public EntityModel<T> model() {
        return entity.model();
    }

    @Override
    public Attribute id() {
        return entity.id();
    }

    @Override
    public EntityCounters<T> counters() {
        return counters;
    }

    @Override
    public Optional<T> find(Object key) {
        return findAll(List.of(key)).stream().findFirst();
    }

    @Override
    public boolean exists(Object key) {
        return find(key).isPresent();
    }

    @Override
    public List<T> findAll(Collection<?> keys) {
        List<Object> distinct = List.copyOf(new LinkedHashSet<Object>(keys));
        List<Counts> counts = counters.read(distinct);
        var found = new ArrayList<T>(distinct.size());
        for (int i = 0; i < distinct.size(); i++) {
            if (counts.get(i).exists()) {
                found.add(create(distinct.get(i), counts.get(i)));
            }
        }
        return found;
    }

    @Override
    public Stream<T> scan() {
        counters.admitScan();
        return counters.scan().map(record -> create(record.getKey(), record.getValue()));
    }

    private T create(Object key, Counts counts) {
        return counters.with(model().fromRow(new Object[] {key}), counts);
    }

    @Override
    public void checkFullScan(String method) {
        if (!entity.allowsFullScan()) {
            throw new InvalidDataAccessApiUsageException(method + " would visit every counter of '" + name()
                    + "'. Use scan(), or allow it with @Counters(allowFullScan = true).");
        }
    }

    @Override
    public long count() {
        counters.admitScan();
        return counters.count();
    }

    @Override
    public List<T> save(List<? extends T> objects, boolean insertOnly) {
        List<Object> keys = objects.stream().map(this::requiredKey).toList();
        List<Counts> before = counters.create(keys);
        var saved = new ArrayList<T>(keys.size());
        var taken = new ArrayList<T>();
        for (int i = 0; i < keys.size(); i++) {
            if (insertOnly && before.get(i).exists()) {
                taken.add(objects.get(i));
            } else {
                saved.add(counters.with(objects.get(i), before.get(i)));
            }
        }
        if (!taken.isEmpty()) {
            var duplicate = new DuplicateKeyException(
                    "'" + name() + "' has counters for " + taken.size() + " of these keys already.");
            throw saved.isEmpty() ? duplicate : new PartialWriteException(saved, taken, duplicate);
        }
        return saved;
    }

    private Object requiredKey(T object) {
        Object key = model().get(object, id());
        if (key == null) {
            throw issuesNoIds();
        }
        return key;
    }

    @Override
    public void delete(List<? extends T> objects) {
        deleteKeys(objects.stream()
                .flatMap(object -> Stream.ofNullable(model().get(object, id())))
                .toList());
    }

    @Override
    public void deleteKeys(Collection<?> keys) {
        counters.delete(keys, false);
    }

    @Override
    public void deleteAll() {
        Chunks.forEach(counters.scan().map(Map.Entry::getKey), DurableRedis.ITEMS_PER_SCRIPT, this::deleteKeys);
    }

    @Override
    public void evict(Object key) {
        evictAll();
    }

    @Override
    public void evictAll() {
        throw new InvalidDataAccessApiUsageException("'" + name()
                + "' has only counters, which Redis stores and does not cache. To remove them, delete them.");
    }

    @Override
    public Object newKeyAt(Instant time) {
        throw issuesNoIds();
    }

    private InvalidDataAccessApiUsageException issuesNoIds() {
        return new InvalidDataAccessApiUsageException(
                "'" + name() + "' has only counters, and issues no ids. Use the id of what it counts.");
    }

    @Override
    public MapperCalls mapperCalls() {
        throw new InvalidDataAccessApiUsageException("'" + name() + "' has only counters, and no table for a mapper.");
    }
}
