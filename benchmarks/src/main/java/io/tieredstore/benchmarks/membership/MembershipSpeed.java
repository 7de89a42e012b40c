package io.tieredstore.benchmarks.membership;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.benchmarks.harness.RedisRivals;
import io.tieredstore.benchmarks.harness.Result;
import io.tieredstore.benchmarks.harness.Row;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.redisson.api.RBloomFilter;
import org.redisson.client.codec.StringCodec;

/** Each of 64 threads adds a value and then finds it, which counts as two operations. */
public final class MembershipSpeed implements Row {
    @Override
    public Result run(Bench bench) {
        var seen = bench.start(bench.newSchema(), SeenRepository.class).get(SeenRepository.class);
        RBloomFilter<String> filter = RedisRivals.redisson(bench).getBloomFilter("seen", StringCodec.INSTANCE);
        filter.tryInit(Seen.EXPECTED, Seen.RATE);
        return bench.race(
                64,
                Contender.ours(random -> {
                            var value = new Seen(random.nextInt(100_000), random.nextLong());
                            seen.add(value);
                            check(seen.mightContain(value));
                        })
                        .counting(2)
                        .afterEachRound(() -> checkStrangers(id -> seen.mightContain(new Seen(-1, id)))),
                List.of(Contender.of("Redisson", random -> {
                            String value = random.nextInt(100_000) + ":" + random.nextLong();
                            filter.add(value);
                            check(filter.contains(value));
                        })
                        .counting(2)
                        .afterEachRound(() -> checkStrangers(id -> filter.contains("-1:" + id)))));
    }

    private static void check(boolean found) {
        Bench.check(found, "A value that was added is not found");
    }

    private static void checkStrangers(LongPredicate isFound) {
        Bench.check(LongStream.range(0, 200).filter(isFound).count() < 20, "The filter finds what was never added");
    }
}
