package io.tieredstore.hbase;

import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The {@code tiered.hbase} properties.
 *
 * @param quorum ZooKeeper servers as {@code host:port}, or none if there is no HBase
 * @param regions how many a new table starts with
 * @param timeout for a read, for a write, and for a write's wait for its turn
 * @param client passed on to the HBase client, last
 */
public record HBaseSettings(
        List<String> quorum,
        String namespace,
        int regions,
        String compression,
        Duration timeout,
        Map<String, String> client) {
    public HBaseSettings {
        for (String server : quorum) {
            require(server.matches("[^\\s,/:]+(:\\d{1,5})?"), "quorum", server, "ZooKeeper servers as host:port");
        }
        require(namespace.matches("\\w{1,100}"), "namespace", namespace, "letters, digits and underscores");
        require(regions >= 1 && regions <= HBaseTable.SALTS, "regions", regions, "1 to " + HBaseTable.SALTS);
        require(
                compression.matches("NONE|GZ|SNAPPY|LZ4|ZSTD"),
                "compression",
                compression,
                "NONE, GZ, SNAPPY, LZ4 or ZSTD");
        require(
                timeout.compareTo(Duration.ofMillis(100)) >= 0 && timeout.compareTo(Duration.ofMinutes(10)) <= 0,
                "timeout",
                timeout.toMillis() + " ms",
                "100ms to 10m");
    }

    private static void require(boolean valid, String property, Object value, String allowed) {
        if (!valid) {
            throw new TieredConfigurationException(
                    "tiered.hbase." + property + " is '" + value + "'.", "Set it to " + allowed + ".");
        }
    }

    /** Leaves out the client's properties, which may hold secrets. */
    @Override
    public String toString() {
        return "HBase at " + String.join(",", quorum);
    }
}
