package io.tieredstore.hbase.client;

import io.tieredstore.hbase.HBaseDriver;
import io.tieredstore.hbase.HBaseSettings;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.ConnectionFactory;

/** Connects with the {@code tiered.hbase} properties, laid over any {@code hbase-site.xml} on the class path. */
public final class ClientConnector implements HBaseDriver.Connector {
    @Override
    public CompletableFuture<HBaseDriver> connect(HBaseSettings settings) {
        Configuration configuration = HBaseConfiguration.create();
        configuration.set(HConstants.ZOOKEEPER_QUORUM, String.join(",", settings.quorum()));
        // The client's own limits are minutes, for which it would hold requests that nobody waits for.
        long timeout = settings.timeout().toMillis();
        configuration.setLong(HConstants.HBASE_CLIENT_OPERATION_TIMEOUT, timeout);
        configuration.setLong(HConstants.HBASE_CLIENT_SCANNER_TIMEOUT_PERIOD, timeout);
        configuration.setLong(HConstants.HBASE_RPC_TIMEOUT_KEY, timeout);
        configuration.setInt("zookeeper.recovery.retry", 3);
        settings.client().forEach(configuration::set);
        return ConnectionFactory.createAsyncConnection(configuration)
                .thenApply(connection -> new ClientDriver(connection, settings));
    }
}
