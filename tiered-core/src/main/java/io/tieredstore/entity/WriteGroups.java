package io.tieredstore.entity;

import io.tieredstore.sql.Database;
import io.tieredstore.sql.GroupCommit;
import io.tieredstore.sql.Pool;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/**
 * Lets single writes to one database share commits. Inserts always do. Updates do only while several others are under way,
 * because a group needs one more round trip to lock its rows.
 */
final class WriteGroups {

    private static final int UPDATES_ALONE = 2;

    private final GroupCommit<RowWrite> inserts;
    private final GroupCommit<RowWrite> updates;
    private final AtomicInteger updatesUnderWay = new AtomicInteger();

    WriteGroups(Database database, Executor executor, BiConsumer<Pool, List<RowWrite>> writeGroup) {
        this.inserts = new GroupCommit<>(database, executor, writeGroup);
        this.updates = new GroupCommit<>(database, executor, writeGroup);
    }

    void insert(RowWrite write) {
        inserts.write(write);
        write.finish.run();
    }

    /** Runs {@code alone} unless a group stores the write, or finds it stale. */
    void update(RowWrite write, Runnable alone) {
        try {
            if (updatesUnderWay.incrementAndGet() > UPDATES_ALONE) {
                updates.write(write);
                write.finish.run();
            }
            if (!write.done && !write.stale) {
                write.skipped = false;
                alone.run();
            }
        } finally {
            updatesUnderWay.decrementAndGet();
        }
    }
}
