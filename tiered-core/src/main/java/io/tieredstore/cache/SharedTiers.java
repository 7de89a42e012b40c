package io.tieredstore.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.redis.RedisLink;
import io.tieredstore.support.Hashes;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** The configured shared tiers, and the channel on Redis that carries notices for all of them. */
final class SharedTiers implements AutoCloseable {

    static final int KEYS_PER_NOTICE = 1000;

    private final String storeId;
    private final byte[] channel;
    private final RedisLink link;
    private final Map<CacheTier, SharedTier> tiers = new EnumMap<>(CacheTier.class);
    private final long memcachedId;

    SharedTiers(String storeId, LettuceConnectionFactory redis, List<String> memcachedServers) {
        this.storeId = storeId;
        this.channel = ("t:" + storeId).getBytes(UTF_8);
        if (!memcachedServers.isEmpty()) {
            tiers.put(CacheTier.MEMCACHED, new MemcachedTier(memcachedServers));
        }
        this.memcachedId = Hashes.of(incarnation(CacheTier.MEMCACHED));
        this.link = new RedisLink(redis, SharedTier.TIMEOUT.multipliedBy(2));
        tiers.put(CacheTier.REDIS, new RedisTier(link));
    }

    @Nullable
    SharedTier get(CacheTier tier) {
        return tiers.get(tier);
    }

    String incarnation(CacheTier tier) {
        SharedTier configured = tiers.get(tier);
        return configured == null ? "" : configured.incarnation();
    }

    /** The same on instances that place memcached's keys alike. */
    long memcachedId() {
        return memcachedId;
    }

    List<Properties> redisInfo() {
        return link.info("default");
    }

    SharedKeys names(String region) {
        return new SharedKeys(storeId, region);
    }

    CompletableFuture<?> drop(CacheTier tier, List<byte[]> keys) {
        SharedTier configured = tiers.get(tier);
        return configured == null ? CompletableFuture.completedFuture(0L) : configured.drop(keys);
    }

    CompletableFuture<?> publish(Notice notice) {
        return CompletableFuture.completedFuture(notice)
                .thenCompose(n -> link.commands().publish(channel, n.encode()));
    }

    void subscribe(Consumer<byte[]> listener) {
        link.subscribe(channel, listener);
    }

    @Override
    public void close() {
        link.close();
        tiers.values().forEach(SharedTier::close);
    }
}
