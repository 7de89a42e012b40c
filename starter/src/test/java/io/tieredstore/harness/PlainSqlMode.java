package io.tieredstore.harness;

/** How workers write behind the library's back. */
public enum PlainSqlMode {
    /** For runs that move tables, which plain SQL would not follow. */
    NONE,
    AUTOCOMMIT,
    /** Widens the time between a change's binlog event and its commit. Not for runs with kills, which would leave locks. */
    XA
}
