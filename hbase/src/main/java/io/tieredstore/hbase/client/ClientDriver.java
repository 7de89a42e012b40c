package io.tieredstore.hbase.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.hbase.HBaseCell;
import io.tieredstore.hbase.HBaseDriver;
import io.tieredstore.hbase.HBaseRow;
import io.tieredstore.hbase.HBaseSettings;
import io.tieredstore.hbase.RowChange;
import io.tieredstore.hbase.RowRange;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.NamespaceExistException;
import org.apache.hadoop.hbase.NamespaceNotFoundException;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.AsyncAdmin;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The driver on HBase's asynchronous client. */
final class ClientDriver implements HBaseDriver {
    private static final Logger LOG = LoggerFactory.getLogger(ClientDriver.class);
    private static final byte[] FAMILY_BYTES = FAMILY.getBytes(UTF_8);
    private static final String MARK = "tiered.mark";

    private final AsyncConnection connection;
    private final AsyncAdmin admin;
    private final HBaseSettings settings;

    ClientDriver(AsyncConnection connection, HBaseSettings settings) {
        this.connection = connection;
        this.admin = connection
                .getAdminBuilder()
                .setOperationTimeout(2, TimeUnit.MINUTES)
                .setRpcTimeout(1, TimeUnit.MINUTES)
                .build();
        this.settings = settings;
    }

    @Override
    public CompletableFuture<Optional<Description>> describe(String table) {
        return recover(
                admin.getDescriptor(named(table)).thenApply(descriptor -> Optional.of(description(descriptor))),
                TableNotFoundException.class,
                () -> CompletableFuture.completedFuture(Optional.empty()));
    }

    private static Description description(TableDescriptor descriptor) {
        ColumnFamilyDescriptor family = descriptor.getColumnFamily(FAMILY_BYTES);
        int seconds = family == null ? HConstants.FOREVER : family.getTimeToLive();
        return new Description(
                Objects.toString(descriptor.getValue(MARK), ""),
                seconds == HConstants.FOREVER ? null : Duration.ofSeconds(seconds));
    }

    @Override
    public CompletableFuture<?> create(String table, Description description, List<byte[]> splitKeys) {
        TableDescriptor descriptor = TableDescriptorBuilder.newBuilder(named(table))
                .setValue(MARK, description.mark())
                .setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(FAMILY_BYTES)
                        .setCompressionType(Compression.Algorithm.valueOf(settings.compression()))
                        .setDataBlockEncoding(DataBlockEncoding.FAST_DIFF)
                        .setBloomFilterType(BloomType.ROW)
                        .setTimeToLive(seconds(description.retention()))
                        .build())
                .build();
        return ensureNamespace()
                .thenCompose(ready -> recover(
                        splitKeys.isEmpty()
                                ? admin.createTable(descriptor)
                                : admin.createTable(descriptor, splitKeys.toArray(byte[][]::new)),
                        TableExistsException.class,
                        CompletableFuture::allOf));
    }

    // Looks first, because an account that may create tables often may not create namespaces.
    private CompletableFuture<Void> ensureNamespace() {
        return recover(
                admin.getNamespaceDescriptor(settings.namespace()).thenRun(() -> {}),
                NamespaceNotFoundException.class,
                () -> recover(
                        admin.createNamespace(
                                NamespaceDescriptor.create(settings.namespace()).build()),
                        NamespaceExistException.class,
                        CompletableFuture::allOf));
    }

    @Override
    public CompletableFuture<?> setRetention(String table, @Nullable Duration retention) {
        return admin.getDescriptor(named(table))
                .thenCompose(descriptor -> admin.modifyColumnFamily(
                        named(table),
                        ColumnFamilyDescriptorBuilder.newBuilder(descriptor.getColumnFamily(FAMILY_BYTES))
                                .setTimeToLive(seconds(retention))
                                .build()));
    }

    private static int seconds(@Nullable Duration retention) {
        return retention == null ? HConstants.FOREVER : Math.toIntExact(retention.toSeconds());
    }

    @Override
    public CompletableFuture<?> write(String table, List<RowChange> changes) {
        var mutations = new ArrayList<Mutation>(changes.size());
        for (RowChange change : changes) {
            byte[] key = change.row().key();
            if (change.row().cells().isEmpty()) {
                mutations.add(new Delete(key, change.timestamp()));
                continue;
            }
            var put = new Put(key, change.timestamp(), true);
            for (HBaseCell cell : change.row().cells()) {
                if (cell.value() == null) {
                    mutations.add(new Delete(key).addColumns(FAMILY_BYTES, cell.qualifier(), change.timestamp()));
                } else {
                    put.addColumn(FAMILY_BYTES, cell.qualifier(), cell.value());
                }
            }
            if (!put.isEmpty()) {
                mutations.add(put);
            }
        }
        return connection.getTable(named(table)).batchAll(mutations);
    }

    @Override
    public CompletableFuture<List<HBaseRow>> scan(String table, RowRange range, int limit) {
        Scan scan = new Scan()
                .withStartRow(range.descending() ? range.below() : range.above(), false)
                .withStopRow(range.descending() ? range.above() : range.below(), false)
                .setReversed(range.descending())
                .setLimit(limit);
        if (range.qualifier() != null) {
            scan.addColumn(FAMILY_BYTES, range.qualifier());
        }
        return connection
                .getTable(named(table))
                .scanAll(scan)
                .thenApply(results -> results.stream().map(ClientDriver::row).toList());
    }

    private static HBaseRow row(Result result) {
        return new HBaseRow(
                result.getRow(),
                Arrays.stream(result.rawCells())
                        .map(cell -> new HBaseCell(CellUtil.cloneQualifier(cell), CellUtil.cloneValue(cell)))
                        .toList());
    }

    private TableName named(String table) {
        return TableName.valueOf(settings.namespace(), table);
    }

    private static <T> CompletableFuture<T> recover(
            CompletableFuture<T> call, Class<? extends IOException> expected, Supplier<CompletableFuture<T>> instead) {
        return call.exceptionallyCompose(failure ->
                expected.isInstance(failure) || expected.isInstance(failure.getCause()) ? instead.get() : call);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (IOException e) {
            LOG.warn("The connection to {} did not close cleanly", settings, e);
        }
    }
}
