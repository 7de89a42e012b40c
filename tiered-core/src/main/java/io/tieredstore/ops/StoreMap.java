package io.tieredstore.ops;

import io.tieredstore.cache.Caches;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.catalog.DroppedTables;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.Rename;
import io.tieredstore.model.Keys;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.sql.AdoptedSql;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Says where tables and rows are. */
final class StoreMap {

    private final Catalog catalog;
    private final Caches caches;

    StoreMap(Catalog catalog, Caches caches) {
        this.catalog = catalog;
        this.caches = caches;
    }

    List<EntityMap> all() {
        CatalogView view = catalog.refresh();
        var entityOf = new TreeMap<String, String>();
        view.families().values().stream()
                .filter(stored -> stored.derivation() == null)
                .map(FamilyRecord::name)
                .forEach(entity ->
                        view.withIndexes(entity).stream().skip(1).forEach(index -> entityOf.put(index.name(), entity)));
        return new TreeMap<>(view.families())
                .values().stream()
                        .map(stored -> new EntityMap(
                                stored.name(),
                                entityOf.getOrDefault(stored.name(), stored.name()),
                                stored.family().period(),
                                stored.family().shards(),
                                catalog.tables(stored.name()).placements().stream()
                                        .map(StoreMap::of)
                                        .toList()))
                        .toList();
    }

    private static EntityMap.PeriodMap of(Placement placement) {
        return new EntityMap.PeriodMap(
                placement.period(),
                placement.tables().stream()
                        .map(table -> new EntityMap.TableMap(
                                table.name(), table.database().name()))
                        .toList());
    }

    Location locate(String entity, String id) {
        FamilyTables tables = Targets.anyFamily(catalog, entity);
        TableFamily family = tables.stored().family();
        if (family.primaryKey().size() > 1) {
            throw Targets.refusal(
                    "'" + entity + "' is an index or a stream, and has no ids of its own.", "Name an entity.");
        }
        Object key = Keys.parse(id, family.keyColumns().get(0).storage())
                .orElseThrow(() -> Targets.refusal(
                        Targets.shown(id) + " is no id of '" + entity + "'.", "Write it as its toString() does."));
        int period = tables.periodOf(key);
        Optional<Table> table = tables.current(period).map(placement -> placement.tableOf(key));
        @Nullable
        Object[] found = tables
                .following(() -> AdoptedSql.forValues(
                        List.of(key),
                        one -> List.copyOf(new FamilyRows(catalog, entity, family.columns())
                                .find(one, Database::work, "")
                                .values())))
                .stream()
                .findFirst()
                .orElse(null);
        Map<String, @Nullable String> row = found == null ? null : new LinkedHashMap<>();
        for (int i = 0; row != null && found != null && i < found.length; i++) {
            Object value = found[i];
            row.put(
                    family.columns().get(i).name(),
                    value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : Objects.toString(value, null));
        }
        return new Location(
                entity,
                key.toString(),
                period,
                table.map(t -> t.database().name()).orElse(null),
                table.map(Table::name).orElse(null),
                row,
                caches.holdings(entity, key));
    }

    List<DroppedEntry> dropped() {
        return new DroppedTables(catalog)
                .all().stream()
                        .map(entry -> new DroppedEntry(
                                entry.dropped().id(),
                                entry.dropped().family(),
                                entry.dropped().period(),
                                entry.dropped().reason(),
                                entry.dropped().tables().stream()
                                        .map(Rename::from)
                                        .toList(),
                                entry.at(),
                                entry.at().plus(DroppedTables.COOLING_OFF)))
                        .toList();
    }
}
