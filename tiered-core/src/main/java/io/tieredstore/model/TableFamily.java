package io.tieredstore.model;

import io.tieredstore.annotation.ShardPeriod;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The physical tables that share one shape and one routing.
 *
 * @param primaryKey column names. The first is hashed, and is the cache key. The last gives the period, unless
 *     the second is a time.
 */
public record TableFamily(
        String name, int shards, ShardPeriod period, List<String> primaryKey, List<ColumnDefinition> columns) {

    public Optional<ColumnDefinition> column(String name) {
        return columns.stream().filter(c -> c.name().equalsIgnoreCase(name)).findFirst();
    }

    public List<ColumnDefinition> keyColumns() {
        return primaryKey.stream().map(name -> column(name).orElseThrow()).toList();
    }

    /** Whether this is a stream, whose period comes from a time. It may live in HBase, so it makes its own tables. */
    public boolean keyedByTime() {
        return primaryKey.size() > 2 && keyColumns().get(1).storage() == Storage.DATETIME;
    }

    public TableFamily withColumns(List<ColumnDefinition> others) {
        return new TableFamily(name, shards, period, primaryKey, others);
    }

    public TableFamily withShards(int count) {
        return new TableFamily(name, count, period, primaryKey, columns);
    }

    /** With this column in place of its namesake, or else at the end. */
    public TableFamily withColumn(ColumnDefinition column) {
        var others = new ArrayList<>(columns);
        column(column.name())
                .ifPresentOrElse(old -> others.set(columns.indexOf(old), column), () -> others.add(column));
        return withColumns(others);
    }

    /** With the other's columns that this lacks. */
    public TableFamily withColumnsOf(TableFamily other) {
        return withColumns(Stream.concat(
                        columns.stream(),
                        other.columns.stream()
                                .filter(column -> column(column.name()).isEmpty()))
                .toList());
    }
}
