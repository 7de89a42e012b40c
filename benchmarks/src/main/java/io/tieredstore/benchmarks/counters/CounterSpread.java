package io.tieredstore.benchmarks.counters;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.RedisRivals;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.data.redis.core.HashOperations;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Increments spread evenly over the likes of a million posts, on 64 threads. */
public final class CounterSpread implements Row {
    private static final int POSTS = 1_000_000;

    @Override
    public Result run(Bench bench) {
        var stats = bench.start(bench.newSchema(), PostStatsRepository.class).get(PostStatsRepository.class);
        var redis = new StringRedisTemplate(RedisRivals.springData(bench));
        var loader = new Loader(bench);
        loader.load(stats, 0, POSTS);
        loader.load(redis, POSTS);
        HashOperations<String, String, String> hashes = redis.opsForHash();
        var ours = new LongAdder();
        long before = stats.scan().mapToLong(PostStats::likes).sum();
        Result result = bench.race(
                64,
                Contender.ours(random -> {
                    check(stats.incrementLikes(loader.id(random.nextInt(POSTS)), 1));
                    ours.increment();
                }),
                List.of(Contender.of(
                        "Spring Data Redis HINCRBY",
                        random -> check(hashes.increment(Long.toString(loader.id(random.nextInt(POSTS))), "l", 1)))));
        Bench.check(
                stats.scan().mapToLong(PostStats::likes).sum() == before + ours.sum(), "Our counters have miscounted");
        return result;
    }

    private static void check(long likes) {
        Bench.check(likes > 0, "An increment returned no count");
    }
}
