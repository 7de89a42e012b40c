package io.tieredstore.ops.backup;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogIdLedger;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.Dropped;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.Rename;
import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.catalog.Switch;
import io.tieredstore.catalog.TableDdl;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.index.IndexStatus;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Keys;
import io.tieredstore.model.RowCodec;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Stores;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.job.Work;
import io.tieredstore.sql.Table;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Hashes;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Replaces tables by what a backup has of them. All are loaded and verified beside the present ones, which then start their
 * cooling-off. Rows are routed anew, so the tables may have moved or been split since, or be in another store.
 */
public final class RestoreWork implements Work {

    private record Target(Placement placement, Table table, List<Manifest.TableFile> files) {}

    /** The rows of a table, in any order. */
    private static final class Digest {
        private final MessageDigest sha256 = Hashes.sha256();
        private final FamilyRows rows;
        private final List<ColumnDefinition> columns;
        private final RowCodec codec;
        long count;
        long sum;

        Digest(FamilyRows rows, List<ColumnDefinition> columns) {
            this.rows = rows;
            this.columns = columns;
            this.codec = new RowCodec(columns);
        }

        void add(List<@Nullable Object[]> page) {
            for (@Nullable Object[] row : page) {
                // The column's scale may have changed.
                var plain = new Object[columns.size()];
                Arrays.setAll(plain, i -> row[i] instanceof BigDecimal number ? number.stripTrailingZeros() : row[i]);
                sum += ByteBuffer.wrap(sha256.digest(
                                codec.write(new ByteWriter(), plain).toBytes()))
                        .getLong();
                count++;
            }
        }

        boolean matches(Table table, Run run) {
            var stored = new Digest(rows, columns);
            rows.pages(table, table.database()::work).forEach(page -> {
                stored.add(page);
                run.advance(page.size(), 2);
            });
            return stored.count == count && stored.sum == sum;
        }
    }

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
        files.forEach(file -> steps.add("Load and verify " + file.content().rows() + " rows of " + file.table()));
        return new Plan(
                "Put " + (task.table() == null ? "'" + manifest.entity() + "'" : task.table()) + " back to "
                        + manifest.made() + ", from the backup '" + task.name() + "'",
                steps,
                contents.stream().mapToLong(Manifest.Content::rows).sum(),
                true);
    }

    private void checkFits(Manifest manifest) {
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
                .filter(file -> task.table() == null
                        || catalog.tables(file.family()).current(file.period()).stream()
                                .flatMap(placement -> placement.tablesOf(file.shard()).stream())
                                .anyMatch(table -> table.name().equals(task.table())))
                .toList();
        if (task.table() != null && files.isEmpty()) {
            throw Targets.refusal(
                    "The backup has nothing for a table in service named " + Targets.shown(task.table()) + ".",
                    "Use a name from the map of shards, or restore all of it.");
        }
        return files;
    }

    @Override
    public String run(Run run) {
        var folder = new BackupFolder(root, task.name());
        Manifest manifest = folder.manifest();
        catalog.refresh()
                .withIndexes(manifest.entity())
                .forEach(family -> catalog.withSchemaLock(family.name(), () -> {}));
        dropLoads();
        new CatalogIdLedger(catalog).allotAtLeast(manifest.allotments());
        var loads = new LinkedHashMap<Target, Table>();
        targets(manifest).forEach(target -> loads.put(target, load(target, manifest, folder, run)));
        // From here on it is not cancelled, which would leave a mixture.
        run.say("Switches to the restored tables");
        loads.forEach((target, load) -> switchTo(target, load, run));
        catalog.view().withIndexes(manifest.entity()).stream()
                .filter(family -> family.derivation() != null)
                .forEach(index -> new IndexStatus(catalog, index.family()).requestPass());
        if (task.table() == null && manifest.counters() != null) {
            run.say("Restores the counters");
            restoreCounters(manifest, manifest.counters(), folder);
        }
        return "Restored and verified " + loads.size() + " tables. dropped() lists those that they replaced.";
    }

    private List<Target> targets(Manifest manifest) {
        var targets = new ArrayList<Target>();
        files(manifest).stream()
                .collect(groupingBy(
                        Manifest.TableFile::family, LinkedHashMap::new, groupingBy(Manifest.TableFile::period)))
                .forEach((family, periods) -> {
                    catalog.amend(family, stored -> stored.withColumnsOf(manifest.family(family)));
                    periods.forEach((period, files) -> {
                        Placement placement = catalog.tables(family).create(period);
                        placement.tables().stream()
                                .filter(table ->
                                        task.table() == null || table.name().equals(task.table()))
                                .forEach(table -> targets.add(new Target(
                                        placement,
                                        table,
                                        files.stream()
                                                .filter(file -> file.shard().overlaps(placement.shardOf(table)))
                                                .toList())));
                    });
                });
        return targets;
    }

    private Table load(Target target, Manifest manifest, BackupFolder folder, Run run) {
        run.say("Loads " + target.table().name());
        String family = target.placement().family();
        List<ColumnDefinition> columns = manifest.family(family).columns();
        var rows = new FamilyRows(catalog, family, columns);
        var codec = new RowCodec(columns);
        var digest = new Digest(rows, columns);
        var load = new Table(target.table().database(), ScratchNames.LOAD + catalog.nextNumber());
        boolean exists = TableFacts.exists(target.table());
        TableDdl.create(
                load, rows.tables().stored().family(), exists ? TableFacts.secondaryKeys(target.table()) : List.of());
        Placement.Shard shard = target.placement().shardOf(target.table());
        for (Manifest.TableFile file : target.files()) {
            folder.check(file.content());
            folder.read(file.content(), records -> {
                List<@Nullable Object[]> page = records.stream()
                        .<@Nullable Object[]>map(codec::read)
                        .filter(row -> shard.equals(file.shard())
                                || shard.has(rows.keyParts(row).get(0)))
                        .toList();
                load.database().work().execute(rows.sql().insert(load, page));
                digest.add(page);
                run.advance(page.size(), 2);
            });
        }
        if (!digest.matches(load, run)) {
            throw new DataIntegrityViolationException(
                    "The rows loaded for " + target.table().name()
                            + " differ from the backup's, and no table was replaced. They may not fit the present columns.");
        }
        return load;
    }

    private void switchTo(Target target, Table load, Run run) {
        FamilyTables tables = catalog.tables(target.placement().family());
        catalog.withSchemaLock(tables.name(), () -> {
            catalog.refresh();
            if (tables.current(target.placement().period()).isEmpty()
                    || !TableDdl.additions(
                                    List.of(load), tables.stored().family().columns())
                            .isEmpty()) {
                throw new TransientDataAccessResourceException(target.table().name() + " has changed meanwhile");
            }
            var renames = new ArrayList<Rename>();
            Dropped replaced = null;
            if (TableFacts.exists(target.table())) {
                long id = catalog.nextNumber();
                renames.add(Rename.of(target.table(), ScratchNames.DROPPED + id));
                replaced = Dropped.replaced(id, target.placement(), "replaced by job " + run.id(), renames.get(0));
            }
            renames.add(Rename.of(load, target.table().name()));
            catalog.switches().carryOut(Switch.to(target.placement(), null, renames, replaced));
        });
    }

    // All go first, so that none is left that the backup lacks.
    private void restoreCounters(Manifest manifest, Manifest.CounterFile file, BackupFolder folder) {
        EntityCounters<?> counters = stores.counters(manifest.entity()).orElseThrow();
        Chunks.forEach(
                counters.scan()
                        .map(Map.Entry::getKey)
                        .filter(BackupWork.keysOf(catalog, manifest.entity(), manifest.period())),
                1000,
                keys -> counters.overwrite(keys.stream().collect(Collectors.toMap(key -> key, key -> new long[0]))));
        folder.read(file.content(), records -> {
            var values = new HashMap<Object, long[]>();
            for (ByteReader record : records) {
                long[] bySlot = new long[counters.slots().size()];
                values.put(Keys.read(record), bySlot);
                for (String name : file.names()) {
                    long value = record.readVarLong();
                    if (counters.slots().contains(name)) {
                        bySlot[counters.slots().indexOf(name)] = value;
                    }
                }
            }
            counters.overwrite(values);
        });
    }

    private void dropLoads() {
        catalog.databases()
                .all()
                .forEach(database ->
                        TableFacts.startingWith(database, ScratchNames.LOAD).forEach(TableDdl::drop));
    }

    @Override
    public void tidy(Run run) {
        // Taking the schema lock finishes a switch that still needs its load.
        catalog.refresh().families().keySet().forEach(family -> catalog.withSchemaLock(family, () -> {}));
        dropLoads();
    }

    @Override
    public boolean canRunHere() {
        return catalog.ddl() == DdlMode.AUTO && root != null && new BackupFolder(root, task.name()).isComplete();
    }
}
