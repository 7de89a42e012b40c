package io.tieredstore.harness;

import java.io.Serializable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What the driver tells a worker's JVM.
 *
 * @param origin when the run began, by {@link System#nanoTime()}
 * @param urls the two databases, as this worker reaches them
 * @param properties the application's
 */
record WorkerSettings(
        int worker,
        long seed,
        long origin,
        Instant newest,
        String directory,
        PlainSqlMode plainSql,
        List<String> urls,
        Map<String, String> properties)
        implements Serializable {
    Rows rows() {
        return new Rows(newest);
    }

    Path history() {
        return Path.of(directory);
    }
}
