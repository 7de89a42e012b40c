package io.tieredstore.catalog;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.support.TieredConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the catalog knows of a family: the sum of what all releases have declared.
 *
 * @param databases shard {@code i} of a new period goes to {@code databases[i % size]}
 * @param caches every shared tier that a release has used for it, with {@code NONE} for local caches alone
 */
public record FamilyRecord(
        TableFamily family,
        List<String> databases,
        List<CacheTier> caches,
        @Nullable Derivation derivation) {

    /** Adds what this release declares, and refuses what would lose or misplace rows. */
    FamilyRecord merge(FamilyRecord declared, boolean placementIsExplicit) {
        TableFamily wanted = declared.family();
        String name = family.name();
        if (wanted.shards() != family.shards()
                || wanted.period() != family.period()
                || !wanted.primaryKey().equals(family.primaryKey())) {
            throw new TieredConfigurationException(
                    "'" + name + "' is stored with " + routing(family) + ", but the code says " + routing(wanted) + ".",
                    "Restore the stored values. To change them, declare the entity under a new name and copy the rows"
                            + " with scan() and saveAll().");
        }
        if (!Objects.equals(derivation, declared.derivation())) {
            throw new TieredConfigurationException(
                    "The tables named '" + name + "' belong to another entity or index.", "Choose another name.");
        }
        if (placementIsExplicit && !declared.databases().equals(databases)) {
            throw new TieredConfigurationException(
                    "'" + name + "' is stored on " + databases + ", but the properties say " + declared.databases()
                            + ".",
                    "Restore the stored list, in that order, under tiered.entities, or leave it out.");
        }
        var columns = new ArrayList<>(family.columns());
        for (ColumnDefinition column : wanted.columns()) {
            ColumnDefinition stored = family.column(column.name()).orElse(null);
            if (stored == null) {
                columns.add(column);
            } else if (!stored.sqlType().equals(column.sqlType())) {
                throw new TieredConfigurationException(
                        name + "." + column.name() + " is stored as " + stored.sqlType() + ", but its field now needs "
                                + column.sqlType() + ".",
                        "Restore the field's type, and add a field of the new type under another name.");
            }
        }
        List<CacheTier> tiers = Stream.concat(caches.stream(), declared.caches().stream())
                .distinct()
                .toList();
        return new FamilyRecord(family.withColumns(columns), databases, tiers, derivation);
    }

    private static String routing(TableFamily family) {
        return "shards = " + family.shards() + ", period = " + family.period() + " and key " + family.primaryKey();
    }
}
