package io.tieredstore.benchmarks.membership;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Numbers;
import io.tieredstore.benchmarks.harness.RedisMemory;
import io.tieredstore.benchmarks.harness.RedisRivals;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import io.tieredstore.support.Chunks;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Redis's memory for each value of a filter that is full. The row fails unless the measured rate is within 1%. */
public final class MembershipBytes implements Row {
    private static final int STRANGERS = 200_000;

    @Override
    public Result run(Bench bench) {
        var seen = bench.start(bench.newSchema(), SeenRepository.class).get(SeenRepository.class);
        var connections = RedisRivals.springData(bench);
        var redis = new StringRedisTemplate(connections);
        SplittableRandom random = bench.random("values");

        Chunks.forEach(values(bench.random("added"), Seen.EXPECTED), 1000, seen::addAll);
        Bench.check(
                !seen.mightContainEach(values(bench.random("added"), STRANGERS).toList())
                        .contains(false),
                "A value that was added is not found");
        List<Boolean> answers = seen.mightContainEach(values(random, STRANGERS).toList());
        double rate = (double) Collections.frequency(answers, true) / STRANGERS;
        Bench.check(rate <= Seen.RATE, "The rate of false positives is " + rate);

        // What a deletion frees, since Redis's own buffers and statistics grow by a tenth as much as this filter.
        Set<String> keys = redis.keys("tm:*");
        // Redis allocates statistics for a command when it first runs.
        redis.delete("absent");
        var memory = new RedisMemory(connections);
        redis.delete(keys);
        double bytes = (double) -memory.growth() / Seen.EXPECTED;
        return new Result(bytes, bytes, null, "bytes", List.of("false positives: " + Numbers.plain(100 * rate) + "%"));
    }

    private static Stream<Seen> values(SplittableRandom random, long count) {
        return LongStream.range(0, count).mapToObj(i -> new Seen(i % 10_000, random.nextLong()));
    }
}
