package io.tieredstore.ops;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.catalog.DdlMode;
import io.tieredstore.catalog.DroppedTables;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.catalog.Placement;
import io.tieredstore.model.TableFamily;
import io.tieredstore.ops.job.Targets;
import io.tieredstore.routing.Periods;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import java.time.Duration;
import java.time.Instant;

/** Changes the shard count of periods that have not begun. */
final class Resharding {

    /** An id may be a day ahead, and clocks differ. Nothing can be written to a period that begins later than this. */
    private static final Duration OUT_OF_REACH = Duration.ofDays(2);

    private Resharding() {}

    static void apply(Catalog catalog, String entity, int shards) {
        TableFamily present = Targets.family(catalog, entity).stored().family();
        Targets.checkShards(shards);
        if (present.period() == ShardPeriod.NONE) {
            throw Targets.refusal("'" + entity + "' has no periods.", "Start a Split job.");
        }
        for (FamilyRecord stored : CatalogView.entityLast(catalog.view().withIndexes(entity))) {
            TableFamily family = stored.family();
            if (family.period() != ShardPeriod.NONE
                    && (family.shards() == present.shards() || family.shards() == shards)) {
                catalog.amend(family.name(), record -> record.withShards(shards));
                // A stream takes messages from far ahead.
                if (catalog.ddl() == DdlMode.AUTO && !family.keyedByTime()) {
                    remakeThoseMadeAhead(catalog, family, shards);
                }
            }
        }
    }

    private static void remakeThoseMadeAhead(Catalog catalog, TableFamily family, int shards) {
        FamilyTables tables = catalog.tables(family.name());
        int inReach =
                Periods.of(family.period(), Instant.now().plus(OUT_OF_REACH).toEpochMilli());
        for (Placement placement : tables.placements()) {
            if (placement.period() > inReach
                    && placement.slots() != shards
                    && placement.tables().stream().allMatch(Resharding::isEmpty)) {
                new DroppedTables(catalog)
                        .dropEmpty(family.name(), placement.period(), "made ahead with another shard count");
                tables.create(placement.period());
            }
        }
    }

    private static boolean isEmpty(Table table) {
        return table.database()
                .work()
                .queryOne(Sql.of("SELECT 1 FROM " + table.quoted() + " LIMIT 1"), row -> true)
                .isEmpty();
    }
}
