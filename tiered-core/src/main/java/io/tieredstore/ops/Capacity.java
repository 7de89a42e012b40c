package io.tieredstore.ops;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.model.ShardedEntity;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/**
 * A shard count, and the rows that a table then gets.
 *
 * @param shards a power of two, which can be split evenly later
 */
public record Capacity(int shards, long rowsPerTable) {

    /** Beyond this, a table's DDL, backup and recovery take too long. */
    private static final long MAX_ROWS_PER_TABLE = 30_000_000;

    /** {@code years} counts only without periods, where tables never stop growing. */
    static Capacity plan(long rowsPerYear, ShardPeriod period, int years) {
        if (rowsPerYear < 1 || years < 1) {
            throw new InvalidDataAccessApiUsageException("The rows a year and the years must be at least 1.");
        }
        double rows = switch (period) {
            case NONE -> (double) rowsPerYear * years;
            case YEAR -> rowsPerYear;
            case MONTH -> rowsPerYear * 31.0 / 365;
            case DAY -> rowsPerYear / 365.0;
        };
        for (int shards = 1; shards <= ShardedEntity.MAX_SHARDS; shards *= 2) {
            if (rows / shards < MAX_ROWS_PER_TABLE) {
                return new Capacity(shards, (long) Math.ceil(rows / shards));
            }
        }
        throw new InvalidDataAccessApiUsageException(
                "That needs more than " + ShardedEntity.MAX_SHARDS + " shards. Choose a shorter period.");
    }
}
