package io.tieredstore.ops.drop;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.DroppedTables;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Preconditions;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.job.Work;
import io.tieredstore.routing.Periods;
import io.tieredstore.sql.Table;
import java.util.List;
import java.util.Map;

/** Takes a period of an entity and of its indexes out of service. */
public final class DropPeriodWork implements Work {

    private final Task.DropPeriod task;
    private final Catalog catalog;

    public DropPeriodWork(Task.DropPeriod task, Catalog catalog) {
        this.task = task;
        this.catalog = catalog;
    }

    @Override
    public Plan plan() {
        catalog.ddl().require("Dropping tables");
        FamilyTables tables = Targets.family(catalog, task.entity());
        Targets.period(tables, task.period());
        if (tables.stored().derivation() != null) {
            throw Targets.refusal("'" + task.entity() + "' is an index.", "Drop the period of its entity.");
        }
        if (task.period() >= Periods.of(tables.stored().family().period(), System.currentTimeMillis())) {
            throw Targets.refusal(
                    "Period " + task.period() + " of '" + task.entity() + "' has not ended.",
                    "Only past periods can be dropped.");
        }
        List<Table> all = families().stream()
                .flatMap(family -> catalog.tables(family).current(task.period()).stream())
                .flatMap(placement -> placement.tables().stream())
                .toList();
        Preconditions.checkReplaceable(all);
        Map<Table, Long> rows = TableFacts.rows(all);
        return new Plan(
                "Drop period " + task.period() + " of '" + task.entity() + "', restorable for "
                        + DroppedTables.COOLING_OFF.toHours() + " hours",
                all.stream()
                        .map(table -> "Rename " + table.name() + " on '"
                                + table.database().name() + "', with about " + rows.getOrDefault(table, 0L)
                                + " rows, out of service")
                        .toList(),
                TableFacts.total(rows),
                true);
    }

    private List<String> families() {
        return catalog.refresh().withIndexes(task.entity()).stream()
                .map(FamilyRecord::name)
                .toList();
    }

    @Override
    public String run(Run run) {
        var dropped = new DroppedTables(catalog);
        families().forEach(family -> {
            run.confirm();
            dropped.drop(family, task.period(), "dropped by job " + run.id());
        });
        return "dropped() lists the tables until they are purged.";
    }

    /** Finishes a drop that a runner began before it died, so that it cannot come as a surprise later. */
    @Override
    public void tidy(Run run) {
        families().forEach(family -> catalog.schemaLocks().settle(family));
    }

    @Override
    public boolean canRunHere() {
        return catalog.ddl() == DdlMode.AUTO;
    }
}
