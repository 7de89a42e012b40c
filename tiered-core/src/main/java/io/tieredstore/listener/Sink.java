package io.tieredstore.listener;

import java.util.List;

/** Where a listener's changes go. Its methods are called by one thread at a time. */
@FunctionalInterface
public interface Sink<T> {

    /** {@code stamp} is higher in each call than in any before it, on any instance. */
    void accept(List<Change<T>> changes, long stamp) throws Exception;

    /** What the sink makes of a row. When that is not as it was for the last instance, all rows are delivered again. */
    default String definition() {
        return "";
    }

    /** Called before each backfill, which cannot tell of deleted rows. */
    default void beforeBackfill(long stamp) {}

    /** Called every second or so. A sink that finds its data lost runs the argument. */
    default void checkIntact(Runnable requestBackfill) {}
}
