package io.tieredstore.entity;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.index.AdoptedIndex;
import io.tieredstore.index.IndexQuery;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.sql.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The parts that serve an entity from its adopted table. */
final class InPlace<T> {

    private final ShardedEntity<T> entity;
    private final FamilyRows rows;
    private final AdoptedTable table;
    private final AdoptedWriter writer;
    private final Infrastructure infrastructure;

    InPlace(
            ShardedEntity<T> entity,
            FamilyRows rows,
            AdoptedTable table,
            Infrastructure infrastructure,
            Function<List<Object>, Runnable> beginWrite) {
        this.entity = entity;
        this.rows = rows;
        this.table = table;
        this.writer = new AdoptedWriter(entity, rows, table, infrastructure, beginWrite);
        this.infrastructure = infrastructure;
    }

    /** Records the adoption, or refuses a table that does not fit. */
    static FamilyTables register(ShardedEntity<?> entity, String table, EntitySettings settings, Catalog catalog) {
        return catalog.registry()
                .adopt(
                        entity.family(),
                        table,
                        settings.databases(),
                        settings.cache(),
                        found -> new AdoptionRules(entity, found).check(settings.cache()));
    }

    AdoptedTable table() {
        return table;
    }

    AdoptedQueries<T> queries(
            IndexModel model, UnaryOperator<List<T>> withCounters, Function<Object, Optional<T>> findById) {
        return new AdoptedQueries<>(
                entity,
                model,
                table,
                index(model),
                found -> withCounters.apply(
                        found.stream().map(entity.model()::fromRow).collect(Collectors.toCollection(ArrayList::new))),
                findById);
    }

    private AdoptedIndex index(IndexModel model) {
        return new AdoptedIndex(
                model,
                rows,
                table.table(),
                infrastructure.transactions(),
                infrastructure.catalog().gate(entity.name()));
    }

    /** Returns the writes, with the rows as they are stored. */
    List<RowWrite> save(List<? extends T> objects, boolean insertOnly, WritePlanner<T> planner) {
        List<RowWrite> writes = objects.stream()
                .map(object -> planner.save(object, insertOnly, () -> AdoptedWriter.GENERATED))
                .toList();
        write(writes);
        return writes;
    }

    void write(List<RowWrite> writes) {
        writer.write(writes, Sql.of("TRUE"));
    }

    void deleteMatching(List<RowWrite> writes, IndexModel model, IndexQuery query) {
        writer.write(writes, index(model).condition(query));
    }
}
