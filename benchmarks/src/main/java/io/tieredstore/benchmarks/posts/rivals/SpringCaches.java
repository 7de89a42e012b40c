package io.tieredstore.benchmarks.posts.rivals;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.tieredstore.benchmarks.harness.Bench;
import io.tieredstore.benchmarks.harness.RedisRivals;
import io.tieredstore.benchmarks.posts.Finder;
import io.tieredstore.benchmarks.posts.Post;
import java.util.List;
import java.util.Map;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.cache.caffeine.CaffeineCacheManager;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.serializer.JacksonJsonRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;

/** Spring's cache abstraction, with the default key, which needs no expression. */
final class SpringCaches {
    private static final String NAME = "spring";

    private SpringCaches() {}

    @EnableCaching(proxyTargetClass = true)
    static class Service {
        @Cacheable(NAME)
        public Post find(Long id) {
            throw new IllegalStateException("@Cacheable missed " + id);
        }
    }

    static Finder onCaffeine(Bench bench, List<Map<Long, Post>> chunks) {
        var manager = new CaffeineCacheManager(NAME);
        manager.setCaffeine(
                Caffeine.newBuilder().maximumSize(RivalCaches.LOCAL_ENTRIES).expireAfterWrite(RivalCaches.TTL));
        return start(bench, manager, chunks);
    }

    static Finder onRedis(Bench bench, List<Map<Long, Post>> chunks) {
        var connections = RedisRivals.springData(bench);
        // Typed JSON is faster than the default, Java serialization.
        var defaults = RedisCacheConfiguration.defaultCacheConfig()
                .entryTtl(RivalCaches.TTL)
                .serializeValuesWith(SerializationPair.fromSerializer(new JacksonJsonRedisSerializer<>(Post.class)));
        return start(
                bench,
                RedisCacheManager.builder(connections).cacheDefaults(defaults).build(),
                chunks);
    }

    private static Finder start(Bench bench, CacheManager manager, List<Map<Long, Post>> chunks) {
        var context = bench.own(new AnnotationConfigApplicationContext());
        context.registerBean(CacheManager.class, () -> manager);
        context.register(Service.class);
        context.refresh();
        Cache cache = requireNonNull(manager.getCache(NAME));
        // Unlike put, this waits for Redis.
        chunks.parallelStream().forEach(chunk -> chunk.forEach(cache::putIfAbsent));
        return context.getBean(Service.class)::find;
    }
}
