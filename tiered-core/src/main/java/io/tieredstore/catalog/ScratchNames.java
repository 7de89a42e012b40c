package io.tieredstore.catalog;

/** The names of tables that are out of service. They start with an underscore, so no family can have them. */
public final class ScratchNames {

    /** A copy in the making, which will take over the same rows. */
    public static final String COPY = "_tiered_copy_";

    /** A table whose rows, if it had any, are in another now. */
    public static final String MOVED = "_tiered_moved_";

    /** Rows from a backup, being loaded. */
    public static final String LOAD = "_tiered_load_";

    public static final String DROPPED = "_tiered_dropped_";

    /** No table has this name. */
    public static final String NONE = "_tiered_none";

    /** Matches all of them. */
    public static final String ANY = "_tiered_\\w+";

    private ScratchNames() {}
}
