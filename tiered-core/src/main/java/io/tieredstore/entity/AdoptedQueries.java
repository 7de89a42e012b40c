package io.tieredstore.entity;

import io.tieredstore.index.AdoptedIndex;
import io.tieredstore.index.IndexQuery;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One index's queries for as long as the entity is served from its adopted table. */
record AdoptedQueries<T>(
        AdoptedTable table, AdoptedIndex index, Function<List<@Nullable Object[]>, List<T>> toEntities) {

    IndexedQueries.Page<T> page(IndexQuery query, int limit) {
        List<@Nullable Object[]> rows = index.first(query, limit + 1);
        return new IndexedQueries.Page<>(
                toEntities.apply(rows.subList(0, Math.min(limit, rows.size()))), rows.size() > limit);
    }
}
