package io.tieredstore.entity;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.index.Index;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.ShardedEntity;
import java.util.List;
import java.util.function.Function;

/** What works on the library's own tables. An adopted entity gets it when its rows have moved into shards. */
record OwnTables(List<Index> indexes, RowWriter writer) {

    /** Registers the indexes. */
    static OwnTables open(
            ShardedEntity<?> entity,
            FamilyRows rows,
            EntitySettings settings,
            Infrastructure infrastructure,
            Function<List<Object>, Runnable> beginWrite) {
        int shards = (entity.adoptedTable() == null
                        ? entity.family()
                        : rows.tables().stored().family())
                .shards();
        List<Index> indexes = IndexModel.of(entity, shards).stream()
                .map(model -> new Index(
                        model,
                        rows.tables(),
                        settings.indexDatabases(),
                        settings.cache(),
                        infrastructure.catalog(),
                        infrastructure.caches(),
                        infrastructure.transactions(),
                        infrastructure.meters()))
                .toList();
        return new OwnTables(indexes, new RowWriter(entity, rows, indexes, infrastructure, beginWrite));
    }
}
