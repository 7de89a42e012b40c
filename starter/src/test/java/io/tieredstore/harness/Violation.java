package io.tieredstore.harness;

/** A broken promise, and the evidence. */
public record Violation(Rule rule, String evidence) {
    public enum Rule {
        LOST_WRITE,
        /** More increments than calls, or a value that was refused or rolled back. */
        UNEXPLAINED_VALUE,
        OWN_WRITE_UNREAD,
        STALE_READ,
        REPEATED_ID,
        UNIQUE_VALUE_SHARED,
        INDEX_DIFFERS,
        WRONG_ANSWER,
        NO_PROGRESS,
        NO_RECOVERY
    }

    @Override
    public String toString() {
        return rule + ": " + evidence;
    }
}
