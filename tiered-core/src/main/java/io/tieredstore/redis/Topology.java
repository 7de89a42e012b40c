package io.tieredstore.redis;

import java.util.List;

/** Finds out which server takes the writes of each slot. Without a cluster there is one slot. */
interface Topology extends AutoCloseable {

    /** The slots from {@code first} to {@code last}, inclusive. */
    record Range(int first, int last, RedisServer primary) {}

    /** Called several times a second, by one thread. Slots without a known primary are left out. */
    List<Range> ranges();

    /** The last moment, by {@link System#nanoTime()}, at which a majority knew of no failover beyond {@link #ranges}. */
    long confirmedAt();

    /** Why a slot has no primary. */
    String problem();

    /** This server says that a slot has moved. */
    default void outdated(RedisServer witness) {}

    @Override
    default void close() {}
}
