package io.tieredstore.catalog;

/** How far an entity is degraded, on every instance. */
public enum EntityMode {
    NORMAL,
    /** Reads go to MySQL. Writes still invalidate, so the caches are right when they come back. */
    CACHES_OFF,
    READ_ONLY,
    /** Every call is refused. */
    OFF
}
