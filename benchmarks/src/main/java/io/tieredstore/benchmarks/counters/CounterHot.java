package io.tieredstore.benchmarks.counters;

import static java.util.Objects.requireNonNull;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.RedisRivals;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.redisson.api.RAtomicLong;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.ValueOperations;

/** One counter on 512 threads. After each round it must equal the calls that returned. */
public final class CounterHot implements Row {
    @Override
    public Result run(Bench bench) {
        var stats = bench.start(bench.newSchema(), PostStatsRepository.class).get(PostStatsRepository.class);
        ValueOperations<String, String> values = new StringRedisTemplate(RedisRivals.springData(bench)).opsForValue();
        RAtomicLong atomic = RedisRivals.redisson(bench).getAtomicLong("redisson");
        return bench.race(
                512,
                exact(Contender.OURS, () -> stats.incrementLikes(1L, 1)),
                List.of(
                        exact("Spring Data Redis INCR", () -> requireNonNull(values.increment("spring"))),
                        exact("Redisson", atomic::incrementAndGet)));
    }

    private static Contender exact(String name, LongSupplier increment) {
        var acknowledged = new LongAdder();
        return Contender.of(name, random -> {
                    Bench.check(increment.getAsLong() > 0, "An increment returned no count");
                    acknowledged.increment();
                })
                .afterEachRound(() -> {
                    acknowledged.increment();
                    Bench.check(increment.getAsLong() == acknowledged.sum(), name + " has miscounted");
                });
    }
}
