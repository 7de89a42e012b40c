package io.tieredstore.ops.backup;

import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.Placement;
import io.tieredstore.id.IdLayout;
import io.tieredstore.model.TableFamily;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a backup holds, format 1.
 *
 * @param period null for all
 * @param families as the catalog had them, the entity's first
 * @param allotments how many backdated ids each day had given, so that a new store does not give them again
 */
record Manifest(
        int format,
        String entity,
        @Nullable Integer period,
        String made,
        IdLayout idLayout,
        List<FamilyRecord> families,
        List<TableFile> tables,
        @Nullable CounterFile counters,
        Map<Long, Long> allotments) {

    static final int FORMAT = 1;

    record Content(String file, long rows, String sha256) {}

    record TableFile(
            String family, int period, String table, String database, Placement.Shard shard, Content content) {}

    /** Each record is a key and a value for each name. */
    record CounterFile(List<String> names, Content content) {}

    List<Content> contents() {
        return Stream.concat(
                        tables.stream().map(TableFile::content),
                        Stream.ofNullable(counters).map(CounterFile::content))
                .toList();
    }

    TableFamily family(String name) {
        return families.stream()
                .filter(family -> family.name().equals(name))
                .findFirst()
                .orElseThrow()
                .family();
    }
}
