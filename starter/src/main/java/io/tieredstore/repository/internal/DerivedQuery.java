package io.tieredstore.repository.internal;

import io.tieredstore.entity.EntityStore;
import io.tieredstore.entity.IndexedQueries;
import io.tieredstore.entity.IndexedQueries.Page;
import io.tieredstore.index.IndexQuery;
import io.tieredstore.model.Attribute;
import io.tieredstore.support.Chunks;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.IncorrectResultSizeDataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.domain.Window;
import org.springframework.data.projection.ProjectionFactory;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.query.DefaultParameters;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.data.repository.query.RepositoryQuery;
import org.springframework.util.ClassUtils;

/** Runs a query method's plan, and shapes the result as the method declares it. */
final class DerivedQuery<T> implements RepositoryQuery {

    static final int MAX_UNLIMITED_RESULTS = 100_000;
    private static final int ROWS_PER_DELETE = 500;
    private static final Set<Class<?>> COUNTS = Set.of(long.class, Long.class, int.class, Integer.class);
    private static final Set<Class<?>> LISTS = Set.of(List.class, Collection.class, Iterable.class, Set.class);

    private final Method method;
    private final EntityStore<T> store;
    private final QueryPlan<T> plan;
    private final IndexedQueries<T> index;
    private final boolean idsOnly;
    private final Function<Object[], @Nullable Object> execution;
    private final QueryMethod queryMethod;

    DerivedQuery(Method method, RepositoryMetadata metadata, ProjectionFactory projections, EntityStore<T> store) {
        this.method = method;
        this.store = store;
        this.plan = new QueryPlan<>(method, store);
        this.index = plan.index();
        Class<?> element = ClassUtils.resolvePrimitiveIfNecessary(metadata.getReturnedDomainClass(method));
        this.idsOnly = element == metadata.getIdType();
        this.execution = choose(method.getReturnType(), idsOnly || element == metadata.getDomainType());
        this.queryMethod = new QueryMethod(method, metadata, projections, DefaultParameters::new);
    }

    private Function<Object[], @Nullable Object> choose(Class<?> returned, boolean knownElement) {
        require(returned == Window.class || !plan.hasPosition(), "a Window, since it has a ScrollPosition");
        if (plan.tree().isCountProjection()) {
            require(COUNTS.contains(returned) && !plan.isLimited(), "a long, without a limit");
            return arguments -> index.count(plan.query(arguments));
        }
        if (plan.tree().isExistsProjection()) {
            require(returned == boolean.class || returned == Boolean.class, "a boolean");
            return arguments -> !index.ids(plan.query(arguments), 1).items().isEmpty();
        }
        if (plan.tree().isDelete()) {
            require(COUNTS.contains(returned) || returned == void.class, "a long or void");
            return this::delete;
        }
        require(
                knownElement && !org.springframework.data.domain.Slice.class.isAssignableFrom(returned),
                "the entity or its id: alone, or in an Optional, a List, a Stream or a Window");
        require(
                !idsOnly || namesIds(),
                "entities: a method that returns the id's type gives ids, so it is named findIdsBy");
        if (returned == Window.class) {
            require(plan.isLimited(), "a List, or take a Limit");
            return this::window;
        }
        if (returned == Stream.class) {
            return this::stream;
        }
        return LISTS.contains(returned) ? this::list : this::one;
    }

    // findFolloweeByFollower would otherwise return the rows' ids, as if they were followees.
    private boolean namesIds() {
        String entity = store.model().type().getSimpleName();
        return method.getName()
                .matches("[a-z]+(All|Distinct|(First|Top)\\d*)*((?i:(" + entity + ")?id|"
                        + store.id().name() + ")s?)?By.*");
    }

    private void require(boolean valid, String expected) {
        if (!valid) {
            throw QueryMethods.refuse(
                    method,
                    "cannot return " + method.getGenericReturnType().getTypeName() + ".",
                    "Return " + expected + ".");
        }
    }

    private Page<?> page(IndexQuery query, int limit) {
        return idsOnly ? index.ids(query, limit) : index.entities(query, limit);
    }

    private @Nullable Object one(Object[] arguments) {
        List<?> found = page(plan.query(arguments), Objects.equals(plan.limit(arguments), 1) ? 1 : 2)
                .items();
        if (found.size() > 1) {
            throw new IncorrectResultSizeDataAccessException(
                    QueryMethods.label(method) + " returns one result, and there are more. "
                            + (index.model().unique()
                                    ? "Plain SQL, or rows older than the @Unique, share a value: change all but one."
                                    : "Return a List, or use findFirstBy."),
                    1);
        }
        return found.isEmpty() ? null : found.get(0);
    }

    private List<?> list(Object[] arguments) {
        Integer limit = plan.limit(arguments);
        if (limit != null) {
            return page(plan.query(arguments), limit).items();
        }
        List<?> all =
                stream(arguments).limit(MAX_UNLIMITED_RESULTS + 1L).collect(Collectors.toCollection(ArrayList::new));
        if (all.size() > MAX_UNLIMITED_RESULTS) {
            throw new InvalidDataAccessApiUsageException(QueryMethods.label(method) + " has more than "
                    + MAX_UNLIMITED_RESULTS + " results. Return a Stream or a Window.");
        }
        return all;
    }

    private Stream<?> stream(Object[] arguments) {
        IndexQuery query = plan.query(arguments);
        Stream<?> all = idsOnly ? index.streamIds(query) : index.streamEntities(query);
        return limited(all, arguments);
    }

    private <E> Stream<E> limited(Stream<E> all, Object[] arguments) {
        Integer limit = plan.limit(arguments);
        return limit == null ? all : all.limit(limit);
    }

    private Window<?> window(Object[] arguments) {
        Attribute id = store.entity().id();
        Cursor cursor = Cursor.of(plan.position(arguments), id);
        Page<?> page = page(
                cursor.applyTo(plan.query(arguments)),
                Objects.requireNonNullElse(plan.limit(arguments), QueryPlan.MAX_LIMIT));
        List<?> items = page.items();
        if (cursor.backward()) {
            items = new ArrayList<>(items);
            Collections.reverse(items);
        }
        List<?> shown = items;
        Class<T> type = store.entity().model().type();
        return Window.from(
                shown,
                i -> cursor.at(id, idsOnly ? shown.get(i) : index.idOf(type.cast(shown.get(i)))),
                page.hasNext());
    }

    private long delete(Object[] arguments) {
        IndexQuery query = plan.query(arguments);
        var deleted = new AtomicLong();
        Chunks.forEach(
                limited(index.streamIds(query), arguments),
                ROWS_PER_DELETE,
                keys -> deleted.addAndGet(store.deleteMatching(keys, index.model(), query)));
        return deleted.get();
    }

    @Override
    @SuppressWarnings("NullAway") // Filters check their own arguments.
    public @Nullable Object execute(@Nullable Object[] arguments) {
        return execution.apply(arguments);
    }

    @Override
    public QueryMethod getQueryMethod() {
        return queryMethod;
    }
}
