package io.tieredstore.benchmarks.sweep;

import static io.tieredstore.benchmarks.sweep.Ground.await;
import static io.tieredstore.benchmarks.sweep.Ground.pipelined;
import static io.tieredstore.benchmarks.sweep.Ranking.expect;
import static io.tieredstore.benchmarks.sweep.Ranking.thousandTimes;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.benchmarks.sweep.Entities.InMemcached;
import io.tieredstore.benchmarks.sweep.Entities.InMemcacheds;
import io.tieredstore.benchmarks.sweep.Entities.InRedis;
import io.tieredstore.benchmarks.sweep.Entities.InRedises;
import io.tieredstore.benchmarks.sweep.Entities.Mutable;
import io.tieredstore.benchmarks.sweep.Entities.Mutables;
import io.tieredstore.benchmarks.sweep.Entities.Named;
import io.tieredstore.benchmarks.sweep.Entities.Nameds;
import io.tieredstore.benchmarks.sweep.Entities.OwnSql;
import io.tieredstore.benchmarks.sweep.Entities.Plain;
import io.tieredstore.benchmarks.sweep.Entities.Plains;
import io.tieredstore.benchmarks.sweep.Entities.Text;
import io.tieredstore.benchmarks.sweep.Entities.Uncached;
import io.tieredstore.benchmarks.sweep.Entities.Uncacheds;
import io.tieredstore.repository.TieredRepository;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClientBuilder;
import org.jspecify.annotations.Nullable;

/** Reads by id from each tier, against that tier's own client. */
public final class Reads implements Row {

    private static final int LARGE_ROWS = 50;

    /** A plain client of one tier. */
    private interface Client {
        @Nullable
        String get(long id) throws Exception;
    }

    @Override
    public Result run(Bench bench) throws Exception {
        var ground = new Ground(bench);
        var ranking = new Ranking(bench, () -> {});
        List<Long> all = LongStream.range(-LARGE_ROWS, ground.many).boxed().toList();
        local(ground, ranking, all);

        pipelined(all, id -> ground.redis.set(id.toString(), ground.body(id)));
        tier(
                "Redis",
                ground,
                ranking,
                fill(ground, InRedises.class, all, InRedis::new),
                id -> await(ground.redis.get(Long.toString(id))),
                some -> await(ground.redis.mget(
                                some.stream().map(Object::toString).toArray(String[]::new)))
                        .size());

        MemcachedClient memcached = new XMemcachedClientBuilder(ground.memcached).build();
        bench.<AutoCloseable>own(memcached::shutdown);
        // Ours compresses nothing either.
        memcached.getTranscoder().setCompressionThreshold(2 * Ranking.LARGE);
        for (Long id : all) {
            memcached.set(id.toString(), 0, ground.body(id));
        }
        tier(
                "memcached",
                ground,
                ranking,
                fill(ground, InMemcacheds.class, all, InMemcached::new),
                id -> memcached.get(Long.toString(id)),
                some -> memcached
                        .get(some.stream().map(Object::toString).toList())
                        .size());

        ground.insertPlain(all);
        Client select = id ->
                ground.sql.query("SELECT id, body FROM plain WHERE id = ?", (row, n) -> row.getString(2), id).stream()
                        .findFirst()
                        .orElse(null);
        Batch selectAll = some -> ground.sql
                .query(
                        "SELECT id, body FROM plain WHERE id IN (" + Ground.commas(some) + ")",
                        (row, n) -> row.getString(2))
                .size();
        var uncached = fill(ground, Uncacheds.class, all, Uncached::new);
        tier("MySQL", ground, ranking, uncached, select, selectAll);
        wholeTables(ground, ranking, uncached, all.size(), select);
        misses(ground, ranking, select, selectAll);
        reload(ground, ranking, select);
        return ranking.result();
    }

    /** The same for many ids. It returns how many it found. */
    private interface Batch {
        int get(List<Long> ids) throws Exception;
    }

    private static <T> TieredRepository<T, Long> fill(
            Ground ground,
            Class<? extends TieredRepository<T, Long>> type,
            List<Long> ids,
            BiFunction<Long, String, T> make) {
        TieredRepository<T, Long> repository = ground.application.get(type);
        repository.insertAll(
                ids.stream().map(id -> make.apply(id, ground.body(id))).toList());
        ground.application.awaitDatabus();
        repository.findAllById(ids);
        return repository;
    }

    private static void local(Ground ground, Ranking ranking, List<Long> all) {
        Cache<Object, String> caffeine = Caffeine.newBuilder()
                .maximumSize(1_000_000)
                .expireAfterWrite(Duration.ofHours(1))
                .build();
        all.forEach(id -> caffeine.put(id, ground.body(id)));
        Contender.Call plain = thousandTimes(one(ground, caffeine::getIfPresent));
        var records = fill(ground, Plains.class, all, Plain::new);
        awaitLocal(ground, () -> records.findAllById(all));
        ranking.addCrowds(
                "findById, local",
                thousandTimes(
                        one(ground, id -> records.findById(id).orElseThrow().body())),
                plain);
        ranking.add(
                "existsById, local",
                thousandTimes(random -> expect(true, records.existsById(ground.anyId(random)))),
                plain);
        ranking.add(
                "evict",
                random -> records.evict(ground.many + ground.anyId(random)),
                random -> await(ground.redis.del(Long.toString(ground.many + ground.anyId(random)))));
        ranking.add(
                "findAllById of all, local",
                random -> expect(ground.many, records.findAllById(ground.ids).size()),
                random -> expect(ground.many, caffeine.getAllPresent(ground.ids).size()));

        List<Long> some = ground.ids.subList(0, 10_000);
        var mutables = fill(ground, Mutables.class, some, Mutable::new);
        ranking.add(
                "findById, local, mutable class",
                thousandTimes(random -> expect(
                        Ranking.SMALL,
                        mutables.findById((long) random.nextInt(some.size()))
                                .orElseThrow()
                                .body()
                                .length())),
                plain);
        var nameds = ground.application.get(Nameds.class);
        List<String> names = some.stream().map(id -> "name-" + id).toList();
        nameds.insertAll(names.stream().map(name -> new Named(name, name)).toList());
        ground.application.awaitDatabus();
        nameds.findAllById(names).forEach(named -> caffeine.put(named.id(), named.body()));
        Function<UnaryOperator<@Nullable String>, Contender.Call> byName = find -> thousandTimes(random -> {
            String name = names.get(random.nextInt(names.size()));
            expect(name, find.apply(name));
        });
        ranking.add(
                "findById, local, string key",
                byName.apply(name -> nameds.findById(name).orElseThrow().body()),
                byName.apply(caffeine::getIfPresent));
    }

    /** An entity's share of the heap takes some seconds to grow. */
    private static void awaitLocal(Ground ground, Runnable readAll) {
        long before;
        int tries = 0;
        do {
            Bench.check(tries++ < 30, "The rows do not stay in the heap");
            Waits.pause(Duration.ofSeconds(1));
            before = ground.application.reads("plain", "shared");
            readAll.run();
        } while (ground.application.reads("plain", "shared") > before);
    }

    private static Contender.Call one(Ground ground, Client client) {
        return random -> expect(
                Ranking.SMALL, requireNonNull(client.get(ground.anyId(random))).length());
    }

    private static void tier(
            String name,
            Ground ground,
            Ranking ranking,
            TieredRepository<? extends Text, Long> repository,
            Client plain,
            Batch batch) {
        Client ours = id -> repository.findById(id).orElseThrow().body();
        ranking.addCrowds("findById, " + name, one(ground, ours), one(ground, plain));
        Function<Client, Contender.Call> large = client -> random -> expect(
                Ranking.LARGE,
                requireNonNull(client.get(-1L - random.nextInt(LARGE_ROWS))).length());
        ranking.add("findById of 100 KB, " + name, large.apply(ours), large.apply(plain));
        ranking.add(
                "findAllById of 1, " + name,
                one(ground, id -> repository.findAllById(List.of(id)).get(0).body()),
                one(ground, plain));
        ranking.add(
                "findAllById of all, " + name,
                random -> expect(ground.many, repository.findAllById(ground.ids).size()),
                random -> {
                    for (List<Long> chunk : Chunks.of(ground.ids, 1000)) {
                        expect(chunk.size(), batch.get(chunk));
                    }
                });
    }

    private static void wholeTables(
            Ground ground, Ranking ranking, TieredRepository<Uncached, Long> repository, long rows, Client select) {
        Contender.Call selectAll = random -> expect(rows, (long) ground.sql
                .query("SELECT id, body FROM plain", (row, n) -> new Uncached(row.getLong(1), row.getString(2)))
                .size());
        Contender.Call count =
                random -> expect(rows, ground.sql.queryForObject("SELECT COUNT(*) FROM plain", Long.class));
        ranking.add("scan", random -> expect(rows, repository.scan().count()), selectAll);
        ranking.add(
                "findAll", random -> expect(rows, (long) repository.findAll().size()), selectAll);
        ranking.add("count", random -> expect(rows, repository.count()), count);
        ranking.add(
                "onEveryTable",
                random -> expect(
                        rows,
                        repository.onEveryTable(OwnSql.class, OwnSql::count).stream()
                                .mapToLong(n -> n)
                                .sum()),
                count);
        ranking.add(
                "onTable",
                one(
                        ground,
                        id -> repository
                                .onTable(id, OwnSql.class, sql -> sql.body(id))
                                .orElseThrow()),
                one(ground, select));
        ranking.add(
                "findById in a transaction",
                one(
                        ground,
                        id -> ground.ourTransaction.execute(
                                status -> repository.findById(id).orElseThrow().body())),
                one(
                        ground,
                        id -> ground.plainTransaction.execute(status -> requireNonNull(
                                ground.sql.queryForObject("SELECT body FROM plain WHERE id = ?", String.class, id)))));
    }

    /** Ids that no cache has seen take a lease, a load and a fill. */
    private static void misses(Ground ground, Ranking ranking, Client select, Batch selectAll) {
        var next = new AtomicLong(ground.many);
        Supplier<List<Long>> thousand = () ->
                LongStream.generate(next::incrementAndGet).limit(1000).boxed().toList();
        Map.of(
                        "Redis",
                        ground.application.get(InRedises.class),
                        "memcached",
                        ground.application.get(InMemcacheds.class))
                .forEach((name, repository) -> {
                    ranking.add(
                            "findById, miss in " + name,
                            random -> expect(false, repository.existsById(next.incrementAndGet())),
                            random -> expect(null, select.get(next.incrementAndGet())));
                    ranking.add(
                            "findAllById of 1,000, misses in " + name,
                            random -> expect(
                                    0, repository.findAllById(thousand.get()).size()),
                            random -> expect(0, selectAll.get(thousand.get())));
                });
    }

    /** The plain side is cache-aside by hand, without a lease. */
    private static void reload(Ground ground, Ranking ranking, Client select) {
        var repository = ground.application.get(InRedises.class);
        ranking.add(
                "evict and findById, Redis",
                one(ground, id -> {
                    repository.evict(id);
                    return repository.findById(id).orElseThrow().body();
                }),
                one(ground, id -> {
                    String key = Long.toString(id);
                    await(ground.redis.del(key));
                    expect(null, await(ground.redis.get(key)));
                    String body = select.get(id);
                    await(ground.redis.set(key, body));
                    return body;
                }));
        ranking.add(
                "evictAll",
                random -> repository.evictAll(),
                random -> expect(
                        1, ground.sql.update("UPDATE plain SET body = ? WHERE id = 0", "epoch " + random.nextLong())));
    }
}
