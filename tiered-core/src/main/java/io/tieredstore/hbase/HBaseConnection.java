package io.tieredstore.hbase;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;

/** One instance's connection to HBase, made when a table is first asked for. */
public final class HBaseConnection implements AutoCloseable {
    /** Bounds the heap that a slow HBase can tie up. */
    private static final int MAX_UNACKNOWLEDGED_BYTES = 32 << 20;

    private final HBaseSettings settings;
    private final Catalog catalog;
    private final Semaphore unacknowledgedBytes = new Semaphore(MAX_UNACKNOWLEDGED_BYTES, true);
    private @Nullable HBaseDriver driver;
    private volatile boolean closed;

    public HBaseConnection(HBaseSettings settings, Catalog catalog) {
        this.settings = settings;
        this.catalog = catalog;
    }

    /**
     * A table, which is created and recorded in the catalog if it is new. This takes several calls: keep the result.
     *
     * @param user what needs it, for messages
     * @param retention how long after its timestamp a cell lives, or null for ever
     * @throws TieredConfigurationException if HBase is not set up, or is not the one that the catalog knows
     */
    public HBaseTable table(String name, String user, @Nullable Duration retention) {
        HBaseDriver connected = driver(user);
        new TableSetup(connected, settings, catalog, name).ensure(retention);
        return new HBaseTable(connected, settings, name, unacknowledgedBytes, () -> !closed);
    }

    public Duration timeout() {
        return settings.timeout();
    }

    private synchronized HBaseDriver driver(String user) {
        if (driver == null) {
            HBaseDriver.Connector connector = ServiceLoader.load(HBaseDriver.Connector.class)
                    .findFirst()
                    .orElseThrow(() -> new TieredConfigurationException(
                            user + " needs HBase, and its client is not on the class path.",
                            "Add the dependency io.tieredstore:tiered-hbase."));
            if (settings.quorum().isEmpty()) {
                throw new TieredConfigurationException(
                        user + " needs HBase, and none is configured.",
                        "Set tiered.hbase.quorum to its ZooKeeper servers, as host:port.");
            }
            driver = connect(connector);
        }
        return driver;
    }

    private HBaseDriver connect(HBaseDriver.Connector connector) {
        CompletableFuture<HBaseDriver> connecting = connector.connect(settings);
        try {
            return Waits.await(connecting, settings.timeout(), settings.toString());
        } catch (DataAccessException e) {
            var unused = connecting.thenAccept(HBaseDriver::close);
            throw new TransientDataAccessResourceException(
                    settings + " cannot be reached. Check that it runs, and tiered.hbase.quorum.", e);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (driver != null) {
            driver.close();
        }
    }
}
