package io.tieredstore.ops.backup;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogIdLedger;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.Rename;
import io.tieredstore.catalog.ScratchNames;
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
            List<LoadedTable> loaded = loadAll(manifest, folder, run);
            checkUniqueValues(manifest.entity(), loaded, run);
            run.remember(JsonMapper.shared().writeValueAsString(loaded));
        }
        run.say("Switches to the restored tables");
        List<LoadedTable> loaded = List.of(JsonMapper.shared().readValue(run.memo(), LoadedTable[].class));
        loaded.forEach(table -> table.putInService(catalog, run));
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

    private List<LoadedTable> loadAll(Manifest manifest, BackupFolder folder, Run run) {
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
        var loaded = new ArrayList<LoadedTable>();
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
            loaded.add(new LoadedTable(first.family(), first.period(), Rename.of(load, table.name())));
        });
        return loaded;
    }

    private void checkUniqueValues(String entity, List<LoadedTable> loaded, Run run) {
        List<LoadedTable> content =
                loaded.stream().filter(table -> table.family().equals(entity)).toList();
        if (!content.isEmpty()) {
            Preconditions.checkUniqueValues(
                    catalog,
                    entity,
                    content.stream().map(table -> table.load(catalog)).toList(),
                    content.stream().map(table -> table.replaced(catalog)).collect(Collectors.toSet()),
                    run);
        }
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
