package io.tieredstore.ops.move;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.schema.Instances;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Takes a period, a shard or a whole entity to another database. Indexes that live with it go along, except with a shard. */
public final class MoveWork extends ReplacingWork {

    private final Task.Move task;

    public MoveWork(Task.Move task, Catalog catalog, Instances instances, boolean databusEnabled) {
        super(catalog, instances, task.entity(), databusEnabled);
        this.task = task;
    }

    @Override
    public Plan plan() {
        FamilyTables tables = Targets.family(catalog, task.entity());
        instances.checkAllKnow(Targets.database(catalog, task.to()));
        List<Placement> periods =
                task.period() == null ? tables.placements() : List.of(Targets.period(tables, task.period()));
        if (periods.stream().flatMap(period -> period.tables().stream()).noneMatch(this::isMeant)) {
            throw Targets.refusal(
                    "'" + task.entity() + "' has no such shard.", "Use the number in one of its tables' names.");
        }
        String what = (task.shard() == null ? "" : "shard " + task.shard() + " of ")
                + (task.period() == null ? "" : "period " + task.period() + " of ") + "'" + task.entity() + "'";
        if (steps().isEmpty()) {
            throw Targets.refusal("All of " + what + " is on '" + task.to() + "' already.", "Choose another database.");
        }
        return planOf("Move " + what + " to '" + task.to() + "'", false);
    }

    private boolean isMeant(Table table) {
        return task.shard() == null || task.shard() == Placement.numberOf(table);
    }

    private List<FamilyRecord> families() {
        List<FamilyRecord> all = catalog.refresh().withIndexes(task.entity());
        FamilyRecord entity = all.get(0);
        return task.shard() != null
                ? List.of(entity)
                : all.stream()
                        .filter(family -> entity.derivation() != null || !family.apart())
                        .toList();
    }

    @Override
    List<Replacement> steps() {
        Database to = Targets.database(catalog, task.to());
        var steps = new ArrayList<Replacement>();
        for (FamilyRecord family : families()) {
            FamilyTables tables = catalog.tables(family.name());
            for (Placement placement : tables.placements(task.period())) {
                placement.tables().stream()
                        .filter(table -> isMeant(table) && !table.database().equals(to))
                        .forEach(table -> steps.add(Replacement.keepingColumns(
                                tables,
                                placement.period(),
                                table,
                                before ->
                                        before.replacing(table, before.slots(), slot -> new Table(to, table.name())))));
            }
        }
        return steps;
    }

    @Override
    public String run(Run run) {
        if (Targets.family(catalog, task.entity()).stored().derivation() != null) {
            catalog.keepApart(task.entity());
        }
        replaceAll(run);
        if (task.period() == null) {
            families().forEach(family -> catalog.amend(family.name(), this::withFuturePeriodsMoved));
            replaceAll(run);
        }
        return "The tables are on '" + task.to() + "'.";
    }

    private FamilyRecord withFuturePeriodsMoved(FamilyRecord stored) {
        Integer shard = task.shard();
        List<String> spread = stored.spread();
        return stored.withSpread(
                shard == null
                        ? List.of(task.to())
                        : IntStream.range(0, stored.family().shards())
                                .mapToObj(slot -> slot == shard ? task.to() : spread.get(slot % spread.size()))
                                .toList());
    }
}
