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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the channel's notices to this instance's regions, in order, on a thread of its own. */
final class NoticeReceiver implements AutoCloseable {

    /** A region, and the catalog revision from which a leader knows to invalidate it. */
    record Subscriber(Region region, ReadThrough<?> cache, Freshness freshness, long revision) {}

    private static final Logger LOG = LoggerFactory.getLogger(NoticeReceiver.class);
    private static final int MAX_QUEUED = 4096;
    private static final int MAX_LEADERS_REMEMBERED = 4096;

    private final Catalog catalog;
    private final long instance;
    private final long memcachedId;
    private final ConcurrentMap<String, Subscriber> subscribers = new ConcurrentHashMap<>();
    private final Map<Long, Long> lastNumbers = new HashMap<>();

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

    NoticeReceiver(Catalog catalog, long instance, long memcachedId) {
        this.catalog = catalog;
        this.instance = instance;
        this.memcachedId = memcachedId;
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
            subscribers.values().forEach(subscriber -> subscriber.cache().clearLocal());
        }
        lastNumbers.merge(notice.sender(), notice.number(), Math::max);
    }

    private void prove(Notice.Proof proof) {
        proof.nonces().stream().filter(nonce -> nonce.instance() == instance).forEach(returned);
        CatalogView view = catalog.view().revision() < proof.revision() ? catalog.refresh() : catalog.view();
        for (Subscriber subscriber : subscribers.values()) {
            Region region = subscriber.region();
            if (subscriber.freshness().advanceEpoch(view.epochs().getOrDefault(region.name(), 0L))) {
                subscriber.cache().clearLocal();
            }
            if (region.sources().stream().anyMatch(family -> proof.except().contains(family.name()))) {
                continue;
            }
            boolean sameServers = region.policy().tier() != CacheTier.MEMCACHED || proof.memcached() == memcachedId;
            for (Nonce nonce : proof.nonces()) {
                if (nonce.instance() == instance && proof.revision() >= subscriber.revision() && sameServers) {
                    List<String> needed = region.sources().stream()
                            .flatMap(family -> family.databases().stream())
                            .toList();
                    subscriber.freshness().prove(nonce.database(), nonce.sentAt(), needed);
                }
            }
        }
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
