package io.tieredstore.routing;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.id.IdLayout;
import io.tieredstore.model.Keys;

/** Chooses a shard by the hash of a key, and a period by the time in an id. */
public final class Routing {

    private Routing() {}

    public static int shardOf(Object key, int shards) {
        return (int) Long.remainderUnsigned(Keys.hash(key), shards);
    }

    public static int periodOf(Object id, ShardPeriod unit, IdLayout layout) {
        return unit == ShardPeriod.NONE ? Periods.ALL_TIME : Periods.of(unit, layout.millisOf((Long) id));
    }
}
