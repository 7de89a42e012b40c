package io.tieredstore.annotation;

/** The cache between an instance's own heap and MySQL. */
public enum CacheTier {
    REDIS,
    MEMCACHED,
    /** No shared cache. */
    NONE
}
