package io.tieredstore.benchmarks.streams;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.devservices.LocalServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutatorParams;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.util.Bytes;

/** A row's HBase, and its own client on tables that are split, salted and compressed like ours. It checks no JSON. */
final class PlainHBase {
    private static final byte[] FAMILY = {'d'};
    private static final int REGIONS = 16;

    private final Bench bench;
    private final String quorum;
    private final Connection connection;

    PlainHBase(Bench bench) throws IOException {
        this.bench = bench;
        this.quorum = Bench.HOST + ":"
                + bench.own(LocalServers.hbase("-Xms4g", "-Xmx4g")).port();
        var configuration = HBaseConfiguration.create();
        configuration.set(HConstants.ZOOKEEPER_QUORUM, quorum);
        this.connection = bench.own(ConnectionFactory.createConnection(configuration));
    }

    String quorum() {
        return quorum;
    }

    Contender onePutEach() throws IOException {
        TableName name = create("one_put");
        var fleet = new Fleet(bench);
        return Contender.of("hbase-client, one put a message", random -> {
                    try (var table = connection.getTable(name)) {
                        table.put(fleet.next(random, PlainHBase::put));
                    }
                })
                .afterEachRound(() -> fleet.check(device -> count(name, device)));
    }

    Contender bufferedMutator(int messages, int bufferMegabytes) throws IOException {
        TableName name = create("buffered_" + bufferMegabytes);
        var fleet = new Fleet(bench);
        var mutator = bench.own(connection.getBufferedMutator(
                new BufferedMutatorParams(name).writeBufferSize((long) bufferMegabytes << 20)));
        return Contender.of("BufferedMutator, " + bufferMegabytes + " MB", random -> {
                    for (int i = 0; i < messages; i++) {
                        mutator.mutate(fleet.next(random, PlainHBase::put));
                    }
                    mutator.flush();
                })
                .counting(messages)
                .afterEachRound(() -> fleet.check(device -> count(name, device)));
    }

    private TableName create(String table) throws IOException {
        TableName name = TableName.valueOf(table);
        try (var admin = connection.getAdmin()) {
            admin.createTable(
                    TableDescriptorBuilder.newBuilder(name)
                            .setColumnFamily(ColumnFamilyDescriptorBuilder.newBuilder(FAMILY)
                                    .setCompressionType(Compression.Algorithm.SNAPPY)
                                    .setDataBlockEncoding(DataBlockEncoding.FAST_DIFF)
                                    .build())
                            .build(),
                    IntStream.range(1, REGIONS)
                            .mapToObj(region -> new byte[] {(byte) (region * 256 / REGIONS)})
                            .toArray(byte[][]::new));
        }
        return name;
    }

    private static Put put(String device, Instant at, String type, String body) {
        return new Put(Bytes.add(prefix(device), Bytes.toBytes(at.toEpochMilli())), true)
                .addColumn(FAMILY, Bytes.toBytes(type), Bytes.toBytes(body));
    }

    private static byte[] prefix(String device) {
        return Bytes.add(new byte[] {(byte) device.hashCode()}, Bytes.toBytes(device));
    }

    private long count(TableName name, String device) {
        try (var table = connection.getTable(name);
                var rows = table.getScanner(new Scan().setStartStopRowForPrefixScan(prefix(device)))) {
            return StreamSupport.stream(rows.spliterator(), false).count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
