package io.tieredstore.cache;

import io.tieredstore.annotation.CacheTier;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.support.Chore;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the channel's notices to this instance's regions, in order, on a thread of its own. */
final class NoticeReceiver implements AutoCloseable {

    /** A region, and the catalog revision from which a leader knows to invalidate it. */
    record Subscriber(Region region, ReadThrough<?> cache, Freshness freshness, long revision) {
        synchronized void followEpoch(CatalogView view) {
            if (freshness.advanceEpoch(view.epochs().getOrDefault(region.name(), 0L))) {
                cache.clearLocal();
            }
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(NoticeReceiver.class);
    private static final int MAX_QUEUED = 4096;
    private static final int MAX_LEADERS_REMEMBERED = 4096;

    private final Catalog catalog;
    private final long instance;
    private final SharedTiers tiers;
    private final SlotFollower redis;
    private final SlotFollower memcached;
    private final ConcurrentMap<String, Subscriber> subscribers = new ConcurrentHashMap<>();
    private final Map<Long, Long> lastNumbers = new HashMap<>();

    private final Map<String, Long> caughtUp = new ConcurrentHashMap<>();
    private long newestRevision;
    private volatile Consumer<Nonce> returned = nonce -> {};

    // What overflows is discarded, and then shows as a gap.
    private final ExecutorService thread = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(MAX_QUEUED),
            Chore.threads("notices"),
            new ThreadPoolExecutor.DiscardPolicy());

    NoticeReceiver(Catalog catalog, long instance, SharedTiers tiers) {
        this.catalog = catalog;
        this.instance = instance;
        this.tiers = tiers;
        this.redis = new SlotFollower(tiers.redis());
        this.memcached = new SlotFollower(tiers.memcached());
    }

    void add(Subscriber subscriber) {
        subscribers.put(subscriber.region().name(), subscriber);
    }

    void onReturn(Consumer<Nonce> listener) {
        returned = listener;
    }

    Collection<Subscriber> subscribers() {
        return subscribers.values();
    }

    boolean hasCaughtUp(Nonce nonce) {
        Long sentAt = caughtUp.get(nonce.database());
        return sentAt != null && sentAt - nonce.sentAt() >= 0;
    }

    void clearLocal() {
        subscribers.values().forEach(subscriber -> subscriber.cache().clearLocal());
    }

    void receive(byte[] message) {
        thread.execute(() -> {
            try {
                apply(Notice.decode(message));
            } catch (RuntimeException e) {
                LOG.debug("A notice was not applied", e);
            }
        });
    }

    private void apply(Notice notice) {
        if (notice.number() > 0) {
            checkForGap(notice);
        }
        if (notice instanceof Notice.Proof proof) {
            prove(proof);
        } else if (notice instanceof Notice.Changed changed && changed.sender() != instance) {
            Subscriber subscriber = subscribers.get(changed.region());
            if (subscriber != null) {
                subscriber.cache().invalidateLocal(changed.keys());
            }
        }
    }

    // A new leader counts as a gap too: the last notices of the one before may have been missed.
    private void checkForGap(Notice notice) {
        if (lastNumbers.size() > MAX_LEADERS_REMEMBERED) {
            lastNumbers.clear();
        }
        Long last = lastNumbers.get(notice.sender());
        if (last == null || notice.number() > last + 1) {
            clearLocal();
        }
        lastNumbers.merge(notice.sender(), notice.number(), Math::max);
    }

    private void prove(Notice.Proof proof) {
        proof.nonces().stream().filter(nonce -> nonce.instance() == instance).forEach(returned);
        // A leader that is cut off from the catalog may not know that a table has moved, and its successor does.
        newestRevision = Math.max(newestRevision, proof.revision());
        CatalogView view = catalog.view().revision() < newestRevision ? catalog.refresh() : catalog.view();
        redis.advanceTo(proof.redis()).ifPresent(lost -> forget(CacheTier.REDIS, lost));
        memcached.advanceTo(proof.memcached()).ifPresent(lost -> forget(CacheTier.MEMCACHED, lost));
        for (Subscriber subscriber : subscribers.values()) {
            Region region = subscriber.region();
            subscriber.followEpoch(view);
            if (region.sources().stream().anyMatch(family -> proof.except().contains(family.name()))) {
                continue;
            }
            long slotsVersion = region.policy().tier() == CacheTier.MEMCACHED ? proof.memcached() : proof.redis();
            for (Nonce nonce : proof.nonces()) {
                if (nonce.instance() == instance && proof.revision() >= subscriber.revision()) {
                    List<String> needed = region.sources().stream()
                            .flatMap(family -> family.databases().stream())
                            .toList();
                    subscriber
                            .freshness()
                            .prove(nonce.database(), new Freshness.Proof(nonce.sentAt(), slotsVersion), needed);
                }
            }
        }
        for (Nonce nonce : proof.nonces()) {
            if (nonce.instance() == instance && proof.except().isEmpty() && !hasCaughtUp(nonce)) {
                caughtUp.put(nonce.database(), nonce.sentAt());
            }
        }
    }

    private void forget(CacheTier tier, Predicate<byte[]> lost) {
        for (Subscriber subscriber : subscribers.values()) {
            if (subscriber.region().policy().tier() == tier) {
                SharedKeys names = tiers.names(subscriber.region().name());
                LocalTier<?> local = subscriber.cache().local();
                if (local != null) {
                    local.clear(key -> lost.test(names.of(key)));
                }
            }
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
