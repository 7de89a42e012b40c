package io.tieredstore.hbase;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Definitions;
import io.tieredstore.hbase.HBaseDriver.Description;
import io.tieredstore.support.TieredConfigurationException;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Creates an HBase table or checks it against the catalog. The two share a random mark, so that a wrong cluster cannot
 * make rows seem absent, and two applications cannot write into one table.
 */
record TableSetup(HBaseDriver driver, HBaseSettings settings, Catalog catalog, String name) {
    /** The version of the salt and the column family. */
    private static final int FORMAT = 1;

    private static final Duration DDL_TIMEOUT = Duration.ofMinutes(2);

    /** Recorded first and marked created last, so that whoever comes after a crash can finish it. */
    record Layout(int format, String table, int salts, int regions, String compression, String mark, boolean created) {}

    void ensure(@Nullable Duration retention) {
        Layout layout =
                define(stored -> stored.orElseGet(() -> layout(UUID.randomUUID().toString(), false)));
        Description found = describe().orElseGet(() -> create(layout, retention));
        if (!found.mark().equals(layout.mark())) {
            throw new TieredConfigurationException(
                    "The table " + qualifiedName() + " in " + settings + " belongs to another application.",
                    "Give this one a tiered.hbase.namespace of its own.");
        }
        if (!layout.created()) {
            define(stored -> layout(layout.mark(), true));
        }
        if (!Objects.equals(found.retention(), retention)) {
            Waits.await(driver.setRetention(name, retention), DDL_TIMEOUT, settings.toString());
        }
    }

    private Layout define(Function<Optional<Layout>, Layout> merge) {
        return Definitions.define(catalog, "hbase." + name, Layout.class, FORMAT, merge);
    }

    private Layout layout(String mark, boolean created) {
        return new Layout(
                FORMAT, qualifiedName(), HBaseTable.SALTS, settings.regions(), settings.compression(), mark, created);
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
