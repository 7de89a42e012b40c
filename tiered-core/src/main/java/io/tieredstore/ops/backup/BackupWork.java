package io.tieredstore.ops.backup;

import static java.util.stream.Collectors.groupingBy;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogIdLedger;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.RowCodec;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Stores;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.job.Work;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.OwnTransaction;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Lazily;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes an entity's tables, each database's from one snapshot, and its counters. A run that is cut short starts over. */
public final class BackupWork implements Work {

    private record Source(FamilyRecord family, Placement placement, Table table) {}

    private static final Sql LET_GO = Sql.of("ROLLBACK TO SAVEPOINT between_tables");

    private final Task.Backup task;
    private final Catalog catalog;
    private final Stores stores;
    private final @Nullable Path root;

    public BackupWork(Task.Backup task, Catalog catalog, Stores stores, @Nullable Path root) {
        this.task = task;
        this.catalog = catalog;
        this.stores = stores;
        this.root = root;
    }

    @Override
    public Plan plan() {
        Targets.checkNotInPlace(catalog, task.entity());
        var folder = new BackupFolder(root, task.name());
        if (Files.exists(folder.path())) {
            throw Targets.refusal(folder.path() + " exists already.", "Choose another name, or delete it.");
        }
        Optional<EntityCounters<?>> counters = stores.counters(task.entity());
        if (counters.isEmpty() || task.period() != null) {
            FamilyTables tables = Targets.family(catalog, task.entity());
            Optional.ofNullable(task.period()).ifPresent(period -> Targets.period(tables, period));
        }
        if (!stores.has(task.entity())) {
            throw Targets.refusal(
                    "'" + task.entity() + "' is an index, or no entity of this instance.",
                    "Use one of " + new TreeSet<>(stores.names()) + ".");
        }
        if (stores.isInHBase(task.entity())) {
            throw Targets.refusal("'" + task.entity() + "' is in HBase.", "Take a snapshot of its table there.");
        }
        List<Table> tables = sources().stream().map(Source::table).toList();
        Map<Table, Long> rows = TableFacts.rows(tables);
        var steps = new ArrayList<String>();
        counters.ifPresent(found -> steps.add("Write the counters"));
        tables.forEach(table -> steps.add("Write about " + rows.getOrDefault(table, 0L) + " rows of " + table.name()));
        return new Plan(
                "Back up " + (task.period() == null ? "" : "period " + task.period() + " of ") + "'" + task.entity()
                        + "' to " + folder.path(),
                steps,
                TableFacts.total(rows) + counters.map(EntityCounters::count).orElse(0L),
                false);
    }

    private List<Source> sources() {
        var sources = new ArrayList<Source>();
        for (FamilyRecord family : catalog.refresh().withIndexes(task.entity())) {
            FamilyTables tables = catalog.tables(family.name());
            for (Placement placement : tables.placements(task.period())) {
                placement.tables().forEach(table -> sources.add(new Source(family, placement, table)));
            }
        }
        return sources;
    }

    @Override
    public String run(Run run) {
        var folder = new BackupFolder(root, task.name());
        if (!folder.isComplete()) {
            BackupFolder draft = folder.draft(deleteDrafts(folder, run));
            run.rowsLeft(Long.MAX_VALUE);
            String made = Instant.now().toString();
            List<Source> sources = sources();
            var files = new ArrayList<Manifest.TableFile>();
            sources.stream()
                    .collect(groupingBy(source -> source.table().database()))
                    .forEach((database, share) -> files.addAll(writeTables(database, share, draft, run)));
            draft.complete(new Manifest(
                    Manifest.FORMAT,
                    task.entity(),
                    task.period(),
                    made,
                    catalog.layout(),
                    sources.stream().map(Source::family).distinct().toList(),
                    files,
                    stores.counters(task.entity())
                            .map(counters -> new CounterBackup(
                                            catalog, task.entity(), task.period(), counters, draft, run)
                                    .write())
                            .orElse(null),
                    new CatalogIdLedger(catalog).allotments()));
            run.confirm();
            folder.adopt(draft);
        }
        return "Wrote "
                + folder.manifest().contents().stream()
                        .mapToLong(Manifest.Content::rows)
                        .sum() + " rows to " + folder.path() + ".";
    }

    private List<Manifest.TableFile> writeTables(
            Database database, List<Source> sources, BackupFolder folder, Run run) {
        var files = new ArrayList<Manifest.TableFile>();
        try (OwnTransaction snapshot = database.transactions().beginRepeatableRead()) {
            snapshot.query(Sql.of("SELECT 1 FROM tiered_database; SAVEPOINT between_tables"), row -> true);
            for (Source source : sources) {
                run.say("Writes " + source.table().name());
                List<ColumnDefinition> columns = source.family().family().columns();
                var codec = new RowCodec(columns);
                Stream<byte[]> records = Lazily.flatMap(
                        new FamilyRows(catalog, source.family().name(), columns).pages(source.table(), () -> snapshot),
                        page -> {
                            // Lets go of the table, so that a column can be added meanwhile, and keeps the snapshot.
                            snapshot.execute(LET_GO);
                            run.advance(page.size(), 1);
                            return page.stream()
                                    .map(row ->
                                            codec.write(new ByteWriter(), row).toBytes());
                        });
                files.add(new Manifest.TableFile(
                        source.family().name(),
                        source.placement().period(),
                        source.table().name(),
                        database.name(),
                        source.placement().shardOf(source.table()),
                        folder.write(source.table().name() + ".gz", records)));
                snapshot.execute(LET_GO);
            }
        }
        return files;
    }

    @Override
    public void tidy(Run run) {
        deleteDrafts(new BackupFolder(root, task.name()), run);
    }

    /** Returns a number for the next. */
    private long deleteDrafts(BackupFolder folder, Run run) {
        long number = catalog.nextNumber();
        run.confirm();
        folder.deleteDraftsBefore(number);
        return number;
    }

    @Override
    public boolean canRunHere() {
        return root != null && stores.has(task.entity());
    }
}
