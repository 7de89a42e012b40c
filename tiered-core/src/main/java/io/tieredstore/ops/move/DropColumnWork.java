package io.tieredstore.ops.move;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.schema.Instances;
import java.util.List;
import java.util.function.UnaryOperator;
import tools.jackson.databind.json.JsonMapper;

/**
 * Removes a column that no release uses. The catalog loses it first, so that a release which comes back with the field
 * adds it again, and the job then stops.
 */
public final class DropColumnWork extends ReplacingWork {

    private final Task.DropColumn task;

    public DropColumnWork(Task.DropColumn task, Catalog catalog, Instances instances, boolean databusEnabled) {
        super(catalog, instances, task.entity(), databusEnabled);
        this.task = task;
    }

    /** The columns that could be dropped now. A stream's payloads and an index's repair need all that there have been. */
    public static List<ColumnDefinition> candidates(Catalog catalog, Instances instances, FamilyRecord stored) {
        if (stored.family().keyedByTime() || catalog.tables(stored.name()).isInPlace() || stored.derivation() != null) {
            return List.of();
        }
        return instances.unusedColumns(stored.family()).stream()
                .filter(column -> catalog.view().withIndexes(stored.name()).stream()
                        .noneMatch(index -> index.derivation() != null
                                && index.family().column(column.name()).isPresent()))
                .toList();
    }

    @Override
    public Plan plan() {
        FamilyTables tables = Targets.family(catalog, task.entity());
        ColumnDefinition column = Targets.valueColumn(tables, task.column());
        if (!candidates(catalog, instances, tables.stored()).contains(column)) {
            throw Targets.refusal(
                    task.entity() + "." + column.name() + " is in use by a running instance, an index or a stream.",
                    "Remove the field, and deploy that release everywhere first.");
        }
        return planOf("Drop " + task.entity() + "." + column.name() + " with its values", true);
    }

    @Override
    List<Replacement> steps() {
        return Replacement.rebuilding(
                catalog.tables(task.entity()),
                columns -> columns.containsKey(task.column()),
                UnaryOperator.identity(),
                task.column());
    }

    @Override
    public String run(Run run) {
        stored().family().column(task.column()).ifPresent(column -> {
            checkUnused(false);
            run.remember(JsonMapper.shared().writeValueAsString(column));
            catalog.amend(task.entity(), stored -> stored.withoutColumn(task.column()));
        });
        replaceAll(run);
        run.remember("");
        return task.entity() + "." + task.column() + " is gone.";
    }

    @Override
    void beforeStep() {
        checkUnused(stored().family().column(task.column()).isPresent());
    }

    private void checkUnused(boolean addedAgain) {
        if (addedAgain || instances.anyDeclares(task.entity(), task.column())) {
            throw Targets.refusal(
                    "A release that has the field has started.", "Remove it everywhere, then start again.");
        }
    }

    private FamilyRecord stored() {
        return requireNonNull(catalog.refresh().families().get(task.entity()));
    }

    /** If it has not finished, all tables get the column back. */
    @Override
    public void tidy(Run run) {
        super.tidy(run);
        String column = run.memo();
        if (!column.isEmpty()) {
            catalog.amend(
                    task.entity(),
                    stored -> stored.withColumn(JsonMapper.shared().readValue(column, ColumnDefinition.class)));
        }
    }
}
