package io.tieredstore.catalog;

import io.tieredstore.routing.Routing;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.util.List;
import java.util.stream.IntStream;

/** The tables of one family in one period. */
public final class Placement {

    private final int period;
    private final List<Table> tables;

    Placement(String family, int period, int shards, List<Database> databases) {
        this.period = period;
        this.tables = IntStream.range(0, shards)
                .mapToObj(shard -> new Table(
                        databases.get(shard % databases.size()), new TableName(family, shard, period).toString()))
                .toList();
    }

    public int period() {
        return period;
    }

    public Table tableOf(Object key) {
        return tables.get(Routing.shardOf(key, tables.size()));
    }

    public List<Table> tables() {
        return tables;
    }
}
