package io.tieredstore.repository.internal;

import static java.util.stream.Collectors.joining;

import io.tieredstore.entity.EntityStore;
import io.tieredstore.entity.IndexedQueries;
import io.tieredstore.index.Condition;
import io.tieredstore.index.IndexQuery;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.model.Storage;
import io.tieredstore.support.TieredConfigurationException;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.core.PropertyReferenceException;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.ScrollPosition;
import org.springframework.data.domain.Sort;
import org.springframework.data.repository.query.parser.Part;
import org.springframework.data.repository.query.parser.PartTree;
import org.springframework.util.StringUtils;

/** What a query method's name and parameters ask for, and the index that answers it. Made once, at start-up. */
final class QueryPlan<T> {

    static final int MAX_LIMIT = 10_000;

    private final Method method;
    private final PartTree tree;
    private final IndexedQueries<T> index;
    private final QueryFilter owners;
    private final List<QueryFilter> others = new ArrayList<>();
    private final boolean descending;
    private final int limitParameter;
    private final int positionParameter;

    QueryPlan(Method method, EntityStore<T> store) {
        this.method = method;
        ShardedEntity<T> entity = store.entity();
        this.tree = parse(method, entity.model().type());
        this.descending = isDescending(entity.id());
        List<Class<?>> types = List.of(method.getParameterTypes());
        this.limitParameter = types.indexOf(Limit.class);
        this.positionParameter = IntStream.range(0, types.size())
                .filter(i -> ScrollPosition.class.isAssignableFrom(types.get(i)))
                .findFirst()
                .orElse(-1);

        var unused = new ArrayDeque<Integer>();
        IntStream.range(0, types.size())
                .filter(i -> i != limitParameter && i != positionParameter)
                .forEach(unused::add);
        for (Part part : tree.getParts()) {
            String name = part.getProperty().getSegment();
            Attribute attribute = entity.model()
                    .attribute(name)
                    .orElseThrow(() -> QueryMethods.refuse(
                            method, "names " + name + ", which is no stored field.", "Query by a stored one."));
            boolean hasTime =
                    attribute.equals(entity.id()) && attribute.column().storage() == Storage.INTEGER;
            others.add(new QueryFilter(part, attribute, method, unused, hasTime ? store.idLayout() : null));
        }
        if (!unused.isEmpty()) {
            throw QueryMethods.refuse(
                    method,
                    "has a " + types.get(unused.getFirst()).getSimpleName() + " parameter that its name does not use.",
                    "Page with ScrollPosition and Limit, and put the order in the name: offsets and Sort would have to read every row.");
        }
        this.index = store.indexes().stream()
                .filter(candidate -> ownerFilter(candidate).isPresent()
                        && others.stream()
                                .allMatch(f -> candidate.model().attributes().contains(f.attribute())))
                .min(Comparator.comparing((IndexedQueries<T> candidate) ->
                                !candidate.model().unique())
                        .thenComparing(candidate ->
                                !ownerFilter(candidate).orElseThrow().selectsOneOwner()))
                .orElseThrow(() -> unroutable(store));
        this.owners = ownerFilter(index).orElseThrow();
        others.remove(owners);
    }

    private static PartTree parse(Method method, Class<?> type) {
        try {
            var tree = new PartTree(method.getName(), type);
            if (tree.stream().count() > 1) {
                throw QueryMethods.refuse(
                        method, "has an Or, which no one index can answer.", "Use In, or declare two methods.");
            }
            return tree;
        } catch (PropertyReferenceException | IllegalArgumentException e) {
            throw QueryMethods.refuse(
                    method,
                    "is no query: " + e.getMessage() + ".",
                    "Name it after the fields, such as findByAuthorIdOrderByIdDesc, or implement it in a fragment or as a default method.");
        }
    }

    private boolean isDescending(Attribute id) {
        List<Sort.Order> orders = tree.getSort().toList();
        if (orders.stream().anyMatch(order -> !order.getProperty().equals(id.name()))) {
            throw QueryMethods.refuse(
                    method,
                    "orders by another field than " + id.name() + ", which would read all of an owner's rows.",
                    "Use OrderBy" + StringUtils.capitalize(id.name())
                            + "Desc or Asc: generated ids are in the order of time.");
        }
        return orders.isEmpty() || orders.get(0).isDescending();
    }

    private Optional<QueryFilter> ownerFilter(IndexedQueries<T> candidate) {
        return others.stream()
                .filter(filter -> filter.selectsOwners()
                        && filter.attribute().equals(candidate.model().owner()))
                .findFirst();
    }

    private TieredConfigurationException unroutable(EntityStore<T> store) {
        Attribute id = store.entity().id();
        Optional<Attribute> owner = store.indexes().stream()
                .flatMap(candidate -> ownerFilter(candidate).stream())
                .findFirst()
                .or(() -> others.stream()
                        .filter(filter ->
                                filter.selectsOwners() && !filter.attribute().equals(id))
                        .findFirst())
                .map(QueryFilter::attribute);
        if (owner.isEmpty()) {
            return QueryMethods.refuse(
                    method,
                    "names no owner, so it would visit every table.",
                    "Add an equality or In on the owner of an @IndexContent, or use findAllById(), scan() or onEveryTable().");
        }
        String fields = others.stream()
                .map(QueryFilter::attribute)
                .filter(a -> !a.equals(id) && !a.equals(owner.get()))
                .distinct()
                .map(a -> '"' + a.name() + '"')
                .collect(joining(", "));
        boolean indexed = store.indexes().stream()
                .anyMatch(candidate ->
                        !candidate.model().unique() && candidate.model().owner().equals(owner.get()));
        return QueryMethods.refuse(
                method,
                "cannot be routed: no index has all of its fields.",
                indexed
                        ? "Add " + fields + " to the index = {...} of @IndexContent(owner = \""
                                + owner.get().name() + "\")."
                        : "Annotate " + store.entity().model().type().getSimpleName() + " with @IndexContent(owner = \""
                                + owner.get().name() + '"'
                                + (fields.isEmpty()
                                        ? "), or the field with @Unique."
                                        : ", index = {" + fields + "})."));
    }

    PartTree tree() {
        return tree;
    }

    IndexedQueries<T> index() {
        return index;
    }

    boolean isLimited() {
        return limitParameter >= 0 || tree.isLimiting();
    }

    boolean hasPosition() {
        return positionParameter >= 0;
    }

    IndexQuery query(Object[] arguments) {
        var conditions = new ArrayList<Condition>();
        others.forEach(filter ->
                filter.addConditions(index.model().attributes().indexOf(filter.attribute()), arguments, conditions));
        return new IndexQuery(owners.values(arguments), conditions, descending);
    }

    /** The call's limit, or null if it has none. */
    @Nullable
    Integer limit(Object[] arguments) {
        Limit limit = limitParameter >= 0 && arguments[limitParameter] instanceof Limit given && given.isLimited()
                ? given
                : tree.getResultLimit();
        if (limit.isUnlimited()) {
            return null;
        }
        if (limit.max() < 1 || limit.max() > MAX_LIMIT) {
            throw new InvalidDataAccessApiUsageException(QueryMethods.label(method) + " has a limit of " + limit.max()
                    + ". Use 1 to " + MAX_LIMIT + ", and a Window or a Stream for more.");
        }
        return limit.max();
    }

    @Nullable
    ScrollPosition position(Object[] arguments) {
        return positionParameter < 0 ? null : (ScrollPosition) arguments[positionParameter];
    }
}
