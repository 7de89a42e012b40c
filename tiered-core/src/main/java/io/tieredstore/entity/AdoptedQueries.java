package io.tieredstore.entity;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tieredstore.index.AdoptedIndex;
import io.tieredstore.index.IndexQuery;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.ShardedEntity;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One index's queries for as long as the entity is served from its adopted table.
 *
 * <p>It remembers which id had a unique value. That needs no invalidation: it counts only if the cached entity still has
 * exactly that value, and then the table's unique key rules out any other.
 */
final class AdoptedQueries<T> {

    private static final int IDS_REMEMBERED = 50_000;

    private final ShardedEntity<T> entity;
    private final IndexModel model;
    private final AdoptedTable table;
    private final AdoptedIndex index;
    private final Function<List<@Nullable Object[]>, List<T>> fromRows;
    private final Function<Object, Optional<T>> findById;
    private final Cache<Object, Object> idByValue = Caffeine.newBuilder()
            .maximumSize(IDS_REMEMBERED)
            .executor(Runnable::run)
            .build();

    AdoptedQueries(
            ShardedEntity<T> entity,
            IndexModel model,
            AdoptedTable table,
            AdoptedIndex index,
            Function<List<@Nullable Object[]>, List<T>> fromRows,
            Function<Object, Optional<T>> findById) {
        this.entity = entity;
        this.model = model;
        this.table = table;
        this.index = index;
        this.fromRows = fromRows;
        this.findById = findById;
    }

    AdoptedTable table() {
        return table;
    }

    long count(IndexQuery query) {
        return index.count(query);
    }

    IndexedQueries.Page<T> page(IndexQuery query, int limit) {
        Object value = model.unique()
                        && query.owners().size() == 1
                        && query.conditions().isEmpty()
                ? query.owners().iterator().next()
                : null;
        Optional<T> remembered = value == null ? Optional.empty() : remembered(value);
        if (remembered.isPresent()) {
            return new IndexedQueries.Page<>(new ArrayList<>(List.of(remembered.get())), false);
        }
        List<@Nullable Object[]> rows = index.first(query, limit + 1);
        if (value != null
                && rows.size() == 1
                && value.equals(rows.get(0)[model.owner().position()])) {
            idByValue.put(value, requireNonNull(rows.get(0)[entity.id().position()]));
        } else if (value != null) {
            idByValue.invalidate(value);
        }
        return new IndexedQueries.Page<>(
                fromRows.apply(rows.subList(0, Math.min(limit, rows.size()))), rows.size() > limit);
    }

    private Optional<T> remembered(Object value) {
        Attribute field = model.owner();
        return Optional.ofNullable(idByValue.getIfPresent(value))
                .flatMap(findById)
                .filter(object -> value.equals(field.toStored(entity.model().get(object, field))));
    }
}
