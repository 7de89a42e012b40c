package io.tieredstore.entity;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.tieredstore.cache.ReadCounts;
import io.tieredstore.cache.ReadThrough;
import io.tieredstore.cache.Region;
import io.tieredstore.cache.Values;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.catalog.Gate;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.model.EntityModel;
import io.tieredstore.model.Keys;
import io.tieredstore.model.RowCodec;
import io.tieredstore.model.ShardedEntity;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.JoinedTransaction;
import io.tieredstore.sql.RecentWrites;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.SqlRunner;
import io.tieredstore.sql.Table;
import io.tieredstore.sql.Transactions;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Chunks;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one entity's objects, through the caches unless a read-write transaction needs MySQL itself. */
final class EntityReader<T> implements Values<T> {

    private static final int TABLES_PER_COUNT = 16;

    private final EntityModel<T> model;
    private final RowCodec codec;
    private final FamilyRows rows;
    private final Transactions transactions;
    private final Databases databases;
    private final ReadCounts counts;
    private final RecentWrites recentWrites;
    private final Gate gate;
    private final @Nullable AdoptedTable adopted;
    private final @Nullable ReadThrough<T> cache;

    EntityReader(
            ShardedEntity<T> entity,
            FamilyRows rows,
            @Nullable AdoptedTable adopted,
            CachePolicy policy,
            Infrastructure infrastructure) {
        this.adopted = adopted;
        this.model = entity.model();
        this.codec = new RowCodec(entity.family().columns());
        this.rows = rows;
        this.transactions = infrastructure.transactions();
        this.databases = infrastructure.catalog().databases();
        this.recentWrites = new RecentWrites(databases);
        this.gate = infrastructure.catalog().gate(entity.name());
        this.counts = new ReadCounts(infrastructure.meters(), entity.name());
        this.cache = policy.isOff()
                ? null
                : infrastructure.caches().open(new Region(entity.name(), List.of(rows.tables()), policy, counts), this);
    }

    /** Keeps caches and replicas from answering for these keys. Run the result when their write has ended. */
    Runnable beginWrite(List<Object> keys) {
        Runnable ended = cache == null ? () -> {} : cache.beginWrite(keys);
        return () -> {
            recentWrites.note(keys);
            ended.run();
        };
    }

    /** Returns whether no cache has them any more. */
    boolean evict(List<Object> keys) {
        recentWrites.note(keys);
        return cache == null || cache.evict(keys);
    }

    @Override
    public void changed(Collection<Object> keys) {
        recentWrites.note(keys);
    }

    Optional<T> find(Object key) {
        JoinedTransaction joined = transactions.forReading();
        if (!gate.admitRead() || cache == null || joined != null) {
            return findUncached(key, joined);
        }
        Optional<T> found = cache.get(key);
        return adopted == null || found.isPresent() || adopted.isAbsenceSure() ? found : findUncached(key, null);
    }

    private Optional<T> findUncached(Object key, @Nullable JoinedTransaction joined) {
        if (adopted != null) {
            return findUncached(List.of(key), joined).get(0);
        }
        counts.fromDatabase(1);
        return Keys.isStorable(key)
                ? rows.tables()
                        .following(() -> Optional.ofNullable(rows.findOne(key, via(joined, List.of(key)))))
                        .map(model::fromRow)
                : Optional.empty();
    }

    /** The objects with these distinct keys, in their order. */
    List<Optional<T>> findAll(List<Object> keys) {
        JoinedTransaction joined = transactions.forReading();
        if (!gate.admitRead() || cache == null || joined != null) {
            return findUncached(keys, joined);
        }
        List<Optional<T>> found = cache.getAll(keys);
        return adopted == null || !found.contains(Optional.<T>empty()) || adopted.isAbsenceSure()
                ? found
                : withAbsentOnes(keys, found);
    }

    private List<Optional<T>> withAbsentOnes(List<Object> keys, List<Optional<T>> cached) {
        List<Object> absent = IntStream.range(0, keys.size())
                .filter(i -> cached.get(i).isEmpty())
                .mapToObj(keys::get)
                .toList();
        Iterator<Optional<T>> found = findUncached(absent, null).iterator();
        return cached.stream().map(one -> one.isPresent() ? one : found.next()).toList();
    }

    private List<Optional<T>> findUncached(List<Object> keys, @Nullable JoinedTransaction joined) {
        List<Object> storable = keys.stream().filter(Keys::isStorable).toList();
        Map<Object, @Nullable Object[]> found = rows.tables()
                .following(() -> adopted != null && adopted.isInUse()
                        ? adopted.find(storable, via(joined, keys))
                        : rows.find(storable, via(joined, keys), ""));
        counts.fromDatabase(keys.size());
        return keys.stream()
                .map(key -> Optional.ofNullable(found.get(key)).map(model::fromRow))
                .toList();
    }

    Stream<@Nullable Object[]> scanRows() {
        gate.admitRead();
        return rows.scan(database -> via(transactions.forReading(), List.of()).apply(database));
    }

    long count() {
        gate.admitRead();
        return rows.tables().following(this::countAll);
    }

    private long countAll() {
        Function<Database, SqlRunner> via = via(transactions.forReading(), List.of());
        var shares = new ArrayList<Map.Entry<SqlRunner, List<Table>>>();
        rows.tables().all().stream()
                .collect(groupingBy(Table::database))
                .forEach((database, tables) -> shares.add(Map.entry(via.apply(database), tables)));
        return databases.inParallel(shares, share -> count(share.getKey(), share.getValue())).stream()
                .mapToLong(n -> n)
                .sum();
    }

    private static long count(SqlRunner runner, List<Table> tables) {
        long total = 0;
        for (List<Table> chunk : Chunks.of(tables, TABLES_PER_COUNT)) {
            String sum = chunk.stream()
                    .map(table -> "(SELECT COUNT(*) FROM " + table.quoted() + ")")
                    .collect(joining("+", "SELECT ", ""));
            total += runner.query(Sql.of(sum), row -> row.getLong(1)).get(0);
        }
        return total;
    }

    /** No keys stand for any. */
    private Function<Database, SqlRunner> via(@Nullable JoinedTransaction joined, List<Object> keys) {
        return joined == null ? recentWrites.readerOf(keys) : rows.tables().readerIn(joined);
    }

    @Override
    public long fingerprint() {
        return codec.fingerprint();
    }

    @Override
    public boolean areImmutable() {
        return model.isImmutable();
    }

    @Override
    public T decode(ByteReader in) {
        return model.fromRow(codec.read(in));
    }

    @Override
    public Map<Object, byte[]> load(List<Object> keys) {
        var encoded = new HashMap<Object, byte[]>();
        rows.tables()
                .following(() ->
                        adopted != null && adopted.isInUse() ? adopted.load(keys) : rows.find(keys, Database::work, ""))
                .forEach((key, row) ->
                        encoded.put(key, codec.write(new ByteWriter(), row).toBytes()));
        return encoded;
    }
}
