package io.tieredstore.catalog;

import static java.util.Objects.requireNonNull;

import io.tieredstore.model.Adoption;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.TableFamily;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Brings what this release declares into the catalog, and refuses what does not agree with it. */
public final class Registry {

    private static final Duration START_PATIENCE = Duration.ofMinutes(30);

    private static final String HIGHEST_OLD_ID = "highest-old-id:";

    private final Catalog catalog;
    private final Map<FamilyTables, TableFamily> declaredHere = new ConcurrentHashMap<>();

    Registry(Catalog catalog) {
        this.catalog = catalog;
    }

    Map<FamilyTables, TableFamily> declared() {
        return Collections.unmodifiableMap(declaredHere);
    }

    FamilyTables register(
            TableFamily family, List<String> placement, CachePolicy cache, @Nullable Derivation derivation) {
        Databases databases = catalog.databases();
        placement.forEach(name -> databases.get(name, "'" + family.name() + "'"));
        var declared =
                FamilyRecord.declared(family, placement.isEmpty() ? databases.names() : placement, cache, derivation);
        FamilyRecord stored = stored(family.name());
        if (stored != null && catalog.tables(family.name()).isInPlace()) {
            throw new TieredConfigurationException(
                    "The rows of '" + family.name() + "' are still in the adopted table "
                            + requireNonNull(stored.adoption()).table() + ".",
                    "Keep @Adopted until a Shard job has moved them, or choose another name.");
        }
        if (stored != null && stored.adoption() != null) {
            checkGone(family.name(), stored.adoption());
        }
        if (stored == null || !stored.merge(declared, !placement.isEmpty()).equals(stored)) {
            // Another instance of this release may be adding the same columns to thousands of tables.
            catalog.schemaLocks().hold(family.name(), START_PATIENCE, session -> merge(declared, !placement.isEmpty()));
        }
        FamilyTables registered = declare(family);
        if (!family.keyedByTime()) {
            registered.create(Periods.of(family.period(), System.currentTimeMillis()));
        }
        return registered;
    }

    private void merge(FamilyRecord declared, boolean placementIsExplicit) {
        FamilyRecord stored = stored(declared.name());
        FamilyRecord merged = stored == null ? declared : stored.merge(declared, placementIsExplicit);
        if (stored != null) {
            catalog.addNewColumns(stored, merged);
        }
        replace(stored, merged);
    }

    private void replace(@Nullable FamilyRecord stored, FamilyRecord next, Sql... more) {
        catalog.write(next, more);
        if (stored != null && !stored.caches().equals(next.caches())) {
            // The Databus has not been invalidating the new cache.
            catalog.moveEpochs(List.of(next.name()));
        }
    }

    private FamilyTables declare(TableFamily family) {
        FamilyTables tables = catalog.tables(family.name());
        declaredHere.put(tables, family);
        tables.databases().forEach(name -> catalog.databases().get(name, "'" + family.name() + "'"));
        return tables;
    }

    /**
     * Records that a family is served from the application's table, or registers it as any other if it has got shards.
     *
     * @param check refuses a table that does not fit
     */
    public FamilyTables adopt(
            TableFamily family,
            String table,
            List<String> placement,
            CachePolicy cache,
            Consumer<TableDescription> check) {
        String name = family.name();
        catalog.schemaLocks().hold(name, START_PATIENCE, session -> {
            FamilyRecord stored = stored(name);
            Adoption earlier = stored == null ? null : stored.adoption();
            if (stored != null && (earlier == null || !earlier.table().equalsIgnoreCase(table))) {
                throw new TieredConfigurationException(
                        "'" + name + "' is the name of other tables than " + table + ".",
                        "Choose another with @Adopted(name = ...).");
            }
            if (earlier != null && !catalog.tables(name).isInPlace()) {
                return;
            }
            TableDescription found = find(name, table, earlier == null ? placement : List.of(earlier.database()));
            check.accept(found);
            FamilyRecord next = FamilyRecord.declared(
                            family, List.of(found.table().database().name()), cache, null)
                    .adopting(found.adoption(), stored);
            if (!next.equals(stored)) {
                replace(
                        stored,
                        next,
                        Sql.of(
                                "INSERT INTO tiered_period VALUES (?, ?, 1, ?, TRUE, NULL) ON DUPLICATE KEY UPDATE ready = ready",
                                name,
                                Periods.ALL_TIME,
                                Placement.entryOfAdopted(found.table())));
            }
        });
        return catalog.tables(name).isInPlace() ? declare(family) : register(family, placement, cache, null);
    }

    private TableDescription find(String entity, String table, List<String> placement) {
        List<String> among = placement.isEmpty() ? catalog.databases().names() : placement;
        List<Table> found = among.stream()
                .distinct()
                .flatMap(database ->
                        TableDescription.named(catalog.databases().get(database, "'" + entity + "'"), table).stream())
                .toList();
        if (found.size() > 1) {
            throw new TieredConfigurationException(
                    "'" + entity + "' could mean any of "
                            + found.stream()
                                    .map(one -> one.database().name() + "." + one.name())
                                    .toList() + ".",
                    "Name one database in tiered.entities." + entity
                            + ".databases, where no other table has that name in another case.");
        }
        TableDescription described = found.stream()
                .findFirst()
                .flatMap(TableDescription::of)
                .orElseThrow(
                        () -> new TieredConfigurationException(
                                "'" + entity + "' adopts the table " + table + ", which is in none of the databases "
                                        + among + ".",
                                "Correct @Adopted(table = ...), or create the table before start-up (schema.sql needs spring.sql.init.mode=always). For a new entity use @Sharded, which makes its own."));
        catalog.view()
                .adopterOf(described.table())
                .or(() -> TableName.parse(table)
                        .map(TableName::family)
                        .filter(family -> family.equals(entity)
                                || catalog.view().families().containsKey(family)))
                .filter(owner ->
                        !owner.equals(entity) || !catalog.view().families().containsKey(entity))
                .ifPresent(owner -> {
                    throw new TieredConfigurationException(
                            "The table " + table + " belongs to '" + owner
                                    + "' already, or is named as its shards are.",
                            "Use one entity for a table. If its class has been renamed, keep the name with @Adopted(name = ...).");
                });
        return described;
    }

    private void checkGone(String entity, Adoption adoption) {
        if (catalog.databases().names().contains(adoption.database())
                && TableFacts.exists(new Table(
                        catalog.databases().get(adoption.database(), "'" + entity + "'"), adoption.table()))) {
            throw new TieredConfigurationException(
                    "'" + entity + "' has moved into shards, and something has made the table " + adoption.table()
                            + " again. What is written there is not seen.",
                    "Remove the mapping or migration that makes it, save its rows through the repository, and drop it.");
        }
    }

    /** Records the highest id that an entity's adopted table has had. */
    public void noteHighestOldId(String entity, long id) {
        catalog.settings().put(HIGHEST_OLD_ID + entity, Long.toString(id));
    }

    public long highestOldId(String entity) {
        return catalog.settings()
                .get(HIGHEST_OLD_ID + entity)
                .map(Long::valueOf)
                .orElse(Long.MIN_VALUE);
    }

    private @Nullable FamilyRecord stored(String name) {
        return catalog.refresh().families().get(name);
    }
}
