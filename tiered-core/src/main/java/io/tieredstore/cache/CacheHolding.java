package io.tieredstore.cache;

/** What a cache has of one key. */
public enum CacheHolding {
    /** No entry that a read would use. */
    NOTHING,
    /** What MySQL has, which may be that there is no row. */
    SAME,
    /** Something else than MySQL has. That is normal only for a moment after a change. */
    DIFFERENT
}
