package io.tieredstore.ops.drop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.Derivation;
import io.tieredstore.catalog.Dropped;
import io.tieredstore.catalog.DroppedTables;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.ops.Plan;
import io.tieredstore.ops.Task;
import io.tieredstore.ops.job.Preconditions;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.ops.job.Work;
import io.tieredstore.sql.Table;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Puts a dropped period back in service, with its indexes. A table whose place is taken comes back beside it. */
public final class RestoreDroppedWork implements Work {

    private final long id;
    private final Catalog catalog;
    private final DroppedTables dropped;

    public RestoreDroppedWork(Task.RestoreDropped task, Catalog catalog) {
        this.id = task.id();
        this.catalog = catalog;
        this.dropped = new DroppedTables(catalog);
    }

    @Override
    public Plan plan() {
        catalog.ddl().require("Restoring tables");
        Dropped tables = dropped.find(id)
                .orElseThrow(() -> Targets.refusal(
                        "No dropped tables have the id " + id + ".", "dropped() lists those that are left."))
                .dropped();
        Derivation index = requireNonNull(catalog.refresh().families().get(tables.family()))
                .derivation();
        if (tables.wholePeriod()
                && index != null
                && catalog.tables(index.content()).current(tables.period()).isEmpty()) {
            throw Targets.refusal(
                    "'" + tables.family() + "' is an index.",
                    "Restore that period of '" + index.content() + "', which brings it along.");
        }
        dropped.checkRestorable(tables);
        Map<Table, Long> rows = TableFacts.rows(dropped.tablesOf(tables));
        if (rows.size() < tables.tables().size()) {
            throw Targets.refusal("Some of those tables no longer exist.", "Restore the period from a backup.");
        }
        dropped.tablesOf(tables).stream().map(Table::database).distinct().forEach(Preconditions::checkRights);
        return new Plan(
                tables.wholePeriod()
                        ? "Restore period " + tables.period() + " of '" + tables.family() + "'"
                        : "Keep the earlier " + tables.tables().get(0).from() + " beside the present one",
                tables.tables().stream()
                        .map(table -> "Bring back " + table.from() + " on '" + table.database() + "'")
                        .toList(),
                TableFacts.total(rows),
                false);
    }

    @Override
    public String run(Run run) {
        Dropped tables = dropped.find(id).map(DroppedTables.Entry::dropped).orElse(null);
        if (tables != null && tables.wholePeriod()) {
            Preconditions.checkUniqueValues(catalog, tables.family(), dropped.tablesOf(tables), Set.of(), run);
        }
        Optional<String> aside = tables == null ? Optional.empty() : dropped.restore(tables);
        // An index that does not come back this way is rebuilt from the content.
        if (tables != null && tables.wholePeriod()) {
            List<String> related = catalog.refresh().withIndexes(tables.family()).stream()
                    .map(FamilyRecord::name)
                    .toList();
            dropped.all().stream()
                    .map(DroppedTables.Entry::dropped)
                    .filter(other -> related.contains(other.family())
                            && other.period() == tables.period()
                            && other.reason().equals(tables.reason())
                            && catalog.tables(other.family())
                                    .current(other.period())
                                    .isEmpty())
                    .forEach(dropped::restore);
        }
        return aside.map(name -> "The table is now " + name + ", and is yours to drop.")
                .orElse("The tables are back in service." + (tables == null ? "" : outdatedTypes(tables)));
    }

    private String outdatedTypes(Dropped restored) {
        FamilyTables tables = catalog.tables(restored.family());
        Collection<Map<String, String>> present = TableFacts.columns(
                        tables.current(restored.period()).map(Placement::tables).orElse(List.of()))
                .values();
        return tables.stored().family().columns().stream()
                .filter(column ->
                        present.stream().anyMatch(types -> !column.sqlType().equals(types.get(column.name()))))
                .map(column -> " Start a ChangeColumn job, to give their " + column.name() + " the type "
                        + column.sqlType() + ".")
                .collect(joining());
    }

    @Override
    public boolean canRunHere() {
        return catalog.ddl() == DdlMode.AUTO;
    }
}
