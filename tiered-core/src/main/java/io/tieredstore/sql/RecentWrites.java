package io.tieredstore.sql;

import io.tieredstore.model.Keys;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** When each key of a family last changed, as far as this instance knows, so that no replica answers from before. */
public final class RecentWrites {

    // Keys share slots, which at worst sends a read to the primary.
    private static final int SLOTS = 16_384;

    private final @Nullable AtomicLongArray byKey;
    private final AtomicLong any = new AtomicLong(System.nanoTime());

    public RecentWrites(Databases databases) {
        boolean anyReplica =
                databases.all().stream().anyMatch(d -> !d.replicas().all().isEmpty());
        this.byKey = anyReplica
                ? new AtomicLongArray(LongStream.generate(any::get).limit(SLOTS).toArray())
                : null;
    }

    /** Call once the change has committed. */
    public void note(Collection<Object> keys) {
        if (byKey != null) {
            long now = System.nanoTime();
            keys.forEach(key -> byKey.accumulateAndGet(slot(key), now, RecentWrites::later));
            any.accumulateAndGet(now, RecentWrites::later);
        }
    }

    /** Where these keys, or any if none are given, may be read if no cache will keep the answer. */
    public Function<Database, SqlRunner> readerOf(Collection<Object> keys) {
        if (byKey == null) {
            return Database::work;
        }
        long changedAt = keys.stream()
                .mapToLong(key -> byKey.get(slot(key)))
                .reduce(RecentWrites::later)
                .orElseGet(any::get);
        return database -> database.replicas().reader(changedAt);
    }

    private static int slot(Object key) {
        return (int) Keys.hash(key) & (SLOTS - 1);
    }

    private static long later(long a, long b) {
        return a - b > 0 ? a : b;
    }
}
