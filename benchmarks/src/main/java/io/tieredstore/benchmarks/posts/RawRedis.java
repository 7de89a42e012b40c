package io.tieredstore.benchmarks.posts;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.KeyValue;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.Contender;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The limit for the shared tier: Lettuce fetches the very entries that ours reads, by ready keys, and decodes nothing. */
final class RawRedis {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final RedisAsyncCommands<byte[], byte[]> redis;
    private final byte[][] keys;

    RawRedis(Bench bench, List<Post> posts) {
        RedisClient client = bench.own(
                RedisClient.create(RedisURI.create(Bench.HOST, bench.redis().port())));
        redis = client.connect(ByteArrayCodec.INSTANCE).async();
        String id = Long.toString(posts.get(0).key());
        String key = client.connect().sync().keys("*:post:" + id).get(0);
        String prefix = key.substring(0, key.length() - id.length());
        keys = posts.stream().map(post -> (prefix + post.key()).getBytes(UTF_8)).toArray(byte[][]::new);
    }

    Contender get() {
        return Contender.of("Lettuce GET", random -> check(await(redis.get(keys[random.nextInt(keys.length)]))));
    }

    Contender multiGet(int count) {
        return Contender.of("Lettuce MGET", random -> {
            int from = random.nextInt(keys.length - count);
            List<KeyValue<byte[], byte[]>> entries = await(redis.mget(Arrays.copyOfRange(keys, from, from + count)));
            Bench.check(entries.size() == count, "Entries are missing");
            entries.forEach(entry -> check(entry.getValue()));
        });
    }

    private static <T> T await(Future<T> reply) {
        return Waits.await(reply, TIMEOUT, "Redis");
    }

    private static void check(byte @Nullable [] entry) {
        Bench.check(entry != null && entry.length > Post.TEXT_BYTES, "The entry is no post");
    }
}
