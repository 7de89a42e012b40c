package io.tieredstore.ops.inspection;

/**
 * Something that needs attention. It may name ids, but holds no other value of a row.
 *
 * @param check a stable name, such as {@code table-size}
 * @param subject the entity, index, listener or server that it is about
 */
public record Finding(Severity severity, String check, String subject, String problem, String remedy) {

    /** Worst first. */
    public enum Severity {
        /** Calls fail, or data is wrong or at risk. */
        CRITICAL,
        WARNING,
        INFO
    }
}
