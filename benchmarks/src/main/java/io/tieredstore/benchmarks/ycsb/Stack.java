package io.tieredstore.benchmarks.ycsb;

import org.jspecify.annotations.Nullable;

/** What YCSB's operations need of a store. */
interface Stack {

    String name();

    @Nullable
    User read(String id);

    /** Changes one field, and loses no concurrent change to another. */
    void update(String id, String field, String value);

    void insert(User user);

    /** Waits for what is left to do in the background. */
    default void settle() {}
}
