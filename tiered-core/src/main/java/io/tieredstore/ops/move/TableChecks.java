package io.tieredstore.ops.move;

import io.tieredstore.catalog.TableFacts;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.job.Preconditions;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds what a copy would lose, and what it can take along. */
final class TableChecks {

    private TableChecks() {}

    static void check(List<Replacement> steps) {
        List<Table> sources = steps.stream().map(Replacement::source).toList();
        Map<Table, Map<String, String>> columns = TableFacts.columns(sources);
        var targets = new ArrayList<Table>();
        for (Replacement step : steps) {
            Map<String, String> present = columns.get(step.source());
            if (present == null) {
                throw Targets.refusal(
                        Replacement.describe(step.source()) + " is missing.", "Restore it from a backup first.");
            }
            TableFamily family = step.tables().stored().family();
            for (String column : present.keySet()) {
                if (family.column(column).isEmpty() && !column.equalsIgnoreCase(step.dropped())) {
                    throw Targets.refusal(
                            Replacement.describe(step.source()) + " has the column " + column
                                    + ", which a copy would lose.",
                            "Declare a field for it, or drop it.");
                }
            }
            step.targets().stream()
                    .filter(target -> !target.equals(step.source()))
                    .forEach(targets::add);
            Optional.ofNullable(step.takeover()).ifPresent(Takeover::check);
        }
        TableFacts.existing(targets).forEach(target -> {
            throw Targets.refusal(Replacement.describe(target) + " exists already.", "Rename or drop that table.");
        });
        Preconditions.checkReplaceable(sources, steps.stream().anyMatch(step -> step.takeover() != null));
        targets.stream().map(Table::database).distinct().forEach(Preconditions::checkRights);
        sources.stream().map(Table::database).distinct().forEach(Preconditions::checkMayLock);
    }

    /** The definitions of the indexes that somebody has added, without those on a column that goes. */
    static List<String> secondaryKeys(Replacement step) {
        if (step.takeover() != null) {
            // They were for queries that no shard answers, and on columns of other types.
            return List.of();
        }
        return TableFacts.secondaryKeys(step.source()).stream()
                .filter(key -> step.dropped() == null
                        || !key.substring(key.indexOf('(')).contains(Sql.quote(step.dropped())))
                .toList();
    }
}
