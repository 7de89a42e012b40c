package io.tieredstore.entity;

import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.id.IdLayout;
import io.tieredstore.index.Index;
import io.tieredstore.index.IndexQuery;
import io.tieredstore.index.IndexRow;
import io.tieredstore.model.Attribute;
import io.tieredstore.model.EntityModel;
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
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** An entity with rows in MySQL, and perhaps counters beside them. */
public final class EntityStore<T> implements Store<T> {

    private static final int KEYS_PER_DELETE = 2000;

    private final ShardedEntity<T> entity;
    private final FamilyRows rows;
    private final EntityReader<T> reader;
    private final WritePlanner<T> planner;
    private final RowWriter writer;
    private final List<IndexedQueries<T>> queries;
    private final MapperCalls mapperCalls;
    private final IdLayout idLayout;
    private final @Nullable RowCounters<T> counted;

    public EntityStore(
            ShardedEntity<T> entity,
            EntitySettings settings,
            Infrastructure infrastructure,
            @Nullable EntityCounters<T> counters) {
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
        this.counted = counters == null ? null : new RowCounters<>(counters);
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

    @Override
    public MapperCalls mapperCalls() {
        return mapperCalls;
    }

    public IdLayout idLayout() {
        return idLayout;
    }

    public ShardedEntity<T> entity() {
        return entity;
    }

    @Override
    public String name() {
        return entity.name();
    }

    @Override
    public EntityModel<T> model() {
        return entity.model();
    }

    @Override
    public Attribute id() {
        return entity.id();
    }

    @Override
    public @Nullable EntityCounters<T> counters() {
        return counted == null ? null : counted.counters();
    }

    @Override
    public Optional<T> find(Object key) {
        Optional<T> found = reader.find(key);
        return counted == null ? found : counted.fill(found);
    }

    @Override
    public boolean exists(Object key) {
        return reader.find(key).isPresent();
    }

    @Override
    public List<T> findAll(Collection<?> keys) {
        var found = new ArrayList<T>(keys.size());
        reader.findAll(List.copyOf(new LinkedHashSet<Object>(keys))).forEach(object -> object.ifPresent(found::add));
        return counted == null ? found : counted.counters().fill(found);
    }

    @Override
    public Stream<T> scan() {
        Stream<T> all = reader.scanRows().map(entity.model()::fromRow);
        return counted == null ? all : counted.fill(all);
    }

    @Override
    public void checkFullScan(String method) {
        if (!entity.sharded().allowFullScan()) {
            throw new InvalidDataAccessApiUsageException(method + " would visit every table of '" + name()
                    + "'. Use scan(), or allow it with @Sharded(allowFullScan = true).");
        }
    }

    @Override
    public long count() {
        return reader.count();
    }

    /** Nothing is written if any has a value that cannot be stored. */
    @Override
    public List<T> save(List<? extends T> objects, boolean insertOnly) {
        List<RowWrite> writes =
                objects.stream().map(object -> planner.save(object, insertOnly)).toList();
        IntFunction<T> stored = i -> entity.model().asStored(objects.get(i), writes.get(i).row);
        write(writes, stored, objects::get);
        var result = new ArrayList<T>(writes.size());
        IntStream.range(0, writes.size()).forEach(i -> result.add(stored.apply(i)));
        return counted == null ? result : counted.afterSave(result, writes);
    }

    @Override
    public void delete(List<? extends T> objects) {
        deleteRows(objects.stream()
                .flatMap(object -> planner.delete(object).stream())
                .toList());
    }

    @Override
    public void deleteKeys(Collection<?> keys) {
        deleteRows(keys.stream()
                .filter(Keys::isStorable)
                .map(key -> RowWrite.delete(key, null))
                .toList());
    }

    /** Deletes those of the rows that still match the query once they are locked, and returns how many. */
    public int deleteMatching(List<Object> keys, IndexModel index, IndexQuery query) {
        List<RowWrite> writes =
                keys.stream().map(key -> RowWrite.delete(key, null)).toList();
        writes.forEach(write -> write.onlyIf = row -> Optional.ofNullable(IndexRow.of(index.project(row)))
                .filter(query::matches)
                .isPresent());
        deleteRows(writes);
        return (int) writes.stream().filter(write -> write.done).count();
    }

    /** Deletes page by page, so that the caches and the binlog see each row. */
    @Override
    public void deleteAll() {
        Chunks.forEach(reader.scanRows().map(rows::keyOf), KEYS_PER_DELETE, this::deleteKeys);
    }

    private void deleteRows(List<RowWrite> writes) {
        Runnable delete = () -> write(writes, i -> writes.get(i).key, i -> writes.get(i).key);
        if (counted == null) {
            delete.run();
        } else {
            counted.deleteWith(writes, delete);
        }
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

    @Override
    public Object newKeyAt(Instant time) {
        return planner.newKeyAt(time);
    }
}
