package io.tieredstore.ops.move;

import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * The replacement of one table.
 *
 * @param next the period's placement afterwards, from the one before
 * @param shape the new tables' columns, from the catalog's
 * @param dropped a column that is meant to stay behind, or null
 * @param takeover null unless the table is an adopted one
 */
record Replacement(
        FamilyTables tables,
        int period,
        Table source,
        UnaryOperator<Placement> next,
        UnaryOperator<TableFamily> shape,
        @Nullable String dropped,
        @Nullable Takeover takeover) {

    static Replacement keepingColumns(FamilyTables tables, int period, Table source, UnaryOperator<Placement> next) {
        return new Replacement(tables, period, source, next, UnaryOperator.identity(), null, null);
    }

    /** Gives new columns to the tables whose present ones are {@code outdated}, and leaves them where they are. */
    static List<Replacement> rebuilding(
            FamilyTables tables,
            Predicate<Map<String, String>> outdated,
            UnaryOperator<TableFamily> shape,
            @Nullable String dropped) {
        var steps = new ArrayList<Replacement>();
        for (Placement placement : tables.placements()) {
            Map<Table, Map<String, String>> columns = TableFacts.columns(placement.tables());
            placement.tables().stream()
                    .filter(table -> !columns.containsKey(table) || outdated.test(columns.get(table)))
                    .forEach(table -> steps.add(new Replacement(
                            tables, placement.period(), table, UnaryOperator.identity(), shape, dropped, null)));
        }
        return steps;
    }

    /** The tables that take over. */
    List<Table> targets() {
        Placement before = tables.placement(period).orElseThrow(this::outdated);
        if (!before.tables().contains(source)) {
            throw outdated();
        }
        return next.apply(before).tablesOf(before.shardOf(source));
    }

    RuntimeException outdated() {
        return new TransientDataAccessResourceException(source.name() + " has changed during its copy");
    }

    static String describe(Table table) {
        return table.name() + " on '" + table.database().name() + "'";
    }
}
