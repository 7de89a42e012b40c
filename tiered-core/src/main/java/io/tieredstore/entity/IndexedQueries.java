package io.tieredstore.entity;

import static java.util.Objects.requireNonNull;

import io.tieredstore.index.Index;
import io.tieredstore.index.IndexQuery;
import io.tieredstore.index.IndexRow;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.support.Lazily;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Queries on one index, answered with entities: the index gives ids, and only those are loaded. */
public final class IndexedQueries<T> {

    /** Some results in order, and whether more follow. */
    public record Page<E>(List<E> items, boolean hasNext) {}

    private static final int FIRST_STREAM_PAGE = 40;
    private static final int MAX_STREAM_PAGE = 1000;

    private final ShardedEntity<T> entity;
    private final IndexModel model;
    private final Supplier<Index> index;
    private final @Nullable AdoptedQueries<T> adopted;
    private final Function<List<Object>, List<T>> load;

    /** {@code index} is not asked for while the entity is in an adopted table. */
    IndexedQueries(
            ShardedEntity<T> entity,
            IndexModel model,
            Supplier<Index> index,
            @Nullable AdoptedQueries<T> adopted,
            Function<List<Object>, List<T>> load) {
        this.entity = entity;
        this.model = model;
        this.index = index;
        this.adopted = adopted;
        this.load = load;
    }

    public IndexModel model() {
        return model;
    }

    public Page<T> entities(IndexQuery query, int limit) {
        AdoptedQueries<T> own = adopted;
        return own == null
                ? fromIndex(query, limit)
                : own.table().either(() -> own.page(query, limit), () -> fromIndex(query, limit));
    }

    // An index can be a moment behind its content, so each loaded entity is checked against the query again.
    private Page<T> fromIndex(IndexQuery query, int limit) {
        return page(
                query,
                limit,
                ids -> load.apply(ids).stream()
                        .filter(object -> matches(object, query))
                        .toList());
    }

    /** From the index alone, unless it is unique: a claim says nothing until its content confirms it. */
    public Page<Object> ids(IndexQuery query, int limit) {
        if (!model().unique() && (adopted == null || !adopted.table().isInUse())) {
            return page(query, limit, ids -> ids);
        }
        Page<T> page = entities(query, limit);
        return new Page<>(page.items().stream().map(this::idOf).toList(), page.hasNext());
    }

    public long count(IndexQuery query) {
        AdoptedQueries<T> own = adopted;
        Supplier<Long> fromIndex = () ->
                model.unique() ? streamIds(query).count() : index.get().reader().count(query);
        return own == null ? fromIndex.get() : own.table().either(() -> own.count(query), fromIndex);
    }

    public Stream<T> streamEntities(IndexQuery query) {
        return stream(query, this::entities, this::idOf);
    }

    public Stream<Object> streamIds(IndexQuery query) {
        return stream(query, this::ids, id -> id);
    }

    public Object idOf(T object) {
        return requireNonNull(entity.model().get(object, entity.id()));
    }

    private <E> Page<E> page(IndexQuery query, int limit, Function<List<Object>, List<E>> resolve) {
        var items = new ArrayList<E>();
        for (IndexQuery rest = query; ; ) {
            int missing = limit - items.size();
            List<IndexRow> rows = index.get().reader().first(rest, missing + 1);
            // While a row moves, two owners may list it.
            List<Object> ids =
                    rows.stream().limit(missing).map(IndexRow::id).distinct().toList();
            items.addAll(resolve.apply(ids));
            if (rows.size() <= missing || items.size() == limit) {
                return new Page<>(items, rows.size() > missing);
            }
            rest = query.after(ids.get(ids.size() - 1));
        }
    }

    private <E> Stream<E> stream(
            IndexQuery query, BiFunction<IndexQuery, Integer, Page<E>> pages, Function<E, Object> idOf) {
        Stream<Page<E>> all = Stream.iterate(
                pages.apply(query, FIRST_STREAM_PAGE), page -> !page.items().isEmpty(), page -> {
                    List<E> items = page.items();
                    return page.hasNext()
                            ? pages.apply(
                                    query.after(idOf.apply(items.get(items.size() - 1))),
                                    Math.min(MAX_STREAM_PAGE, 4 * items.size()))
                            : new Page<>(List.of(), false);
                });
        return Lazily.flatMap(all, page -> page.items().stream());
    }

    private boolean matches(T object, IndexQuery query) {
        List<Attribute> attributes = model().attributes();
        var values = new Object[attributes.size()];
        Arrays.setAll(values, i -> attributes.get(i).toStored(entity.model().get(object, attributes.get(i))));
        IndexRow row = IndexRow.of(values);
        return row != null && query.matches(row);
    }
}
