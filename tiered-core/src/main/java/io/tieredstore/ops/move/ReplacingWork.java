package io.tieredstore.ops.move;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.binlog.Sources;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.catalog.TableDdl;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.job.Work;
import io.tieredstore.ops.schema.Instances;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Work that replaces tables by copies, one after another. */
abstract class ReplacingWork implements Work {

    /** By then every Databus leader knows that the family is on a new database too. */
    private static final Duration SPREADING_TIME = Catalog.MAX_VIEW_AGE.plusMillis(200);

    final Catalog catalog;
    final Instances instances;
    private final String entity;
    private final boolean databusEnabled;

    ReplacingWork(Catalog catalog, Instances instances, String entity, boolean databusEnabled) {
        this.catalog = catalog;
        this.instances = instances;
        this.entity = entity;
        this.databusEnabled = databusEnabled;
    }

    /** The replacements that are still to be made. */
    abstract List<Replacement> steps();

    final Plan planOf(String summary, boolean needsApproval) {
        catalog.ddl().require("Copying tables");
        if (!databusEnabled) {
            throw Targets.refusal(
                    "A copy follows the binlog, and the Databus is off.", "Remove tiered.databus.enabled=false.");
        }
        List<Replacement> steps = steps();
        TableChecks.check(steps);
        steps.stream()
                .flatMap(step -> step.targets().stream())
                .map(Table::database)
                .distinct()
                .forEach(instances::checkAllKnow);
        Map<Table, Long> rows = rowsOf(steps);
        return new Plan(
                summary,
                steps.stream()
                        .map(step -> "Copy about " + rows.get(step.source()) + " rows from "
                                + Replacement.describe(step.source())
                                + " to "
                                + step.targets().stream()
                                        .map(Replacement::describe)
                                        .collect(joining(", "))
                                + ", verify them and switch")
                        .toList(),
                TableFacts.total(rows),
                needsApproval);
    }

    private static Map<Table, Long> rowsOf(List<Replacement> steps) {
        return TableFacts.rows(steps.stream().map(Replacement::source).toList());
    }

    /** Returns when no step is left, also of those that have come up meanwhile. */
    final void replaceAll(Run run) {
        catalog.refresh()
                .withIndexes(entity)
                .forEach(family -> catalog.schemaLocks().settle(family.name()));
        for (List<Replacement> steps = steps(); !steps.isEmpty(); steps = steps()) {
            steps.stream().collect(groupingBy(Replacement::tables)).forEach(this::announceTargets);
            run.rowsLeft(TableFacts.total(rowsOf(steps)));
            long notBefore = System.nanoTime() + SPREADING_TIME.toNanos();
            steps.stream()
                    .collect(groupingBy(
                            step -> List.of(step.tables(), step.source().database()),
                            LinkedHashMap::new,
                            Collectors.toList()))
                    .values()
                    .forEach(alike -> replace(alike, run, notBefore));
        }
    }

    private void announceTargets(FamilyTables tables, List<Replacement> steps) {
        var databases = new LinkedHashSet<>(tables.databases());
        steps.forEach(step ->
                step.targets().forEach(target -> databases.add(target.database().name())));
        databases.forEach(name -> Sources.join(catalog, tables.name(), Targets.database(catalog, name)));
        catalog.amend(tables.name(), stored -> stored.withDatabases(databases));
    }

    private void replace(List<Replacement> steps, Run run, long notBefore) {
        Database database = steps.get(0).source().database();
        try (var changes =
                new ChangeFeed(catalog, database, steps.get(0).tables().name())) {
            for (Replacement step : steps) {
                beforeStep();
                new TableMove(catalog, step, changes, run).carryOut(notBefore);
            }
        }
    }

    void beforeStep() {}

    @Override
    public void tidy(Run run) {
        long number = catalog.nextNumber();
        run.confirm();
        List<FamilyRecord> families = catalog.refresh().withIndexes(entity);
        // First, because taking the schema lock finishes a switch that still needs its copies.
        families.forEach(family -> catalog.amend(family.name(), stored -> withoutEmptyDatabases(stored, families)));
        // Those on a server that is down are left to the next job.
        catalog.databases().all().stream()
                .filter(Database::isUp)
                .flatMap(database -> TableFacts.scratchBefore(database, ScratchNames.COPY, number).stream())
                .forEach(TableDdl::drop);
    }

    private FamilyRecord withoutEmptyDatabases(FamilyRecord stored, List<FamilyRecord> related) {
        List<String> used = catalog.tables(stored.name()).all().stream()
                .map(table -> table.database().name())
                .distinct()
                .toList();
        boolean moved = stored.family().period() == ShardPeriod.NONE
                && !Set.copyOf(used).equals(Set.copyOf(stored.spread()));
        FamilyRecord next = (moved && !used.isEmpty() ? stored.withSpread(used) : stored).withDatabases(used);
        if (!next.databases().containsAll(stored.databases())) {
            // No proof will wait for that database any more, and its Databus may be behind.
            catalog.moveEpochs(related.stream().map(FamilyRecord::name).toList());
        }
        return next;
    }

    @Override
    public boolean canRunHere() {
        return catalog.ddl() == DdlMode.AUTO && databusEnabled;
    }
}
