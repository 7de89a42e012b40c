package io.tieredstore.ops.move;

import static java.util.Objects.requireNonNull;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.entity.EntitySettings;
import io.tieredstore.entity.EntityStore;
import io.tieredstore.index.Index;
import io.tieredstore.index.IndexStatus;
import io.tieredstore.model.IndexModel;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Stores;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.schema.Instances;
import io.tieredstore.routing.Periods;
import io.tieredstore.routing.TableName;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** Moves an adopted table's rows into shards. Its indexes and unique values are built first, and serve from the switch on. */
public final class ShardWork extends ReplacingWork {

    private final Task.Shard task;
    private final Stores stores;

    public ShardWork(Task.Shard task, Catalog catalog, Instances instances, Stores stores, boolean databusEnabled) {
        super(catalog, instances, task.entity(), databusEnabled);
        this.task = task;
        this.stores = stores;
    }

    @Override
    public Plan plan() {
        if (!tables().isInPlace()) {
            throw Targets.refusal(
                    "'" + task.entity() + "' is in no adopted table.",
                    "A Split job or reshard() gives it more shards.");
        }
        Targets.checkShards(task.shards());
        Replacement step = steps().get(0);
        Plan copy = planOf(
                "Move '" + task.entity() + "' from " + step.source().name() + " into " + task.shards() + " shards",
                true);
        var steps = new ArrayList<String>();
        indexes().forEach(index -> steps.add("Build the index '" + index.name() + "'"));
        steps.addAll(copy.steps());
        steps.add("Rename " + step.source().name() + " to " + Takeover.retiredName(task.entity())
                + ", after which other code that uses it fails");
        steps.addAll(requireNonNull(step.takeover()).differences());
        if (step.targets().stream().map(Table::database).distinct().count() > 1) {
            steps.add("A transaction that writes rows in two of these databases is refused");
        }
        return new Plan(copy.summary(), steps, copy.rows(), true);
    }

    private FamilyTables tables() {
        return Targets.anyFamily(catalog, task.entity());
    }

    private EntityStore<?> store() {
        return stores.entity(task.entity())
                .orElseThrow(() -> Targets.refusal(
                        "'" + task.entity() + "' is no entity of this instance.", "Ask one that has its repository."));
    }

    private List<IndexModel> indexes() {
        return IndexModel.of(store().entity(), task.shards());
    }

    @Override
    List<Replacement> steps() {
        FamilyTables tables = tables();
        if (!tables.isInPlace()) {
            return List.of();
        }
        Table source = tables.all().get(0);
        List<Database> spread = task.databases() == null || task.databases().isEmpty()
                ? List.of(source.database())
                : task.databases().stream()
                        .map(name -> Targets.database(catalog, name))
                        .toList();
        IntFunction<Table> tableOfSlot = slot -> new Table(
                spread.get(slot % spread.size()), new TableName(task.entity(), slot, Periods.ALL_TIME).toString());
        return List.of(new Replacement(
                tables,
                Periods.ALL_TIME,
                source,
                before -> before.replacing(source, task.shards(), tableOfSlot),
                UnaryOperator.identity(),
                null,
                new Takeover(catalog, tables, source, indexes())));
    }

    @Override
    public String run(Run run) {
        EntitySettings settings = store().settings();
        List<FamilyTables> indexes = indexes().stream()
                .map(index -> Index.register(index, tables(), settings.indexDatabases(), settings.cache(), catalog))
                .toList();
        for (FamilyTables index : indexes) {
            run.say("Builds the index '" + index.name() + "'");
            var status = new IndexStatus(catalog, index.stored().family());
            while (!status.isBuilt()) {
                run.pause(Duration.ofMillis(200));
            }
        }
        replaceAll(run);
        recordShards();
        return "'" + task.entity() + "' has " + task.shards()
                + " shards, whose checksums matched the table's. That is now " + Takeover.retiredName(task.entity())
                + ", and is yours to drop.";
    }

    private void recordShards() {
        int slots = Targets.period(tables(), Periods.ALL_TIME).slots();
        catalog.amend(task.entity(), stored -> slots == stored.family().shards() ? stored : stored.withShards(slots));
    }

    /** A job that is cancelled or fails may have switched all the same. */
    @Override
    public void tidy(Run run) {
        super.tidy(run);
        recordShards();
    }

    @Override
    public boolean isPastCancelling(Run run) {
        return !tables().isInPlace();
    }

    @Override
    public boolean canRunHere() {
        return super.canRunHere() && stores.has(task.entity());
    }
}
