package io.tieredstore.benchmarks.posts.rivals;

import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.RedisRivals;
import io.tieredstore.benchmarks.posts.Finder;
import io.tieredstore.benchmarks.posts.Post;
import io.tieredstore.support.Chunks;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.redisson.api.RMap;
import org.redisson.api.RedissonClient;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.client.codec.Codec;
import org.redisson.client.codec.LongCodec;
import org.redisson.codec.CompositeCodec;
import org.redisson.codec.Kryo5Codec;

/** The rival caches, filled with the posts. They have nothing behind them, so a miss is a wrong answer. */
public final class RivalCaches {
    static final Duration TTL = Duration.ofHours(1);
    static final int LOCAL_ENTRIES = 1_000_000;
    static final int AT_ONCE = 1000;

    private final Bench bench;
    private final List<Map<Long, Post>> chunks;
    private final Codec codec = new CompositeCodec(LongCodec.INSTANCE, new Kryo5Codec());

    public RivalCaches(Bench bench, List<Post> posts) {
        this.bench = bench;
        this.chunks = chunks(posts);
    }

    /** The posts by id, in portions for one round trip. */
    public static List<Map<Long, Post>> chunks(List<Post> posts) {
        return Chunks.of(posts, AT_ONCE).stream()
                .map(chunk -> chunk.stream().collect(Collectors.toMap(Post::key, post -> post)))
                .toList();
    }

    public Map<String, Finder> local() {
        RedissonClient redisson = RedisRivals.redisson(bench);
        var finders = new LinkedHashMap<String, Finder>();
        finders.put("@Cacheable on Caffeine", SpringCaches.onCaffeine(bench, chunks));
        var jetCache = new JetCaches(bench);
        finders.put("JetCache @Cached, two levels", jetCache.twoLevels(chunks));
        finders.put("JetCache Cache.get, two levels", jetCache.<Long, Post>twoLevels()::get);
        finders.put("Redisson local map", fill(redisson.getLocalCachedMap(localMap("plain"))));
        finders.put(
                "Redisson local map, objects as keys",
                fill(redisson.getLocalCachedMap(localMap("objects").useObjectAsCacheKey(true))));
        return finders;
    }

    public Map<String, Finder> shared() {
        var finders = new LinkedHashMap<String, Finder>();
        finders.put("@Cacheable on Redis", SpringCaches.onRedis(bench, chunks));
        var jetCache = new JetCaches(bench);
        finders.put("JetCache @Cached, remote", jetCache.remote(chunks));
        finders.put("JetCache Cache.get, remote", jetCache.remote()::get);
        finders.put("Redisson map", fill(RedisRivals.redisson(bench).getMap("redisson", codec)));
        return finders;
    }

    private LocalCachedMapOptions<Long, Post> localMap(String name) {
        return LocalCachedMapOptions.<Long, Post>name("redisson-" + name).codec(codec);
    }

    private Finder fill(RMap<Long, Post> map) {
        chunks.forEach(map::putAll);
        return map::get;
    }
}
