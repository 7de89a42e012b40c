package io.tieredstore.repository.internal;

import io.tieredstore.counter.EntityCounters;
import io.tieredstore.entity.EntityStore;
import io.tieredstore.entity.Store;
import io.tieredstore.model.Attribute;
import io.tieredstore.support.TieredConfigurationException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.data.projection.ProjectionFactory;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.query.RepositoryQuery;
import org.springframework.util.ClassUtils;

/** Backs a {@link TieredRepository}, whose entity has a table, counters or both. */
final class EntityBacking<T> implements Backing {

    private final Store<T> store;
    private final Object target;
    private final Map<Method, Shortcut.Direct> counterMethods = new HashMap<>();

    EntityBacking(RepositoryMetadata metadata, Store<T> store, ListableBeanFactory beans) {
        Attribute id = store.id();
        if (ClassUtils.resolvePrimitiveIfNecessary(id.javaType()) != metadata.getIdType()) {
            throw new TieredConfigurationException(
                    metadata.getRepositoryInterface().getSimpleName() + " has keys of type "
                            + metadata.getIdType().getSimpleName() + ", but " + id.label() + " is a "
                            + id.javaType().getSimpleName() + ".",
                    "Use the same type for both.");
        }
        this.store = store;
        this.target = new SimpleTieredRepository<>(store, AuditingBeans.auditingOf(store, beans));
    }

    @Override
    public String name() {
        return store.name();
    }

    @Override
    public Object target() {
        return target;
    }

    @Override
    public RepositoryQuery derive(Method method, RepositoryMetadata metadata, ProjectionFactory projections) {
        EntityCounters<T> counters = store.counters();
        if (counters != null && CounterImport.isOne(method)) {
            return new CounterImport<>(method, metadata, projections, counters);
        }
        if (CounterMethod.isOne(method)) {
            var derived = new CounterMethod(method, metadata, projections, store);
            counterMethods.put(method, derived::execute);
            return derived;
        }
        if (store instanceof EntityStore<T> rows) {
            return new DerivedQuery<>(method, metadata, projections, rows);
        }
        throw QueryMethods.refuse(
                method,
                "cannot be derived, since '" + store.name() + "' has only counters.",
                "Find them by their id, or use scan().");
    }

    @Override
    public @Nullable Object idOf(Object entity) {
        return store.model().get(store.model().type().cast(entity), store.id());
    }

    @Override
    public Store<T> store() {
        return store;
    }

    @Override
    public Shortcut.@Nullable Direct direct(Method method) {
        return counterMethods.get(method);
    }
}
