package io.tieredstore.entity;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.FamilyTables;
import io.tieredstore.counter.EntityCounters;
import io.tieredstore.id.IdLayout;
import io.tieredstore.index.IndexQuery;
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
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.function.SingletonSupplier;

/** An entity with rows in MySQL, and perhaps counters beside them. */
public final class EntityStore<T> implements Store<T> {

    private static final int KEYS_PER_DELETE = 2000;

    private final ShardedEntity<T> entity;
    private final FamilyRows rows;
    private final EntityReader<T> reader;
    private final EntityWriter<T> writer;
    private final boolean openedInPlace;
    private final EntitySettings settings;
    private final Infrastructure infrastructure;
    private final List<IndexedQueries<T>> queries;
    private final MapperCalls mapperCalls;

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
        Catalog catalog = infrastructure.catalog();
        String adoptedName = entity.adoptedTable();
        FamilyTables tables = adoptedName == null
                ? catalog.register(entity.family(), settings.databases(), settings.cache())
                : InPlace.register(entity, adoptedName, settings, catalog);
        this.entity = entity;
        this.settings = settings;
        this.infrastructure = infrastructure;
        this.counted = counters == null ? null : new RowCounters<>(counters);
        this.rows = new FamilyRows(catalog, entity.name(), entity.family().columns());
        AdoptedTable adopted =
                tables.isInPlace() ? new AdoptedTable(catalog, rows, entity.id().column()) : null;
        this.reader = new EntityReader<>(entity, rows, adopted, settings.cache(), infrastructure);
        InPlace<T> inPlace =
                adopted == null ? null : new InPlace<>(entity, rows, adopted, infrastructure, reader::beginWrite);
        this.openedInPlace = inPlace != null;
        Supplier<OwnTables> own =
                SingletonSupplier.of(() -> OwnTables.open(entity, rows, settings, infrastructure, reader::beginWrite));
        if (!openedInPlace) {
            // So that an index that does not fit is refused at start-up.
            var unused = own.get();
        }
        this.writer = new EntityWriter<>(entity, rows, own, inPlace, counted, infrastructure);
        this.queries = IntStream.range(0, indexModels.size())
                .mapToObj(i -> new IndexedQueries<>(
                        entity,
                        indexModels.get(i),
                        () -> own.get().indexes().get(i),
                        inPlace == null ? null : inPlace.queries(indexModels.get(i), this::withCounters, this::find),
                        this::findAll))
                .toList();
        this.mapperCalls = new MapperCalls(tables, infrastructure, reader::beginWrite);
    }

    private List<T> withCounters(List<T> objects) {
        return counted == null ? objects : counted.counters().fill(objects);
    }

    public EntitySettings settings() {
        return settings;
    }

    public List<IndexedQueries<T>> indexes() {
        return queries;
    }

    @Override
    public MapperCalls mapperCalls() {
        return mapperCalls;
    }

    /** How to read the time in an id. Null if some ids are an adopted table's, which hold none. */
    public @Nullable IdLayout idLayout() {
        return rows.tables().stored().adoption() == null ? infrastructure.ids().layout() : null;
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
        if (openedInPlace) {
            // Several spellings of a key may have found one row.
            var seen = new HashSet<@Nullable Object>();
            found.removeIf(object -> !seen.add(model().get(object, id())));
        }
        return withCounters(found);
    }

    @Override
    public Stream<T> scan() {
        Stream<T> all = reader.scanRows().map(entity.model()::fromRow);
        return counted == null ? all : counted.fill(all);
    }

    @Override
    public void checkFullScan(String method) {
        if (!entity.sharded().allowFullScan()) {
            throw new InvalidDataAccessApiUsageException(
                    method + " would visit every table of '" + name() + "'. Use scan(), or allow it with "
                            + (entity.adoptedTable() == null ? "@Sharded" : "@Adopted") + "(allowFullScan = true).");
        }
    }

    @Override
    public long count() {
        return reader.count();
    }

    @Override
    public List<T> save(List<? extends T> objects, boolean insertOnly) {
        return writer.save(objects, insertOnly);
    }

    @Override
    public void delete(List<? extends T> objects) {
        writer.delete(objects);
    }

    @Override
    public void deleteKeys(Collection<?> keys) {
        writer.deleteKeys(keys);
    }

    /** Deletes those of the rows that still match the query once they are locked, and returns how many. */
    public int deleteMatching(List<Object> keys, IndexModel index, IndexQuery query) {
        return writer.deleteMatching(keys, index, query);
    }

    /** Deletes page by page, so that the caches and the binlog see each row. */
    @Override
    public void deleteAll() {
        Chunks.forEach(reader.scanRows().map(rows::keyOf), KEYS_PER_DELETE, this::deleteKeys);
    }

    @Override
    public void evict(Object key) {
        // Nothing would repeat a drop that failed, and an epoch needs only MySQL.
        if (Keys.isStorable(key) && !reader.evict(List.of(key))) {
            infrastructure.caches().evictAll(List.of(name()));
        }
    }

    @Override
    public void evictAll() {
        infrastructure
                .caches()
                .evictAll(Stream.concat(
                                Stream.of(name()),
                                queries.stream().map(index -> index.model().name()))
                        .toList());
    }

    @Override
    public Object newKeyAt(Instant time) {
        return writer.newKeyAt(time);
    }
}
