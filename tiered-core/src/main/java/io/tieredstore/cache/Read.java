package io.tieredstore.cache;

import org.jspecify.annotations.Nullable;

/** One key on its way through the tiers. */
final class Read<V> {

    final Object key;

    /** Our own ticket, while the result may be kept. */
    LocalTier.@Nullable Ticket<V> ticket;

    /** Another reader's load that this one waits for. */
    LocalTier.@Nullable Ticket<V> joined;

    @Nullable
    Loaded<V> result;

    Read(Object key) {
        this.key = key;
    }
}
