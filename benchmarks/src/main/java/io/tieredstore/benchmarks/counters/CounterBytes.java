package io.tieredstore.benchmarks.counters;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.RedisMemory;
import io.tieredstore.benchmarks.harness.RedisRivals;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Redis's memory for each post, at the worst of three sizes. The rival's is taken at the first. */
public final class CounterBytes implements Row {
    private static final List<Long> SIZES = List.of(100_000L, 1_000_000L, 10_000_000L);

    @Override
    public Result run(Bench bench) {
        var stats = bench.start(bench.newSchema(), PostStatsRepository.class).get(PostStatsRepository.class);
        var connections = RedisRivals.springData(bench);
        var redis = new StringRedisTemplate(connections);
        var loader = new Loader(bench);
        var details = new ArrayList<String>();

        var rivalMemory = new RedisMemory(connections);
        loader.load(redis, SIZES.get(0));
        double rival = (double) rivalMemory.growth() / SIZES.get(0);

        // Redis allocates for a script, and for a command's statistics, when it first runs them.
        loader.load(stats, 0, 1000);

        redis.delete(redis.keys("tc:*"));

        var memory = new RedisMemory(connections);
        double worst = 0;
        long loaded = 0;
        for (long size : SIZES) {
            loader.load(stats, loaded, size);
            loaded = size;
            double bytes = (double) memory.growth() / size;
            details.add(size + " posts: " + Numbers.plain(bytes) + " bytes each");
            worst = Math.max(worst, bytes);
        }
        details.add("a hash for each post: " + Numbers.plain(rival) + " bytes");
        return new Result(worst, worst, rival, "bytes", details);
    }
}
