package io.tieredstore.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.id.IdLayout;
import io.tieredstore.sql.DatabaseSettings;
import io.tieredstore.sql.Databases;
import io.tieredstore.support.Closer;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.testing.Servers;
import io.tieredstore.testing.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class HBaseTableTest {
    private static final Closer CLOSER = new Closer();
    private static final RowRange ALL = new RowRange(new byte[] {0}, new byte[] {-1, -1}, false, null);

    private static Catalog catalog;
    private static HBaseTable table;

    @BeforeAll
    static void createTable() {
        catalog = newCatalog();
        table = connect(catalog, "tables").table("rows", "The test", null);
    }

    @AfterAll
    static void close() {
        CLOSER.close();
    }

    @Test
    void write_putsAndDeletes_highestTimestampWins() {
        table.write(List.of(put("a", 2, "new"), put("b", 1, "gone"), put("c", 1, "cleared"), put("d", 5, "back")));
        table.write(List.of(
                put("a", 1, "old"),
                RowChange.delete(bytes("b"), 2),
                RowChange.put(
                        bytes("c"),
                        2,
                        List.of(new HBaseCell(bytes("q"), null), new HBaseCell(bytes("r"), bytes("other")))),
                RowChange.delete(bytes("d"), 4)));

        assertThat(table.scan(ALL, 10)
                        .flatMap(row -> row.cells().stream())
                        .map(cell -> new String(cell.value(), UTF_8)))
                .containsExactly("new", "other", "back");
    }

    @Test
    void table_new_isSplitCompressedAndInTheCatalog() throws IOException {
        var configuration = HBaseConfiguration.create();
        configuration.set("hbase.zookeeper.quorum", quorum());
        try (var connection = ConnectionFactory.createConnection(configuration);
                var admin = connection.getAdmin()) {
            TableName name = TableName.valueOf("tables:rows");
            assertThat(admin.getRegions(name).stream()
                            .map(region -> HexFormat.of().formatHex(region.getStartKey())))
                    .containsExactlyInAnyOrder("", "40", "80", "c0");
            assertThat(admin.getDescriptor(name).getColumnFamily(bytes("d")).getCompressionType())
                    .isEqualTo(Compression.Algorithm.SNAPPY);

            // Only writing a file shows that the server has the codec.
            table.write(List.of(RowChange.delete(bytes("z"), 1)));
            admin.flush(name);
        }
        assertThat(catalog.settings().get("hbase.rows").orElseThrow())
                .matches(
                        "\\{\"format\":1,\"table\":\"tables:rows\",\"salts\":256,\"regions\":4,\"compression\":\"SNAPPY\","
                                + "\"mark\":\"[-0-9a-f]{36}\",\"created\":true}");
    }

    @Test
    void table_missingWhereTheCatalogHasIt_isRefused() {
        assertThatThrownBy(() -> connect(catalog, "elsewhere").table("rows", "The test", null))
                .isInstanceOf(TieredConfigurationException.class)
                .hasMessageContainingAll("tables:rows", "has no table elsewhere:rows", "tiered.hbase.namespace");
    }

    @Test
    void table_ofAnotherApplication_isRefused() {
        assertThatThrownBy(() -> connect(newCatalog(), "tables").table("rows", "The test", null))
                .isInstanceOf(TieredConfigurationException.class)
                .hasMessageContaining("belongs to another application");
    }

    private static HBaseConnection connect(Catalog catalog, String namespace) {
        return CLOSER.add(new HBaseConnection(
                new HBaseSettings(List.of(quorum()), namespace, 4, "SNAPPY", Duration.ofSeconds(15), Map.of()),
                catalog));
    }

    private static String quorum() {
        return "127.0.0.1:" + Servers.hbase().port();
    }

    private static Catalog newCatalog() {
        TestDatabase database = Servers.database();
        var settings = new DatabaseSettings(
                "default",
                database.url(),
                database.server().username(),
                database.server().password(),
                2);
        return new Catalog(
                CLOSER.add(new Databases(List.of(settings))),
                new IdLayout(Instant.EPOCH.plusSeconds(946_684_800), 4, 8, 10),
                DdlMode.AUTO);
    }

    private static RowChange put(String key, long timestamp, String value) {
        return RowChange.put(bytes(key), timestamp, List.of(new HBaseCell(bytes("q"), bytes(value))));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
