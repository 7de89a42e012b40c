package io.tieredstore.cache;

/**
 * The heap for one instance's local caches, in bytes.
 *
 * @param allowed the part of the limit that the heap has room for now
 */
public record LocalCacheSize(long limit, long allowed, long used) {}
