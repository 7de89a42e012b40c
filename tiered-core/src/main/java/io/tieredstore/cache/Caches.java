package io.tieredstore.cache;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.model.CachePolicy;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Meters;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** This instance's regions, and what they share. */
public final class Caches implements AutoCloseable {

    private final CacheSettings settings;
    private final Catalog catalog;
    private final Meters meters;
    private final long instance = UUID.randomUUID().getLeastSignificantBits();
    private final SharedTiers tiers;
    private final NoticeReceiver receiver;
    private final LocalBudget budget;
    private final List<Auditor> auditors = new CopyOnWriteArrayList<>();
    private final Closer chores = new Closer();

    public Caches(CacheSettings settings, Catalog catalog, Meters meters) {
        this.settings = settings;
        this.catalog = catalog;
        this.meters = meters;
        this.tiers = new SharedTiers(catalog, settings);
        this.receiver = new NoticeReceiver(catalog, instance, tiers);
        // An eviction is told once and has no number, so one that was missed would leave no gap.
        tiers.subscribe(receiver::receive, receiver::clearLocal);
        this.budget = new LocalBudget(catalog, settings.localBytes());
        chores.add(Chore.every(Duration.ofSeconds(1), "local-cache-size", budget::tick));
        chores.add(Chore.every(Duration.ofSeconds(1), "auditor", () -> auditors.forEach(Auditor::tick)));
        Map.of("redis", tiers.redis(), "memcached", tiers.memcached())
                .forEach((name, tier) -> meters.gauge(
                        "tiered.cache.reachable",
                        "Share of a shared tier's keys whose server answers this instance",
                        tier::reachable,
                        "tier",
                        name));
    }

    /** The fleet's memcached servers as host:port, as this instance last read them: at most a second ago. */
    public List<String> memcachedServers() {
        return tiers.memcached().addresses();
    }

    /**
     * Changes the memcached servers of all instances, which follow within a second. Only the keys that move are lost.
     *
     * @throws InvalidDataAccessApiUsageException if one is not host:port
     */
    public void setMemcachedServers(List<String> servers) {
        tiers.memcached().replaceAddresses(servers);
    }

    /** Refuses a policy whose tier has no servers. */
    public void check(String entity, CachePolicy policy) {
        if (policy.tier() == CacheTier.MEMCACHED
                && settings.memcachedServers().isEmpty()
                && memcachedServers().isEmpty()) {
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
        auditors.add(new Auditor(region.name(), cache, settings.maxStaleness(), meters));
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
            budget.add(local);
            meters.gauge(
                    "tiered.cache.local.bytes",
                    "Estimated heap of the local cache",
                    local::bytes,
                    "entity",
                    region.name());
        }
        return cache;
    }

    public LocalBudget budget() {
        return budget;
    }

    /** What each of a region's tiers has of a key. Empty if this instance does not cache that region. */
    public Map<String, CacheHolding> holdings(String region, Object key) {
        return receiver.subscribers().stream()
                .filter(subscriber -> subscriber.region().name().equals(region))
                .findFirst()
                .map(subscriber -> subscriber.cache().holdings(key))
                .orElse(Map.of());
    }

    /** Identifies this instance in nonces and notices. */
    public long instance() {
        return instance;
    }

    /** Kills all that is cached of these families: here at once, and on other instances with their next proof. */
    public void evictAll(Collection<String> families) {
        catalog.moveEpochs(families);
        CatalogView view = catalog.view();
        receiver.subscribers().stream()
                .filter(subscriber -> families.contains(subscriber.region().name()))
                .forEach(subscriber -> subscriber.followEpoch(view));
    }

    public void clearLocal() {
        receiver.clearLocal();
    }

    /** Whether the Databus has dealt with all changes before one of this instance's nonces, and this instance has heard. */
    public boolean hasCaughtUp(Nonce nonce) {
        return receiver.hasCaughtUp(nonce);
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
        chores.close();
        tiers.close();
        receiver.close();
    }
}
