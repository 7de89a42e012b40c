package io.tieredstore.repository.internal;

import io.tieredstore.counter.EntityCounters;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.data.projection.ProjectionFactory;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.query.DefaultParameters;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.data.repository.query.RepositoryQuery;

/** The method {@code void setCounters(Iterable<T>)}, which stores the values that entities have in their counter fields. */
final class CounterImport<T> implements RepositoryQuery {

    private final EntityCounters<T> counters;
    private final QueryMethod queryMethod;

    static boolean isOne(Method method) {
        return method.getName().equals("setCounters");
    }

    CounterImport(
            Method method, RepositoryMetadata metadata, ProjectionFactory projections, EntityCounters<T> counters) {
        Class<?> entity = metadata.getDomainType();
        if (method.getReturnType() != void.class
                || method.getParameterCount() != 1
                || ResolvableType.forMethodParameter(method, 0, metadata.getRepositoryInterface())
                                .as(Iterable.class)
                                .resolveGeneric(0)
                        != entity) {
            throw QueryMethods.refuse(
                    method,
                    "has parameters or a result that do not fit.",
                    "Declare it as void setCounters(Iterable<" + entity.getSimpleName() + "> entities).");
        }
        this.counters = counters;
        this.queryMethod = new QueryMethod(method, metadata, projections, DefaultParameters::new);
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"}) // The signature was checked, and listOf refuses null.
    public @Nullable Object execute(@Nullable Object[] arguments) {
        counters.setAll(SimpleTieredRepository.listOf((Iterable<T>) arguments[0], "entities"));
        return null;
    }

    @Override
    public QueryMethod getQueryMethod() {
        return queryMethod;
    }
}
