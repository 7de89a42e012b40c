package io.tieredstore.listener;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One committed change of an entity.
 *
 * @param before the entity as it was, for {@code UPDATE} and {@code DELETE}
 * @param after the entity as it became, for {@code INSERT}, {@code UPDATE} and {@code BACKFILL}
 * @param time of the commit, by the database's clock. For a backfill or a gap, when it was read or noticed.
 */
public record Change<T>(
        Kind kind, @Nullable T before, @Nullable T after, Instant time) {

    /** What happened. */
    public enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        /** A row that exists already. */
        BACKFILL,
        /** Changes may have been missed: the binlog was purged or unreadable, or a table was truncated or replaced. */
        GAP
    }
}
