package io.tieredstore.repository.internal;

import io.tieredstore.entity.Store;
import io.tieredstore.model.Auditing;
import io.tieredstore.repository.TieredRepository;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** The methods that every {@link TieredRepository} has. It opens no transaction, since most calls are cache hits. */
final class SimpleTieredRepository<T, ID> implements TieredRepository<T, ID> {

    private final Store<T> store;
    private final @Nullable Auditing<T> auditing;

    SimpleTieredRepository(Store<T> store, @Nullable Auditing<T> auditing) {
        this.auditing = auditing;
        this.store = store;
    }

    @Override
    public Optional<T> findById(ID id) {
        Assert.notNull(id, "The id must not be null");
        return store.find(id);
    }

    @Override
    public boolean existsById(ID id) {
        Assert.notNull(id, "The id must not be null");
        return store.exists(id);
    }

    @Override
    public List<T> findAllById(Iterable<ID> ids) {
        return store.findAll(listOf(ids, "ids"));
    }

    @Override
    public <S extends T> S save(S entity) {
        return saveAll(Collections.singletonList(entity)).get(0);
    }

    @Override
    public <S extends T> List<S> saveAll(Iterable<S> entities) {
        return save(entities, false);
    }

    @Override
    public <S extends T> S insert(S entity) {
        return insertAll(Collections.singletonList(entity)).get(0);
    }

    @Override
    public <S extends T> List<S> insertAll(Iterable<S> entities) {
        return save(entities, true);
    }

    @SuppressWarnings("unchecked") // An entity comes back as itself or, if immutable, as a copy.
    private <S extends T> List<S> save(Iterable<S> entities, boolean insertOnly) {
        List<T> given = listOf(entities, "entities");
        return (List<S>) store.save(
                auditing == null ? given : auditing.beforeSave(given, insertOnly, store::findAll), insertOnly);
    }

    @Override
    public void deleteById(ID id) {
        deleteAllById(Collections.singletonList(id));
    }

    @Override
    public void deleteAllById(Iterable<? extends ID> ids) {
        store.deleteKeys(listOf(ids, "ids"));
    }

    @Override
    public void delete(T entity) {
        deleteAll(Collections.singletonList(entity));
    }

    @Override
    public void deleteAll(Iterable<? extends T> entities) {
        store.delete(listOf(entities, "entities"));
    }

    @Override
    public void evict(ID id) {
        Assert.notNull(id, "The id must not be null");
        store.evict(id);
    }

    @Override
    public void evictAll() {
        store.evictAll();
    }

    @Override
    public Stream<T> scan() {
        return store.scan();
    }

    @Override
    public List<T> findAll() {
        store.checkFullScan("findAll()");
        return store.scan().collect(Collectors.toCollection(ArrayList::new));
    }

    @Override
    public long count() {
        store.checkFullScan("count()");
        return store.count();
    }

    @Override
    public void deleteAll() {
        store.checkFullScan("deleteAll()");
        store.deleteAll();
    }

    @Override
    @SuppressWarnings("unchecked") // The factory has compared the repository's key type with the entity's.
    public ID newIdAt(Instant time) {
        Assert.notNull(time, "The time must not be null");
        return (ID) store.newKeyAt(time);
    }

    @Override
    public <M, R> Optional<R> onTable(ID id, Class<M> mapper, Function<M, ? extends @Nullable R> call) {
        Assert.notNull(id, "The id must not be null");
        return store.mapperCalls().onTableOf(id, mapper, call);
    }

    @Override
    public <M, R> List<R> onEveryTable(Class<M> mapper, Function<M, ? extends @Nullable R> call) {
        return store.mapperCalls().onEveryTable(mapper, call);
    }

    static <E> List<E> listOf(Iterable<? extends E> items, String what) {
        Assert.notNull(items, () -> "The " + what + " must not be null");
        var list = new ArrayList<E>();
        for (E item : items) {
            Assert.notNull(item, () -> "None of the " + what + " may be null");
            list.add(item);
        }
        return list;
    }
}
