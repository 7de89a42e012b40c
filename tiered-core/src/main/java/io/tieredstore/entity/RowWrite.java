package io.tieredstore.entity;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One row's part in a write. */
final class RowWrite {

    enum Kind {
        INSERT,
        UPSERT,
        /** An update of the row with the expected version. */
        UPDATE,
        DELETE
    }

    final Kind kind;
    final Object key;

    /** What the row is to be. Empty for a delete. */
    final @Nullable Object[] row;

    final @Nullable Long expectedVersion;

    /** Set once it is committed, or part of the caller's transaction. */
    volatile boolean done;

    /** What its caller must run once its group has committed. */
    Runnable finish = () -> {};

    /** For a delete by query: what the row must still pass when it is locked. */
    @Nullable
    Predicate<@Nullable Object[]> onlyIf;

    boolean skipped;

    /** Whether a group has left it out because its row has another version. */
    boolean stale;

    /** Whether the key was issued for this write, so that nothing can be stored under it yet. */
    boolean keyIsNew;

    RowWrite(Kind kind, Object key, @Nullable Object[] row, @Nullable Long expectedVersion) {
        this.kind = kind;
        this.key = key;
        this.row = row;
        this.expectedVersion = expectedVersion;
    }

    static RowWrite delete(Object key, @Nullable Long expectedVersion) {
        return new RowWrite(Kind.DELETE, key, new Object[0], expectedVersion);
    }
}
