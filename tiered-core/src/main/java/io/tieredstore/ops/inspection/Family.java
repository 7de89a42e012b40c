package io.tieredstore.ops.inspection;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Table;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** An entity's or index's record, and its tables as the catalog listed them when the inspection began. */
record Family(FamilyRecord stored, List<Table> tables) {

    static Family read(Catalog catalog, String name) {
        FamilyTables tables = catalog.tables(name);
        return new Family(tables.stored(), tables.all());
    }

    String name() {
        return stored.family().name();
    }

    /** Its own name, or that of the entity which it indexes. */
    String entity() {
        return stored.derivation() == null ? name() : stored.derivation().content();
    }

    ShardPeriod unit() {
        return stored.family().period();
    }

    NavigableMap<Integer, List<Table>> byPeriod() {
        return tables.stream()
                .collect(groupingBy(
                        table -> unit() == ShardPeriod.NONE
                                ? Periods.ALL_TIME
                                : TableName.parse(table.name()).orElseThrow().period(),
                        TreeMap::new,
                        Collectors.toList()));
    }

    /** The tables that grow, and the last that were filled. Older ones need not be opened. */
    List<List<Table>> recentPeriods() {
        return byPeriod()
                .headMap(Periods.of(unit(), System.currentTimeMillis()), true)
                .descendingMap()
                .values()
                .stream()
                .limit(2)
                .toList();
    }
}
