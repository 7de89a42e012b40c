package io.tieredstore.hbase;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.hbase.HBaseDriver.Description;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Creates an HBase table or checks it against the catalog. The two share a random mark, so that a wrong cluster cannot
 * make rows seem absent, and two applications cannot write into one table.
 */
record TableSetup(HBaseDriver driver, HBaseSettings settings, Catalog catalog, String name) {
    /** The version of the salt and the column family. */
    private static final int FORMAT = 1;

    private static final Duration DDL_TIMEOUT = Duration.ofMinutes(2);
    private static final JsonMapper JSON = JsonMapper.builder().build();

    /** Recorded first and marked created last, so that whoever comes after a crash can finish it. */
    record Layout(int format, String table, int salts, int regions, String compression, String mark, boolean created) {}

    void ensure(@Nullable Duration retention) {
        String setting = "hbase." + name;
        String recorded = catalog.settingOrPut(setting, layout(UUID.randomUUID().toString(), false));
        Layout layout = JSON.readValue(recorded, Layout.class);
        if (layout.format() > FORMAT) {
            throw new TieredConfigurationException(
                    "The HBase table " + layout.table() + " has format " + layout.format()
                            + ", and this release reads up to " + FORMAT + ".",
                    "Upgrade Tiered Store.");
        }
        Description found = describe().orElseGet(() -> create(layout, retention));
        if (!found.mark().equals(layout.mark())) {
            throw new TieredConfigurationException(
                    "The table " + qualifiedName() + " in " + settings + " belongs to another application.",
                    "Give this one a tiered.hbase.namespace of its own.");
        }
        if (!layout.created()) {
            catalog.replaceSetting(setting, recorded, layout(layout.mark(), true));
        }
        if (!Objects.equals(found.retention(), retention)) {
            Waits.await(driver.setRetention(name, retention), DDL_TIMEOUT, settings.toString());
        }
    }

    private String layout(String mark, boolean created) {
        return JSON.writeValueAsString(new Layout(
                FORMAT, qualifiedName(), HBaseTable.SALTS, settings.regions(), settings.compression(), mark, created));
    }

    private Description create(Layout layout, @Nullable Duration retention) {
        if (layout.created()) {
            throw new TieredConfigurationException(
                    "The catalog has rows in the HBase table " + layout.table() + ", but " + settings + " has no table "
                            + qualifiedName() + ".",
                    "Correct tiered.hbase.quorum or tiered.hbase.namespace. If the rows are gone for good, delete 'hbase."
                            + name + "' from tiered_setting.");
        }
        List<byte[]> splitKeys = IntStream.range(1, settings.regions())
                .mapToObj(region -> new byte[] {(byte) (region * HBaseTable.SALTS / settings.regions())})
                .toList();
        Waits.await(
                driver.create(name, new Description(layout.mark(), retention), splitKeys),
                DDL_TIMEOUT,
                settings.toString());
        return describe()
                .orElseThrow(() -> new TransientDataAccessResourceException(
                        "Another instance is still creating the HBase table " + qualifiedName() + ". Try again."));
    }

    private Optional<Description> describe() {
        return Waits.await(driver.describe(name), settings.timeout(), settings.toString());
    }

    private String qualifiedName() {
        return settings.namespace() + ":" + name;
    }
}
