package io.tieredstore.benchmarks.sweep;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.tieredstore.benchmarks.harness.Application;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.RivalPools;
import io.tieredstore.benchmarks.harness.Schema;
import io.tieredstore.benchmarks.harness.Texts;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** What a sweep runs on: the application, and plain clients with one unsharded table for each purpose. */
final class Ground {

    static final int POOL = 64;

    final Application application;
    final TransactionTemplate ourTransaction;
    final JdbcTemplate sql;
    final TransactionTemplate plainTransaction;
    final RedisAsyncCommands<String, String> redis;
    final String memcached;
    /** The size of a large batch, and of each data set. */
    final int many;

    final List<Long> ids;
    private final List<String> smallBodies;
    private final List<String> largeBodies;

    Ground(Bench bench) {
        this.memcached = Bench.HOST + ":" + bench.newMemcached().port();
        Schema schema = bench.newSchema();
        schema.sql().execute("CREATE TABLE legacy (id BIGINT PRIMARY KEY, body MEDIUMTEXT)");
        this.application = bench.start(schema, Entities.Plains.class, "tiered.memcached.servers=" + memcached);
        this.ourTransaction = new TransactionTemplate(application.get(PlatformTransactionManager.class));
        DataSource pool = RivalPools.open(bench, bench.newRivalSchema(), POOL, false);
        this.sql = new JdbcTemplate(pool);
        this.plainTransaction = new TransactionTemplate(new JdbcTransactionManager(pool));
        this.redis = bench.own(RedisClient.create(
                        RedisURI.create(Bench.HOST, bench.redis().port())))
                .connect()
                .async();
        this.many = bench.settings().posts();
        this.ids = LongStream.range(0, many).boxed().toList();
        SplittableRandom random = bench.random("bodies");
        this.smallBodies = Stream.generate(() -> Texts.of(Ranking.SMALL, random))
                .limit(1009)
                .toList();
        this.largeBodies =
                Stream.generate(() -> Texts.of(Ranking.LARGE, random)).limit(11).toList();
        sql.execute("CREATE TABLE plain (id BIGINT PRIMARY KEY, body MEDIUMTEXT)");
        sql.execute(
                "CREATE TABLE note (id BIGINT AUTO_INCREMENT PRIMARY KEY, owner_id BIGINT, body MEDIUMTEXT, version BIGINT, KEY (owner_id, id))");
        sql.execute(
                "CREATE TABLE account (id BIGINT AUTO_INCREMENT PRIMARY KEY, handle VARCHAR(255) UNIQUE, body MEDIUMTEXT)");
    }

    /** Negative ids have large bodies. */
    String body(long id) {
        return id < 0
                ? largeBodies.get(Math.floorMod(id, largeBodies.size()))
                : smallBodies.get(Math.floorMod(id, smallBodies.size()));
    }

    long anyId(SplittableRandom random) {
        return random.nextInt(many);
    }

    void insertPlain(List<Long> some) {
        batch("INSERT INTO plain VALUES (?, ?)", some, id -> new Object[] {id, body(id)});
    }

    /** One transaction, which the driver rewrites into few statements. */
    void batch(String statement, List<Long> some, Function<Long, Object[]> values) {
        plainTransaction.executeWithoutResult(
                status -> sql.batchUpdate(statement, some.stream().map(values).toList()));
    }

    static String commas(List<Long> some) {
        return some.stream().map(Object::toString).collect(Collectors.joining(","));
    }

    static <T> T await(Future<T> reply) {
        return Waits.await(reply, Duration.ofMinutes(1), "Redis");
    }

    /** Sends a command for each item without waiting, and then waits for all. */
    static <I, R> List<R> pipelined(List<I> items, Function<I, Future<R>> command) {
        return items.stream().map(command).toList().stream().map(Ground::await).toList();
    }
}
