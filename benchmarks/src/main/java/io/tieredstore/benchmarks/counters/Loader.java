package io.tieredstore.benchmarks.counters;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.benchmarks.harness.Bench;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.StringRedisTemplate;

/** Stores the same seeded posts in our counters or in the rival's hashes. */
record Loader(Bench bench) {
    private static final int BATCH = 1000;

    long id(long number) {
        return PostStats.id(bench.settings().seed(), number);
    }

    private List<PostStats> posts(long from, long to) {
        SplittableRandom random = bench.random("counters from " + from);
        return LongStream.range(from, to)
                .mapToObj(number -> PostStats.typical(id(number), random))
                .toList();
    }

    void load(PostStatsRepository stats, long from, long to) {
        batches(from, to).forEach(stats::setCounters);
        List<PostStats> sample = posts(from, from + BATCH);
        Bench.check(
                stats.findAllById(sample.stream().map(PostStats::postId).toList())
                        .equals(sample),
                "The counters read back differently");
    }

    /** A hash for each post, with the shortest of names. */
    void load(StringRedisTemplate redis, long count) {
        try (RedisConnection connection = redis.getRequiredConnectionFactory().getConnection()) {
            batches(0, count).forEach(batch -> {
                connection.openPipeline();
                batch.forEach(post -> connection.hashCommands().hMSet(bytes(post.postId()), hash(post)));
                connection.closePipeline();
            });
        }
    }

    private static Map<byte[], byte[]> hash(PostStats post) {
        return Map.of(
                bytes("l"),
                bytes(post.likes()),
                bytes("r"),
                bytes(post.reposts()),
                bytes("c"),
                bytes(post.comments()),
                bytes("v"),
                bytes(post.views()));
    }

    private Stream<List<PostStats>> batches(long from, long to) {
        return LongStream.range(from / BATCH, to / BATCH).mapToObj(batch -> posts(batch * BATCH, (batch + 1) * BATCH));
    }

    private static byte[] bytes(Object value) {
        return value.toString().getBytes(UTF_8);
    }
}
