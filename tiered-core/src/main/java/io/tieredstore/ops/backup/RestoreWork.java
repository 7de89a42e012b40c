package io.tieredstore.ops.backup;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogIdLedger;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.Dropped;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.Rename;
import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.catalog.Switch;
import io.tieredstore.catalog.TableDdl;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.index.IndexStatus;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Preconditions;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Stores;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.job.Work;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Replaces tables by what a backup has of them. All are loaded and verified beside the present ones, which then start their
 * cooling-off. Rows are routed anew, so the tables may have moved or been split since, or be in another store.
 */
public final class RestoreWork implements Work {

    /** A table that is ready to take another's place. The job's memo has them all, once all are verified. */
    record Loaded(String family, int period, Rename rename) {}

    private final Task.Restore task;
    private final Catalog catalog;
    private final Stores stores;
    private final @Nullable Path root;

    public RestoreWork(Task.Restore task, Catalog catalog, Stores stores, @Nullable Path root) {
        this.task = task;
        this.catalog = catalog;
        this.stores = stores;
        this.root = root;
    }

    @Override
    public Plan plan() {
        catalog.ddl().require("Restoring tables");
        var folder = new BackupFolder(root, task.name());
        Manifest manifest = folder.manifest();
        checkFits(manifest);
        List<Manifest.TableFile> files = files(manifest);
        var contents =
                new ArrayList<>(files.stream().map(Manifest.TableFile::content).toList());
        var steps = new ArrayList<String>();
        if (task.table() == null && manifest.counters() != null) {
            contents.add(manifest.counters().content());
            steps.add("Replace the counters, whose present values are not kept");
        }
        contents.forEach(folder::check);
        Preconditions.checkReplaceable(files.stream()
                .flatMap(file -> inService(file).stream())
                .distinct()
                .toList());
        files.forEach(file -> steps.add("Load and verify " + file.content().rows() + " rows of " + file.table()));
        return new Plan(
                "Put " + (task.table() == null ? "'" + manifest.entity() + "'" : task.table()) + " back to "
                        + manifest.made() + ", from the backup '" + task.name() + "'",
                steps,
                contents.stream().mapToLong(Manifest.Content::rows).sum(),
                true);
    }

    private void checkFits(Manifest manifest) {
        Targets.checkNotInPlace(catalog, manifest.entity());
        String remedy = "Run a release that declares it as it was then.";
        if (!stores.has(manifest.entity())
                || stores.isInHBase(manifest.entity())
                || (manifest.counters() != null
                        && stores.counters(manifest.entity()).isEmpty())) {
            throw Targets.refusal(
                    "The backup is of '" + manifest.entity() + "', which this instance does not keep so.", remedy);
        }
        if (!manifest.idLayout().equals(catalog.layout())) {
            throw Targets.refusal(
                    "The backup's ids have another layout: " + manifest.idLayout() + ".", "Set tiered.ids to that.");
        }
        for (FamilyRecord then : manifest.families()) {
            TableFamily now =
                    catalog.refresh().families().getOrDefault(then.name(), then).family();
            if (now.period() != then.family().period()
                    || !now.primaryKey().equals(then.family().primaryKey())
                    || then.family().columns().stream()
                            .anyMatch(column ->
                                    now.column(column.name()).orElse(column).storage() != column.storage())) {
                throw Targets.refusal(
                        "The backup has '" + then.name() + "' with another period, key or column type.", remedy);
            }
        }
    }

    /** Those that are needed. An index that this store does not have is left out. */
    private List<Manifest.TableFile> files(Manifest manifest) {
        List<Manifest.TableFile> files = manifest.tables().stream()
                .filter(file -> catalog.view().families().containsKey(file.family()))
                .filter(file -> task.table() == null || !inService(file).isEmpty())
                .toList();
        if (task.table() != null && files.isEmpty()) {
            throw Targets.refusal(
                    "The backup has nothing for a table in service named " + Targets.shown(task.table()) + ".",
                    "Use a name from the map of shards, or restore all of it.");
        }
        return files;
    }

    /** The tables that the file's rows are to replace. */
    private List<Table> inService(Manifest.TableFile file) {
        return catalog.tables(file.family()).placement(file.period()).stream()
                .flatMap(placement -> placement.tablesOf(file.shard()).stream())
                .filter(table -> task.table() == null || table.name().equals(task.table()))
                .toList();
    }

    @Override
    public String run(Run run) {
        var folder = new BackupFolder(root, task.name());
        Manifest manifest = folder.manifest();
        if (!isPastCancelling(run)) {
            tidy(run);
            run.rowsLeft(Long.MAX_VALUE);
            new CatalogIdLedger(catalog).allotAtLeast(manifest.allotments());
            List<Loaded> loaded = loadAll(manifest, folder, run);
            checkUniqueValues(manifest.entity(), loaded, run);
            run.remember(JsonMapper.shared().writeValueAsString(loaded));
        }
        run.say("Switches to the restored tables");
        List<Loaded> loaded = List.of(JsonMapper.shared().readValue(run.memo(), Loaded[].class));
        loaded.forEach(table -> switchTo(table, run));
        catalog.view().withIndexes(manifest.entity()).stream()
                .filter(family -> family.derivation() != null)
                .forEach(index -> new IndexStatus(catalog, index.family()).requestPass());
        if (task.table() == null && manifest.counters() != null) {
            new CounterBackup(
                            catalog,
                            manifest.entity(),
                            manifest.period(),
                            stores.counters(manifest.entity()).orElseThrow(),
                            folder,
                            run)
                    .restore(manifest.counters());
        }
        return "Restored and verified " + loaded.size() + " tables. dropped() lists those that they replaced.";
    }

    @Override
    public boolean isPastCancelling(Run run) {
        return !run.memo().isEmpty();
    }

    private List<Loaded> loadAll(Manifest manifest, BackupFolder folder, Run run) {
        var sources = new LinkedHashMap<Table, List<Manifest.TableFile>>();
        List<Manifest.TableFile> files = files(manifest);
        files.stream()
                .map(Manifest.TableFile::family)
                .distinct()
                .forEach(family -> catalog.amend(family, stored -> stored.withColumnsOf(manifest.family(family))));
        for (Manifest.TableFile file : files) {
            catalog.tables(file.family()).create(file.period());
            inService(file)
                    .forEach(table -> sources.computeIfAbsent(table, t -> new ArrayList<>())
                            .add(file));
        }
        var loaded = new ArrayList<Loaded>();
        sources.forEach((table, overlapping) -> {
            Manifest.TableFile first = overlapping.get(0);
            var load = new Table(table.database(), ScratchNames.LOAD + catalog.nextNumber());
            new TableLoad(catalog, manifest.family(first.family()), folder, run)
                    .fill(
                            load,
                            table,
                            catalog.tables(first.family())
                                    .create(first.period())
                                    .shardOf(table),
                            overlapping);
            loaded.add(new Loaded(first.family(), first.period(), Rename.of(load, table.name())));
        });
        return loaded;
    }

    private void checkUniqueValues(String entity, List<Loaded> loaded, Run run) {
        List<Rename> content = loaded.stream()
                .filter(table -> table.family().equals(entity))
                .map(Loaded::rename)
                .toList();
        if (!content.isEmpty()) {
            Preconditions.checkUniqueValues(
                    catalog,
                    entity,
                    content.stream().map(rename -> named(rename, rename.from())).toList(),
                    content.stream().map(rename -> named(rename, rename.to())).collect(Collectors.toSet()),
                    run);
        }
    }

    private Table named(Rename rename, String name) {
        return new Table(Targets.database(catalog, rename.database()), name);
    }

    private void switchTo(Loaded loaded, Run run) {
        FamilyTables tables = catalog.tables(loaded.family());
        Table load = named(loaded.rename(), loaded.rename().from());
        Table table = named(loaded.rename(), loaded.rename().to());
        catalog.schemaLocks().hold(tables.name(), () -> {
            run.confirm();
            // Otherwise an earlier run has switched to it.
            if (TableFacts.exists(load)) {
                catalog.refresh();
                Placement placement = Targets.period(tables, loaded.period());
                TableDdl.addColumns(
                        catalog.databases(),
                        List.of(load),
                        tables.stored().family().columns());
                var renames = new ArrayList<Rename>();
                Dropped replaced = null;
                if (TableFacts.exists(table)) {
                    long id = catalog.nextNumber();
                    renames.add(Rename.of(table, ScratchNames.DROPPED + id));
                    replaced = Dropped.replaced(id, placement, "replaced by job " + run.id(), renames.get(0));
                }
                renames.add(loaded.rename());
                catalog.switches().carryOut(Switch.to(placement, null, renames, replaced));
            }
        });
    }

    @Override
    public void tidy(Run run) {
        long number = catalog.nextNumber();
        run.confirm();
        // Taking the schema lock finishes a switch that still needs its load.
        catalog.refresh()
                .families()
                .keySet()
                .forEach(family -> catalog.schemaLocks().settle(family));
        catalog.databases().all().stream()
                .filter(Database::isUp)
                .flatMap(database -> TableFacts.scratchBefore(database, ScratchNames.LOAD, number).stream())
                .forEach(TableDdl::drop);
    }

    @Override
    public boolean canRunHere() {
        return catalog.ddl() == DdlMode.AUTO && root != null && new BackupFolder(root, task.name()).isComplete();
    }
}
