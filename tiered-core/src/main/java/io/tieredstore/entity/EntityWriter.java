package io.tieredstore.entity;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.index.IndexQuery;
import io.tieredstore.index.IndexRow;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.ShardedEntity;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.function.SingletonSupplier;

/** Saves and deletes one entity's objects, in its adopted table or in the library's own, wherever the rows are just then. */
final class EntityWriter<T> {

    private final ShardedEntity<T> entity;
    private final FamilyRows rows;
    private final WritePlanner<T> planner;
    private final Supplier<OwnTables> own;
    private final @Nullable InPlace<T> inPlace;
    private final @Nullable RowCounters<T> counted;
    private final Supplier<Long> highestOldId;

    EntityWriter(
            ShardedEntity<T> entity,
            FamilyRows rows,
            Supplier<OwnTables> own,
            @Nullable InPlace<T> inPlace,
            @Nullable RowCounters<T> counted,
            Infrastructure infrastructure) {
        this.entity = entity;
        this.rows = rows;
        this.planner = new WritePlanner<>(entity, infrastructure.ids());
        this.own = own;
        this.inPlace = inPlace;
        this.counted = counted;
        this.highestOldId =
                SingletonSupplier.of(() -> infrastructure.catalog().registry().highestOldId(entity.name()));
    }

    /** Nothing is written if any has a value that cannot be stored. */
    List<T> save(List<? extends T> objects, boolean insertOnly) {
        InPlace<T> adopted = inPlace;
        List<RowWrite> writes = adopted == null
                ? saveInOwnTables(objects, insertOnly)
                : adopted.table()
                        .either(
                                () -> adopted.save(objects, insertOnly, planner),
                                () -> saveInOwnTables(objects, insertOnly));
        var result = new ArrayList<T>(writes.size());
        IntStream.range(0, writes.size())
                .forEach(i -> result.add(entity.model().asStored(objects.get(i), writes.get(i).row)));
        return counted == null ? result : counted.afterSave(result, writes);
    }

    private List<RowWrite> saveInOwnTables(List<? extends T> objects, boolean insertOnly) {
        List<RowWrite> writes =
                objects.stream().map(object -> planner.save(object, insertOnly)).toList();
        write(writes, i -> entity.model().asStored(objects.get(i), writes.get(i).row), objects::get);
        return writes;
    }

    void delete(List<? extends T> objects) {
        deleteRows(
                objects.stream()
                        .flatMap(object -> planner.delete(object).stream())
                        .toList(),
                InPlace::write);
    }

    void deleteKeys(Collection<?> keys) {
        deleteRows(
                keys.stream()
                        .filter(Keys::isStorable)
                        .map(key -> RowWrite.delete(key, null))
                        .toList(),
                InPlace::write);
    }

    int deleteMatching(List<Object> keys, IndexModel index, IndexQuery query) {
        List<RowWrite> writes =
                keys.stream().map(key -> RowWrite.delete(key, null)).toList();
        writes.forEach(write -> write.onlyIf = row -> Optional.ofNullable(IndexRow.of(index.project(row)))
                .filter(query::matches)
                .isPresent());
        deleteRows(writes, (adopted, all) -> adopted.deleteMatching(all, index, query));
        return (int) writes.stream().filter(write -> write.done).count();
    }

    private void deleteRows(List<RowWrite> writes, BiConsumer<InPlace<T>, List<RowWrite>> ifInPlace) {
        InPlace<T> adopted = inPlace;
        Runnable delete = () -> rows.tables().following(() -> {
            if (adopted != null && adopted.table().isInUse()) {
                ifInPlace.accept(adopted, writes);
            } else {
                write(writes, i -> writes.get(i).key, i -> writes.get(i).key);
            }
            return true;
        });
        if (counted == null) {
            delete.run();
        } else {
            counted.deleteWith(writes, delete);
        }
    }

    private void write(List<RowWrite> writes, IntFunction<?> ifDone, IntFunction<?> ifFailed) {
        try {
            own.get().writer().write(writes);
        } catch (DataAccessException e) {
            if (writes.stream().noneMatch(write -> write.done)) {
                throw e;
            }
            var done = new ArrayList<Object>();
            var failed = new ArrayList<Object>();
            for (int i = 0; i < writes.size(); i++) {
                if (writes.get(i).done) {
                    done.add(ifDone.apply(i));
                } else {
                    failed.add(ifFailed.apply(i));
                }
            }
            throw new PartialWriteException(done, failed, e);
        }
    }

    Object newKeyAt(Instant time) {
        if (rows.tables().isInPlace()) {
            throw new InvalidDataAccessApiUsageException("'" + entity.name()
                    + "' is in an adopted table, whose ids hold no time. Leave the id null, or assign it.");
        }
        Object key = planner.newKeyAt(time);
        if (rows.tables().stored().adoption() != null && key instanceof Long id && id <= highestOldId.get()) {
            throw new InvalidDataAccessApiUsageException("An id for " + time + " could be one that '" + entity.name()
                    + "' had in its adopted table. Give a later time.");
        }
        return key;
    }
}
