package io.tieredstore.index;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.model.IndexModel;
import io.tieredstore.model.Keys;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The owner, the id and the index fields of one content row, as stored values. */
public final class IndexRow {

    final @Nullable Object[] values;
    private final Object id;

    IndexRow(@Nullable Object[] values) {
        this.values = values;
        this.id = requireNonNull(values[IndexModel.ID]);
    }

    /** Null if the content row has no place in the index. */
    public static @Nullable IndexRow of(@Nullable Object[] values) {
        Object owner = values[IndexModel.OWNER];
        return owner == null || !Keys.isStorable(owner) ? null : new IndexRow(values);
    }

    public Object owner() {
        return requireNonNull(values[IndexModel.OWNER]);
    }

    public Object id() {
        return id;
    }

    List<Object> key() {
        return List.of(owner(), id);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IndexRow row && Arrays.equals(values, row.values);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(values);
    }

    /** For each id, the owners under which these rows have it. */
    static Map<Object, Set<Object>> ownersById(Stream<IndexRow> rows) {
        return rows.collect(groupingBy(IndexRow::id, Collectors.mapping(IndexRow::owner, Collectors.toSet())));
    }
}
