package io.tieredstore.ops.backup;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Dropped;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.catalog.Rename;
import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.catalog.Switch;
import io.tieredstore.catalog.TableDdl;
import io.tieredstore.catalog.TableFacts;
import io.tieredstore.ops.job.Run;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.sql.Table;
import java.util.ArrayList;
import java.util.List;

/** A table that is ready to take another's place. A restore's memo has them all, once all are verified. */
record LoadedTable(String family, int period, Rename rename) {

    Table load(Catalog catalog) {
        return new Table(Targets.database(catalog, rename.database()), rename.from());
    }

    Table replaced(Catalog catalog) {
        return new Table(Targets.database(catalog, rename.database()), rename.to());
    }

    /** The table that it replaces starts its cooling-off. Repeating this changes nothing. */
    void putInService(Catalog catalog, Run run) {
        FamilyTables tables = catalog.tables(family);
        Table load = load(catalog);
        Table table = replaced(catalog);
        catalog.schemaLocks().hold(tables.name(), () -> {
            run.confirm();
            // Otherwise an earlier run has switched to it.
            if (TableFacts.exists(load)) {
                catalog.refresh();
                Placement placement = Targets.period(tables, period);
                TableDdl.addColumns(
                        catalog.databases(),
                        List.of(load),
                        tables.stored().family().columns());
                var renames = new ArrayList<Rename>();
                Dropped replaced = null;
                if (TableFacts.exists(table)) {
                    long id = catalog.nextNumber();
                    renames.add(Rename.of(table, ScratchNames.DROPPED + id));
                    replaced = Dropped.replaced(id, placement, "replaced by job " + run.id(), renames.get(0));
                }
                renames.add(rename);
                catalog.switches().carryOut(Switch.to(placement, null, renames, replaced));
            }
        });
    }
}
