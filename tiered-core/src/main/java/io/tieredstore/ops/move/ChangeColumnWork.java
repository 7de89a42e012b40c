package io.tieredstore.ops.move;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.Storage;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.schema.Instances;
import io.tieredstore.sql.Sql;
import java.time.Duration;
import java.util.List;
import org.springframework.dao.TransientDataAccessResourceException;

/** Gives a column another type, in the entity's tables and in those of its indexes. */
public final class ChangeColumnWork extends ReplacingWork {

    private final Task.ChangeColumn task;

    public ChangeColumnWork(Task.ChangeColumn task, Catalog catalog, Instances instances, boolean databusEnabled) {
        super(catalog, instances, task.entity(), databusEnabled);
        this.task = task;
    }

    @Override
    public Plan plan() {
        ColumnDefinition column = Targets.valueColumn(Targets.family(catalog, task.entity()), task.column());
        if (task.type() == null || !ColumnTypes.canChange(column, task.type())) {
            throw Targets.refusal(
                    "A column of " + column.sqlType() + " cannot become " + Targets.shown(task.type()) + ".",
                    "Write the type in upper case. Integers can change their size and text its length, and decimals can get a larger scale.");
        }
        if (column.sqlType().equals(task.type()) && steps().isEmpty()) {
            throw Targets.refusal(
                    column.name() + " is " + task.type() + " in every table already.", "Choose another type.");
        }
        return planOf(
                "Change " + task.entity() + "." + column.name() + " from " + column.sqlType() + " to " + task.type(),
                true);
    }

    // Text in a key has one length, whatever the field's is.
    private List<FamilyRecord> families() {
        return catalog.refresh().withIndexes(task.entity()).stream()
                .filter(stored -> stored.family()
                        .column(task.column())
                        .filter(column -> column.storage() != Storage.TEXT
                                || !stored.family().primaryKey().contains(column.name()))
                        .filter(column -> stored.derivation() != null
                                || stored.name().equals(task.entity())
                                || stored.family().primaryKey().get(0).equals(column.name()))
                        .isPresent())
                .toList();
    }

    private ColumnDefinition changed(TableFamily family) {
        ColumnDefinition column = family.column(task.column()).orElseThrow();
        return new ColumnDefinition(column.name(), task.type(), column.storage(), column.defaultValue());
    }

    @Override
    List<Replacement> steps() {
        return families().stream()
                .flatMap(family -> stepsOf(family.name()).stream())
                .toList();
    }

    private List<Replacement> stepsOf(String family) {
        return Replacement.rebuilding(
                catalog.tables(family),
                columns -> !task.type().equals(columns.get(task.column())),
                shape -> shape.withColumn(changed(shape)),
                null);
    }

    @Override
    public String run(Run run) {
        for (Replacement step : steps()) {
            run.say("Checks the values in " + step.source().name());
            run.pause(Duration.ZERO);
            checkFit(step);
        }
        replaceAll(run);
        CatalogView.entityLast(families())
                .forEach(family -> catalog.amend(family.name(), stored -> {
                    if (!stepsOf(family.name()).isEmpty()) {
                        throw new TransientDataAccessResourceException("A new period has come meanwhile");
                    }
                    return stored.withColumn(changed(stored.family()));
                }));
        return task.entity() + "." + task.column() + " is " + task.type() + ".";
    }

    private void checkFit(Replacement step) {
        String misfit = ColumnTypes.misfit(changed(step.tables().stored().family()), task.type())
                .orElseThrow();
        Sql any = Sql.of("SELECT 1 FROM " + step.source().quoted() + " WHERE " + misfit + " LIMIT 1");
        if (step.source().database().schemaChanges().queryOne(any, row -> true).isPresent()) {
            throw Targets.refusal(
                    step.source().name() + " has values that do not fit " + task.type() + ".",
                    "Correct the rows where " + misfit + ", then start again.");
        }
    }
}
