package io.tieredstore.ops.move;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.schema.Instances;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Splits each table of an entity without periods, and of its indexes that have as many shards. The new tables get numbers
 * above the old ones, so that an instance which has missed the split finds no table by an old name.
 */
public final class SplitWork extends ReplacingWork {

    private static final int MAX_NUMBER = 9999;

    private final Task.Split task;

    public SplitWork(Task.Split task, Catalog catalog, Instances instances, boolean databusEnabled) {
        super(catalog, instances, task.entity(), databusEnabled);
        this.task = task;
    }

    @Override
    public Plan plan() {
        FamilyTables tables = Targets.family(catalog, task.entity());
        Targets.checkShards(task.shards());
        if (tables.stored().family().period() != ShardPeriod.NONE) {
            throw Targets.refusal(
                    "'" + task.entity() + "' has periods.", "Give the future ones more shards with reshard().");
        }
        int slots = Targets.period(tables, Periods.ALL_TIME).slots();
        if (task.shards() % slots != 0
                || task.shards() == tables.stored().family().shards()) {
            throw Targets.refusal(
                    "'" + task.entity() + "' has " + slots + " shards, which do not split into " + task.shards() + ".",
                    "Use a multiple, such as " + 2 * slots + ".");
        }
        return planOf("Split '" + task.entity() + "' into " + task.shards() + " shards", false);
    }

    private List<FamilyRecord> families() {
        List<FamilyRecord> all = catalog.refresh().withIndexes(task.entity());
        return all.stream()
                .filter(family ->
                        family.family().shards() == all.get(0).family().shards())
                .toList();
    }

    @Override
    List<Replacement> steps() {
        var steps = new ArrayList<Replacement>();
        for (FamilyRecord family : families()) {
            FamilyTables tables = catalog.tables(family.name());
            Placement placement = Targets.period(tables, Periods.ALL_TIME);
            int first = firstNumber(placement);
            List<Database> spread = task.databases() == null || !family.name().equals(task.entity())
                    ? List.of()
                    : task.databases().stream()
                            .map(name -> Targets.database(catalog, name))
                            .toList();
            for (Table table : placement.tables()) {
                IntFunction<Table> tableOfSlot = slot -> new Table(
                        spread.isEmpty() ? table.database() : spread.get(slot % spread.size()),
                        new TableName(family.name(), first + slot, Periods.ALL_TIME).toString());
                if (placement.shardOf(table).modulus() < task.shards()) {
                    steps.add(Replacement.keepingColumns(
                            tables,
                            Periods.ALL_TIME,
                            table,
                            before -> before.replacing(table, task.shards(), tableOfSlot)));
                }
            }
        }
        return steps;
    }

    private int firstNumber(Placement placement) {
        int first = placement.tables().stream()
                .filter(table -> placement.shardOf(table).modulus() == task.shards())
                .map(table ->
                        Placement.numberOf(table) - placement.shardOf(table).remainder())
                .findFirst()
                .orElseGet(() -> 1
                        + placement.tables().stream()
                                .mapToInt(Placement::numberOf)
                                .max()
                                .orElseThrow());
        if (first + task.shards() - 1 > MAX_NUMBER || task.shards() % placement.slots() != 0) {
            throw Targets.refusal(
                    "'" + placement.family() + "' cannot get " + task.shards() + " shards after its earlier splits.",
                    "Finish the split into " + placement.slots() + " first, or choose a smaller multiple.");
        }
        return first;
    }

    @Override
    public String run(Run run) {
        replaceAll(run);
        CatalogView.entityLast(families())
                .forEach(family -> catalog.amend(family.name(), stored -> stored.withShards(task.shards())));
        return "'" + task.entity() + "' has " + task.shards() + " shards.";
    }
}
