package io.tieredstore.routing;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.id.IdLayout;
import io.tieredstore.model.Keys;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Chooses a shard by the hash of a key, and a period by the time in an id. */
public final class Routing {

    private Routing() {}

    public static int shardOf(Object key, int shards) {
        return (int) Long.remainderUnsigned(Keys.hash(key), shards);
    }

    /** {@code id} is an id, or a time in UTC. */
    public static int periodOf(Object id, ShardPeriod unit, IdLayout layout) {
        if (id instanceof LocalDateTime time) {
            return Periods.of(unit, time.toInstant(ZoneOffset.UTC).toEpochMilli());
        }
        return unit == ShardPeriod.NONE ? Periods.ALL_TIME : Periods.of(unit, layout.millisOf((Long) id));
    }
}
