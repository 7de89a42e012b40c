package io.tieredstore.hbase;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The calls to the HBase client, none of which blocks. Tables are named within the configured namespace. */
public interface HBaseDriver extends AutoCloseable {
    /** The name of the one column family. */
    String FAMILY = "d";

    /** Found by {@link java.util.ServiceLoader}. */
    interface Connector {
        CompletableFuture<HBaseDriver> connect(HBaseSettings settings);
    }

    /**
     * What a table says of itself.
     *
     * @param mark ties it to its record in a catalog, and is empty if someone else made it
     * @param retention null for ever
     */
    record Description(String mark, @Nullable Duration retention) {}

    CompletableFuture<Optional<Description>> describe(String table);

    /** Creates the namespace too. Succeeds if someone else creates either first. */
    CompletableFuture<?> create(String table, Description description, List<byte[]> splitKeys);

    CompletableFuture<?> setRetention(String table, @Nullable Duration retention);

    /** Succeeds once all changes are in the write-ahead log. */
    CompletableFuture<?> write(String table, List<RowChange> changes);

    CompletableFuture<List<HBaseRow>> scan(String table, RowRange range, int limit);

    @Override
    void close();
}
