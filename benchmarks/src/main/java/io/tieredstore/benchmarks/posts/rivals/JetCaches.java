package io.tieredstore.benchmarks.posts.rivals;

import com.alicp.jetcache.Cache;
import com.alicp.jetcache.CacheBuilder;
import com.alicp.jetcache.CacheManager;
import com.alicp.jetcache.anno.CacheConsts;
import com.alicp.jetcache.anno.CacheType;
import com.alicp.jetcache.anno.Cached;
import com.alicp.jetcache.anno.config.EnableMethodCache;
import com.alicp.jetcache.anno.support.GlobalCacheConfig;
import com.alicp.jetcache.anno.support.JetCacheBaseBeans;
import com.alicp.jetcache.embedded.CaffeineCacheBuilder;
import com.alicp.jetcache.redis.lettuce.RedisLettuceCacheBuilder;
import com.alicp.jetcache.support.Kryo5ValueDecoder;
import com.alicp.jetcache.support.Kryo5ValueEncoder;
import com.alicp.jetcache.template.QuickConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.codec.ByteArrayCodec;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.posts.Finder;
import io.tieredstore.benchmarks.posts.Post;
import java.util.List;
import java.util.Map;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Import;

/** JetCache on Caffeine and Lettuce, with Kryo for values and no conversion of keys. */
public final class JetCaches {
    private static final String TWO_LEVELS = "jet-both:";
    private static final String REMOTE = "jet-remote:";

    private final AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();

    @EnableMethodCache(basePackages = "io.tieredstore.benchmarks", proxyTargetClass = true)
    @Import(JetCacheBaseBeans.class)
    static class Beans {}

    /** Each method uses the cache of its name, as {@link #open} made it. */
    public static class Service {
        @Cached(name = TWO_LEVELS, key = "args[0]", cacheType = CacheType.BOTH)
        public Post twoLevels(Long id) {
            throw new IllegalStateException("JetCache missed " + id);
        }

        @Cached(name = REMOTE, key = "args[0]", cacheType = CacheType.REMOTE)
        public Post remote(Long id) {
            throw new IllegalStateException("JetCache missed " + id);
        }
    }

    public JetCaches(Bench bench) {
        RedisClient client = bench.own(
                RedisClient.create(RedisURI.create(Bench.HOST, bench.redis().port())));
        CacheBuilder remote = RedisLettuceCacheBuilder.createRedisLettuceCacheBuilder()
                .redisClient(client)
                .pubSubConnection(client.connectPubSub(ByteArrayCodec.INSTANCE))
                .broadcastChannel("jetcache")
                .valueEncoder(Kryo5ValueEncoder.INSTANCE)
                .valueDecoder(Kryo5ValueDecoder.INSTANCE);
        var config = new GlobalCacheConfig();
        config.setLocalCacheBuilders(
                Map.of(CacheConsts.DEFAULT_AREA, CaffeineCacheBuilder.createCaffeineCacheBuilder()));
        config.setRemoteCacheBuilders(Map.of(CacheConsts.DEFAULT_AREA, remote));
        bench.own(context).registerBean(GlobalCacheConfig.class, () -> config);
        context.register(Beans.class, Service.class);
        context.refresh();
    }

    /** The two-level cache itself, for reading many keys at once, which the annotation cannot. */
    public <K, V> Cache<K, V> twoLevels() {
        return open(TWO_LEVELS, CacheType.BOTH);
    }

    Finder twoLevels(List<Map<Long, Post>> chunks) {
        chunks.forEach(this.<Long, Post>twoLevels()::putAll);
        return context.getBean(Service.class)::twoLevels;
    }

    Cache<Long, Post> remote() {
        return open(REMOTE, CacheType.REMOTE);
    }

    Finder remote(List<Map<Long, Post>> chunks) {
        chunks.forEach(remote()::putAll);
        return context.getBean(Service.class)::remote;
    }

    private <K, V> Cache<K, V> open(String name, CacheType type) {
        return context.getBean(CacheManager.class)
                .getOrCreateCache(QuickConfig.newBuilder(name)
                        .cacheType(type)
                        .expire(RivalCaches.TTL)
                        .localLimit(RivalCaches.LOCAL_ENTRIES)
                        .syncLocal(type == CacheType.BOTH)
                        .build());
    }
}
