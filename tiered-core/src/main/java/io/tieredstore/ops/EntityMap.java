package io.tieredstore.ops;

import io.tieredstore.annotation.ShardPeriod;
import java.util.List;

/**
 * Where the tables of an entity or an index are.
 *
 * @param of the entity that it is or belongs to
 * @param shards of the periods that are still to be made
 */
public record EntityMap(String name, String of, ShardPeriod unit, int shards, List<PeriodMap> periods) {

    public record PeriodMap(int period, List<TableMap> tables) {}

    public record TableMap(String table, String database) {}
}
