package io.tieredstore.cache;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.UUID;

/** One Databus leader's voice: invalidates for all instances, then vouches for it. A call that fails can be repeated. */
public final class Broadcaster {

    private static final Duration LIMIT = Duration.ofSeconds(5);

    private final SharedTiers tiers;
    private final Catalog catalog;
    private final long sender = UUID.randomUUID().getLeastSignificantBits();
    private final SlotKeeper redis;
    private final SlotKeeper memcached;
    private long published;

    Broadcaster(SharedTiers tiers, Catalog catalog) {
        this.tiers = tiers;
        this.catalog = catalog;
        Runnable announce = () -> publishProof(
                tiers.redis().ledger.map(), tiers.memcached().ledger.map(), List.of(), List.of());
        this.redis = new SlotKeeper(tiers.redis(), announce);
        this.memcached = new SlotKeeper(tiers.memcached(), announce);
    }

    /** Shared before local, or an instance could refill itself from the old shared entry. */
    public synchronized void invalidate(String region, List<CacheTier> caches, Collection<Object> keys) {
        if (caches.isEmpty()) {
            return;
        }
        for (List<Object> chunk : Chunks.of(List.copyOf(keys), SharedTiers.KEYS_PER_NOTICE)) {
            for (CacheTier tier : caches) {
                if (tier != CacheTier.NONE) {
                    (tier == CacheTier.REDIS ? redis : memcached)
                            .drop(tiers.names(region).of(chunk));
                }
            }
            publish(new Notice.Changed(sender, published + 1, region, chunk));
        }
    }

    /** Returns the nonces to their instances, along with any epochs that have moved. They prove all but these families. */
    public synchronized void prove(List<Nonce> nonces, Collection<String> except) {
        publishProof(redis.sync(), memcached.sync(), nonces, except);
    }

    private void publishProof(SlotMap inRedis, SlotMap inMemcached, List<Nonce> nonces, Collection<String> except) {
        publish(new Notice.Proof(
                sender,
                published + 1,
                catalog.view().revision(),
                inRedis.version(),
                inMemcached.version(),
                List.copyOf(except),
                nonces));
    }

    private void publish(Notice notice) {
        // Counted even if it fails, because it may have arrived. Receivers then see a gap, which is safe.
        published++;
        Waits.await(tiers.publish(notice), LIMIT, "Redis");
    }
}
