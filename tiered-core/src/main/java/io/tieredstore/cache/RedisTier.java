package io.tieredstore.cache;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.redis.RedisLink;
import io.tieredstore.redis.RedisSession;
import java.util.HashMap;
import java.util.Map;

/** The shared tier on Redis, whose slots are those of the cluster, or else a single one. */
final class RedisTier extends SharedTier {

    private final RedisLink link;
    private Map<RedisSession, CacheNode> bySession = Map.of();

    RedisTier(Catalog catalog, RedisLink link) {
        super(catalog, "redis", link.slots());
        this.link = link;
        link.onChange(this::follow);
    }

    @Override
    int slotOf(byte[] key) {
        return link.slotOf(key);
    }

    private synchronized void follow() {
        Map<RedisSession, CacheNode> before = bySession;
        var after = new HashMap<RedisSession, CacheNode>();
        place(slot -> {
            RedisSession session = link.session(slot);
            return session == null
                    ? null
                    : after.computeIfAbsent(
                            session, s -> before.containsKey(s) ? before.get(s) : new RedisCacheNode(link, s));
        });
        bySession = after;
    }

    @Override
    public String toString() {
        return "Redis";
    }
}
