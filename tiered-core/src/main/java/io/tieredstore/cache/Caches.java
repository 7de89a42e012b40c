package io.tieredstore.cache;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.support.Meters;
import io.tieredstore.support.TieredConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** This instance's regions, and what they share. */
public final class Caches implements AutoCloseable {

    private final CacheSettings settings;
    private final Catalog catalog;
    private final Meters meters;
    private final long instance = UUID.randomUUID().getLeastSignificantBits();
    private final SharedTiers tiers;
    private final NoticeReceiver receiver;

    public Caches(CacheSettings settings, Catalog catalog, Meters meters) {
        this.settings = settings;
        this.catalog = catalog;
        this.meters = meters;
        this.tiers = new SharedTiers(catalog.identity().id(), settings.redis(), settings.memcachedServers());
        this.receiver = new NoticeReceiver(catalog, instance, tiers.memcachedId());
        tiers.subscribe(receiver::receive);
    }

    /** Refuses a policy whose tier has no servers. */
    public void check(String entity, CachePolicy policy) {
        if (policy.tier() == CacheTier.MEMCACHED && tiers.get(CacheTier.MEMCACHED) == null) {
            throw new TieredConfigurationException(
                    "'" + entity + "' is cached in memcached, but no server is configured.",
                    "Set tiered.memcached.servers, or tiered.entities." + entity + ".cache.tier=redis.");
        }
    }

    /** Opens a region whose family is registered in the catalog. */
    public synchronized <V> ReadThrough<V> open(Region region, Values<V> values) {
        CacheTier tier = region.policy().tier();
        var freshness = new Freshness(settings.maxStaleness());
        var announcer = new WriteAnnouncer(tiers, instance, region.name(), tier);
        var cache = new ReadThrough<>(
                region, values, tiers.get(tier), freshness, tiers.names(region.name()), announcer::announce);
        receiver.add(new NoticeReceiver.Subscriber(
                region, cache, freshness, catalog.view().revision()));
        shareLocalBytes();
        meters.gauge(
                "tiered.cache.proven",
                "1 while the caches are proven fresh, and so fully in use",
                () -> cache.isProven() ? 1 : 0,
                "entity",
                region.name());
        meters.gauge(
                "tiered.cache.proof.age",
                "Seconds since the moment up to which the caches are proven fresh",
                freshness::secondsSinceProof,
                "entity",
                region.name());
        LocalTier<V> local = cache.local();
        if (local != null) {
            meters.gauge(
                    "tiered.cache.local.bytes",
                    "Estimated heap of the local cache",
                    local::bytes,
                    "entity",
                    region.name());
        }
        return cache;
    }

    private void shareLocalBytes() {
        var locals = new ArrayList<LocalTier<?>>();
        receiver.subscribers()
                .forEach(subscriber ->
                        Optional.ofNullable(subscriber.cache().local()).ifPresent(locals::add));
        locals.forEach(local -> local.limitTo(settings.localBytes() / locals.size()));
    }

    /** Identifies this instance in nonces and notices. */
    public long instance() {
        return instance;
    }

    public boolean areProven() {
        return receiver.subscribers().stream()
                .allMatch(subscriber -> subscriber.cache().isProven());
    }

    /** INFO from each Redis server that takes writes. */
    public List<Properties> redisInfo() {
        return tiers.redisInfo();
    }

    /** Tells the listener of each of this instance's nonces that comes back. */
    public void onNonceReturned(Consumer<Nonce> listener) {
        receiver.onReturn(listener);
    }

    /** Whether this instance can send notices now, as a Databus leader must. It sends an empty one. */
    public boolean canBroadcast() {
        return tiers.publish(new Notice.Changed(instance, 0, "", List.of()))
                .thenApply(sent -> true)
                .completeOnTimeout(false, 1, TimeUnit.SECONDS)
                .exceptionally(failure -> false)
                .join();
    }

    public Broadcaster newBroadcaster() {
        return new Broadcaster(tiers, catalog);
    }

    @Override
    public void close() {
        tiers.close();
        receiver.close();
    }
}
