package io.tieredstore.cache;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** One Databus leader's voice: invalidates for all instances, then vouches for it. A call that fails can be repeated. */
public final class Broadcaster {

    private static final Duration LIMIT = Duration.ofSeconds(30);

    private final SharedTiers tiers;
    private final Catalog catalog;
    private final long sender = UUID.randomUUID().getLeastSignificantBits();
    private final Map<CacheTier, String> incarnations = new EnumMap<>(CacheTier.class);
    private long published;

    Broadcaster(SharedTiers tiers, Catalog catalog) {
        this.tiers = tiers;
        this.catalog = catalog;
    }

    /** Shared before local, or an instance could refill itself from the old shared entry. */
    public void invalidate(String region, List<CacheTier> caches, Collection<Object> keys) {
        if (caches.isEmpty()) {
            return;
        }
        for (List<Object> chunk : Chunks.of(List.copyOf(keys), SharedTiers.KEYS_PER_NOTICE)) {
            for (CacheTier tier : caches) {
                Waits.await(tiers.drop(tier, tiers.names(region).of(chunk)), LIMIT, "the shared cache");
            }
            publish(new Notice.Changed(sender, published + 1, region, chunk));
        }
    }

    /** Returns the nonces to their instances, along with any epochs that have moved. They prove all but these families. */
    public void prove(List<Nonce> nonces, Collection<String> except) {
        checkIncarnation(CacheTier.REDIS);
        checkIncarnation(CacheTier.MEMCACHED);
        publish(new Notice.Proof(
                sender, published + 1, catalog.view().revision(), tiers.memcachedId(), List.copyOf(except), nonces));
    }

    // A restarted Redis may have loaded an older file, and a changed list of memcached servers brings back old entries.
    private void checkIncarnation(CacheTier tier) {
        String current = tiers.incarnation(tier);
        if (current.equals(incarnations.get(tier))) {
            return;
        }
        String setting = "incarnation:" + tier;
        if (!catalog.setting(setting).orElse("").equals(current)) {
            catalog.moveEpochs(catalog.refresh().families().values().stream()
                    .filter(family -> family.caches().contains(tier))
                    .map(family -> family.family().name())
                    .toList());
            catalog.putSetting(setting, current);
        }
        catalog.refresh();
        incarnations.put(tier, current);
    }

    private void publish(Notice notice) {
        // Counted even if it fails, because it may have arrived. Receivers then see a gap, which is safe.
        published++;
        Waits.await(tiers.publish(notice), LIMIT, "Redis");
    }
}
