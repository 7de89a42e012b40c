package io.tieredstore.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.redis.RedisLink;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The shared tiers, and the channel on Redis that carries notices for all of them. */
final class SharedTiers implements AutoCloseable {

    static final int KEYS_PER_NOTICE = 1000;

    private static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(2);

    private final String storeId;
    private final byte[] channel;
    private final RedisLink link;
    private final RedisTier redis;
    private final MemcachedTier memcached;

    SharedTiers(Catalog catalog, CacheSettings settings) {
        this.storeId = catalog.identity().id();
        this.channel = ("t:" + storeId).getBytes(UTF_8);
        this.memcached = new MemcachedTier(catalog, settings.memcachedServers());
        this.link = new RedisLink(settings.redis(), COMMAND_TIMEOUT);
        this.redis = new RedisTier(catalog, link);
    }

    @Nullable
    SharedTier get(CacheTier tier) {
        return switch (tier) {
            case REDIS -> redis;
            case MEMCACHED -> memcached;
            case NONE -> null;
        };
    }

    SharedTier redis() {
        return redis;
    }

    MemcachedTier memcached() {
        return memcached;
    }

    List<Properties> redisInfo() {
        return link.info();
    }

    SharedKeys names(String region) {
        return new SharedKeys(storeId, region);
    }

    CompletableFuture<?> drop(CacheTier tier, List<byte[]> keys) {
        SharedTier shared = get(tier);
        return shared == null ? CompletableFuture.completedFuture(0L) : shared.drop(keys);
    }

    CompletableFuture<?> publish(Notice notice) {
        return CompletableFuture.completedFuture(notice).thenCompose(n -> link.publish(channel, n.encode()));
    }

    void subscribe(Consumer<byte[]> listener, Runnable resubscribed) {
        link.subscribe(channel, listener, resubscribed);
    }

    @Override
    public void close() {
        link.close();
        memcached.close();
    }
}
