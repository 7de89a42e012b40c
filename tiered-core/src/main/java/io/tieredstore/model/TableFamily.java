package io.tieredstore.model;

import io.tieredstore.annotation.ShardPeriod;
import java.util.List;
import java.util.Optional;

/**
 * The physical tables that share one shape and one routing.
 *
 * @param primaryKey column names. The first is hashed, and is the cache key. The last gives the period.
 */
public record TableFamily(
        String name, int shards, ShardPeriod period, List<String> primaryKey, List<ColumnDefinition> columns) {

    public Optional<ColumnDefinition> column(String name) {
        return columns.stream().filter(c -> c.name().equalsIgnoreCase(name)).findFirst();
    }

    public List<ColumnDefinition> keyColumns() {
        return primaryKey.stream().map(name -> column(name).orElseThrow()).toList();
    }

    public TableFamily withColumns(List<ColumnDefinition> others) {
        return new TableFamily(name, shards, period, primaryKey, others);
    }
}
