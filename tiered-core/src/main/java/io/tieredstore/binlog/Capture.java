package io.tieredstore.binlog;

import java.time.Duration;

/**
 * What a reader takes from a binlog, besides heartbeats. The application's own tables are not decoded.
 *
 * @param families a regular expression, without commas, for the names of table families
 * @param pace the least time from one batch to the next, so that steady changes share their round trips
 * @param maxBatch the most events in a batch, which is also how many can be repeated after a crash
 */
public record Capture(String families, Duration pace, int maxBatch) {

    public static final String HEARTBEAT_TABLE = "tiered_heartbeat";

    String tables() {
        return "(" + families + ")_\\d\\d\\d\\d(_\\d\\d\\d\\d+)?|" + HEARTBEAT_TABLE;
    }
}
