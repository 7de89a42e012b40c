package io.tieredstore.entity;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.id.IdLayout;
import io.tieredstore.index.Index;
import io.tieredstore.model.IndexModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;

/** All that can be done with one entity. Keys are its {@code Long}s, {@code String}s or {@code UUID}s. */
public final class EntityStore<T> {

    private static final int KEYS_PER_DELETE = 2000;

    private final ShardedEntity<T> entity;
    private final FamilyRows rows;
    private final EntityReader<T> reader;
    private final WritePlanner<T> planner;
    private final RowWriter writer;
    private final List<IndexedQueries<T>> queries;
    private final MapperCalls mapperCalls;
    private final IdLayout idLayout;

    public EntityStore(ShardedEntity<T> entity, EntitySettings settings, Infrastructure infrastructure) {
        int flag = entity.sharded().flag();
        int maxFlag = infrastructure.ids().layout().maxFlag();
        if (flag < 0 || flag > maxFlag) {
            throw new TieredConfigurationException(
                    entity.model().type().getSimpleName() + " has @Sharded(flag = " + flag + ").",
                    "Use 0 to " + maxFlag + ".");
        }
        infrastructure.caches().check(entity.name(), settings.cache());
        List<IndexModel> indexModels = IndexModel.of(entity);
        FamilyTables tables =
                infrastructure.catalog().register(entity.family(), settings.databases(), settings.cache());
        this.entity = entity;
        this.rows = new FamilyRows(
                infrastructure.catalog(), entity.name(), entity.family().columns());
        this.reader = new EntityReader<>(entity, rows, settings.cache(), infrastructure);
        this.planner = new WritePlanner<>(entity, infrastructure.ids());
        List<Index> indexes = indexModels.stream()
                .map(model -> new Index(
                        model,
                        tables,
                        settings.indexDatabases(),
                        settings.cache(),
                        infrastructure.catalog(),
                        infrastructure.caches(),
                        infrastructure.transactions(),
                        infrastructure.meters()))
                .toList();
        this.writer = new RowWriter(entity, rows, indexes, infrastructure, reader::beginWrite);
        this.queries = indexes.stream()
                .map(index -> new IndexedQueries<>(entity, index, this::findAll))
                .toList();
        this.mapperCalls = new MapperCalls(tables, infrastructure, reader::beginWrite);
        this.idLayout = infrastructure.ids().layout();
    }

    public List<IndexedQueries<T>> indexes() {
        return queries;
    }

    public MapperCalls mapperCalls() {
        return mapperCalls;
    }

    public IdLayout idLayout() {
        return idLayout;
    }

    public ShardedEntity<T> entity() {
        return entity;
    }

    public Optional<T> find(Object key) {
        return reader.find(key);
    }

    /** The entities that exist, once each, in the order of their keys. */
    public List<T> findAll(Collection<?> keys) {
        var found = new ArrayList<T>(keys.size());
        reader.findAll(List.copyOf(new LinkedHashSet<Object>(keys))).forEach(object -> object.ifPresent(found::add));
        return found;
    }

    public Stream<T> scan() {
        return reader.scanRows().map(entity.model()::fromRow);
    }

    public long count() {
        return reader.count();
    }

    /** Returns the entities as they are stored. Nothing is written if any has a value that cannot be. */
    public List<T> save(List<? extends T> objects, boolean insertOnly) {
        List<RowWrite> writes =
                objects.stream().map(object -> planner.save(object, insertOnly)).toList();
        IntFunction<T> stored = i -> entity.model().asStored(objects.get(i), writes.get(i).row);
        write(writes, stored, objects::get);
        var result = new ArrayList<T>(writes.size());
        IntStream.range(0, writes.size()).forEach(i -> result.add(stored.apply(i)));
        return result;
    }

    public void delete(List<? extends T> objects) {
        deleteRows(objects.stream()
                .flatMap(object -> planner.delete(object).stream())
                .toList());
    }

    public void deleteKeys(Collection<?> keys) {
        deleteRows(keys.stream()
                .filter(Keys::isStorable)
                .map(key -> RowWrite.delete(key, null))
                .toList());
    }

    /** Deletes page by page, so that the caches and the binlog see each row. */
    public void deleteAll() {
        Chunks.forEach(reader.scanRows().map(rows::keyOf), KEYS_PER_DELETE, this::deleteKeys);
    }

    private void deleteRows(List<RowWrite> writes) {
        write(writes, i -> writes.get(i).key, i -> writes.get(i).key);
    }

    private void write(List<RowWrite> writes, IntFunction<?> ifDone, IntFunction<?> ifFailed) {
        try {
            writer.write(writes);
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

    public Object newKeyAt(Instant time) {
        return planner.newKeyAt(time);
    }
}
