package io.tieredstore.counter;

import io.tieredstore.redis.DurableRedis;
import io.tieredstore.redis.Script;
import io.tieredstore.support.Lazily;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Enumerates an entity's counters while they change. */
final class CounterScan {

    private static final Script SCAN = Script.of(CounterScan.class, "scan.lua");
    private static final int BUCKETS_PER_PAGE = 32;

    private final String entity;
    private final DurableRedis redis;
    private final CounterFormat format;

    CounterScan(String entity, DurableRedis redis, CounterFormat format) {
        this.entity = entity;
        this.redis = redis;
        this.format = format;
    }

    long count() {
        return partitions()
                .mapToLong(partition -> (Long) read(partition).get(0))
                .sum();
    }

    /** Gives each key that exists throughout exactly once. */
    Stream<Map.Entry<Object, Counts>> records() {
        return Lazily.flatMap(partitions(), this::records);
    }

    // A split moves records between buckets whose numbers differ by a multiple of the step, so never between pages.
    private Stream<Map.Entry<Object, Counts>> records(int partition) {
        long step = Long.highestOneBit(Math.max(1, (Long) read(partition).get(1) / BUCKETS_PER_PAGE));
        return Lazily.flatMap(
                LongStream.range(0, step).boxed(),
                first -> read(partition, Script.argument(first), Script.argument(step)).stream()
                        .skip(2)
                        .flatMap(bucket -> format.records(partition, (byte[]) bucket).stream()));
    }

    private static Stream<Integer> partitions() {
        return IntStream.range(0, CounterFormat.PARTITIONS).boxed();
    }

    private List<Object> read(int partition, byte[]... arguments) {
        var reply = redis.run(SCAN, false, new byte[][] {format.partitionKey(partition)}, arguments);
        return redis.valuesOf(reply, "The counters of '" + entity + "' cannot be read");
    }
}
