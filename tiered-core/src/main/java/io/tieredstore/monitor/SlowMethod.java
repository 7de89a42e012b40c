package io.tieredstore.monitor;

import java.time.Instant;
import java.util.List;

/**
 * The slow statements of one repository method on this instance. Nothing in it is a value of a row or an argument.
 *
 * @param method such as {@code PostRepository.findById}, or a text in parentheses for what ran outside any
 */
public record SlowMethod(String method, long count, long totalMillis, List<Query> queries) {

    /**
     * Statements that differ only in their values and in the shard and period of their tables.
     *
     * @param database of the latest
     * @param plan of a recent one. It is empty for inserts, and until MySQL has given it.
     */
    public record Query(
            String sql, String database, long count, long totalMillis, long maxMillis, Instant last, List<Step> plan) {}

    /**
     * One row of {@code EXPLAIN}.
     *
     * @param access {@code ALL} for a scan of the whole table
     * @param rows that MySQL expects to read
     */
    public record Step(String table, String access, String key, long rows, String extra) {}
}
