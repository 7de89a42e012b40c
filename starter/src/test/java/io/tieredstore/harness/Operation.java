package io.tieredstore.harness;

/**
 * One call in a history. Times are {@link System#nanoTime()}, which all JVMs of one Linux machine share.
 *
 * @param worker who made it, or {@link #DRIVER}
 * @param end {@link #NEVER} if the caller was killed, or is still waiting
 * @param extra whether it is no call of its own, but a further result of one or a finding of the final audit
 */
public record Operation(
        int worker,
        Kind kind,
        Subject subject,
        int key,
        long value,
        long start,
        long end,
        Outcome outcome,
        boolean extra) {
    public static final int DRIVER = -1;
    public static final long NEVER = Long.MAX_VALUE;

    /** What was called, and what the value means. */
    public enum Kind {
        /** A read by id gave this number. */
        READ,
        /** An index or a unique value lists the row under this number. */
        FOUND,
        /** It does not. */
        MISSED,
        /** A write through the library, to this number. A counter's is known only once it is acknowledged. */
        WRITE,
        SQL_WRITE,
        /** MySQL itself holds this number. */
        STORED,
        /** A query whose answer only the worker can judge. */
        QUERY,
        /** This id was issued. */
        NEW_ID,
        /** A post was saved under this new id. */
        INSERT,
        DELETE,
        /** MySQL holds an inserted post with this id. */
        KEPT,
        /** The worker got an answer that no write explains. Its log has the details. */
        WRONG
    }

    public enum Outcome {
        DONE,
        /** It failed, and may have taken effect at any time since it began. */
        UNKNOWN,
        /** It failed in a way that promises that nothing changed. */
        REFUSED
    }

    public boolean isWrite() {
        return kind == Kind.WRITE || kind == Kind.SQL_WRITE;
    }
}
