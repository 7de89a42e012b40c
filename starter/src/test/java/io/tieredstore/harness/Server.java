package io.tieredstore.harness;

import java.util.List;

/** The servers of a run. */
public enum Server {
    /** Has the database "a", and so the catalog. */
    MYSQL_A,
    MYSQL_B,
    /** The cache and the channel. It keeps no file unless a fault saves one. */
    REDIS,
    /** Flushes its file before it answers. */
    COUNTER_REDIS,
    MEMCACHED;

    static final List<Server> DATABASES = List.of(MYSQL_A, MYSQL_B);
}
