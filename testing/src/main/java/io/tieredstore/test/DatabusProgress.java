package io.tieredstore.test;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.cache.Caches;
import io.tieredstore.cache.Nonce;
import io.tieredstore.databus.Heartbeats;
import io.tieredstore.engine.Engine;
import io.tieredstore.listener.Subscriptions;
import io.tieredstore.sql.Database;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Learns how far the caches and the listeners have come by sending nonces down the binlog behind the changes. */
final class DatabusProgress {
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final Duration RESEND_AFTER = Duration.ofMillis(200);

    private final Caches caches;
    private final Database database;
    private final Subscriptions listeners;
    private final Map<String, Long> reached = new ConcurrentHashMap<>();
    private final AtomicLong batchesWithChanges = new AtomicLong();

    DatabusProgress(Engine engine) {
        this.caches = engine.infrastructure().caches();
        this.database = engine.infrastructure().catalog().identity().home();
        this.listeners = engine.subscriptions();
        listeners.onDelivered(this::note);
    }

    private void note(String listener, List<BinlogEvent> events) {
        Map<Boolean, List<BinlogEvent>> byIsNonce = events.stream()
                .collect(Collectors.partitioningBy(event -> event instanceof BinlogEvent.Row row && row.isHeartbeat()));
        // Counted first, so that whoever sees the nonce also sees that it had changes with it.
        if (!byIsNonce.getOrDefault(false, List.of()).isEmpty()) {
            batchesWithChanges.incrementAndGet();
        }
        byIsNonce.getOrDefault(true, List.of()).stream()
                .flatMap(row -> Heartbeats.read((BinlogEvent.Row) row).stream())
                .filter(nonce -> nonce.instance() == caches.instance())
                .forEach(nonce -> reached.merge(listener, nonce.sentAt(), Math::max));
    }

    boolean hasListeners() {
        return !listeners.names().isEmpty();
    }

    /** A listener may write, so this goes on until a nonce has passed with no change before it. */
    void await() {
        long start = System.nanoTime();
        long before;
        do {
            before = batchesWithChanges.get();
            awaitNonce(start);
        } while (batchesWithChanges.get() != before);
    }

    private void awaitNonce(long start) {
        Nonce first = send();
        Nonce last = first;
        for (List<String> behind = behind(first); !behind.isEmpty(); behind = behind(first)) {
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new IllegalStateException(
                        "After " + PATIENCE.toSeconds() + " s the Databus has not caught up for " + behind
                                + ". Look for an open transaction that locks a changed row, and for a listener that hangs or keeps causing changes.");
            }
            // A nonce is lost if the Databus has not started yet, and counts for nothing while a row is locked.
            if (System.nanoTime() - last.sentAt() > RESEND_AFTER.toNanos()) {
                last = send();
            }
            Waits.pause(Duration.ofMillis(1));
        }
    }

    private Nonce send() {
        var nonce = new Nonce(caches.instance(), database.name(), System.nanoTime());
        database.control().execute(Heartbeats.write(nonce.instance(), nonce.sentAt()));
        return nonce;
    }

    private List<String> behind(Nonce nonce) {
        return Stream.concat(
                        caches.hasCaughtUp(nonce) && caches.areProven() ? Stream.empty() : Stream.of("the caches"),
                        listeners.names().stream()
                                .filter(name -> reached.getOrDefault(name, Long.MIN_VALUE) < nonce.sentAt()))
                .toList();
    }
}
