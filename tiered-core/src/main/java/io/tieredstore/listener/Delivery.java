package io.tieredstore.listener;

import io.tieredstore.support.Chore;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Calls one sink, one call at a time: retries, then parks. Later changes of a parked key are parked behind it, so that a
 * replay keeps their order. Whoever needs several steps to be one synchronizes on this.
 */
final class Delivery<T> {

    private static final Logger LOG = LoggerFactory.getLogger(Delivery.class);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(100);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);
    private static final String BEHIND = "Waits for an earlier change of the same key";
    private static final int REPLAY_PAGE = 20;

    private final Listener<T> listener;
    private final Parking parking;
    private final BooleanSupplier holdsLease;
    private final Consumer<String> onFailure;
    private long stamp;
    private boolean anyParked;
    private volatile boolean stopped;
    private volatile boolean overran;

    /** {@code term} counts the times that any instance has taken this listener. */
    Delivery(Listener<T> listener, Parking parking, long term, BooleanSupplier holdsLease, Consumer<String> onFailure) {
        this.onFailure = onFailure;
        this.listener = listener;
        this.parking = parking;
        this.holdsLease = holdsLease;
        this.stamp = term << 36;
        this.anyParked = !parking.after(0, 1).isEmpty();
    }

    /** Returns when each change is delivered or parked. Throws if this instance must stop. */
    synchronized void deliver(List<RawChange> changes) {
        Set<Long> blocked = anyParked && !changes.isEmpty() ? parking.blockedAmong(changes) : new HashSet<>();
        for (List<RawChange> chunk : Chunks.of(changes, listener.batchSize())) {
            var toPark = new ArrayList<Map.Entry<RawChange, String>>();
            List<RawChange> free = chunk.stream()
                    .filter(change -> !blocked.contains(change.keyHash()))
                    .toList();
            Optional<String> failure = free.isEmpty() ? Optional.empty() : callWithRetries(free);
            for (RawChange change : chunk) {
                // After a batch has failed, each change gets one call of its own, to find those at fault.
                Optional<String> own = blocked.contains(change.keyHash())
                        ? Optional.of(BEHIND)
                        : failure.isPresent() && free.size() > 1 ? call(List.of(change)) : failure;
                own.ifPresent(error -> {
                    blocked.add(change.keyHash());
                    toPark.add(Map.entry(change, error));
                });
            }
            park(toPark);
        }
    }

    private void park(List<Map.Entry<RawChange, String>> toPark) {
        if (!toPark.isEmpty()) {
            anyParked = true;
            parking.add(toPark);
            LOG.error(
                    "Listener '{}' has {} more parked changes. Listeners.parked() shows why, and replay() delivers them.",
                    listener.name(),
                    toPark.size());
        }
    }

    private Optional<String> callWithRetries(List<RawChange> changes) {
        Optional<String> failure = call(changes);
        Duration pause = FIRST_PAUSE;
        for (int attempt = 1; failure.isPresent() && attempt < listener.attempts(); attempt++) {
            Waits.pause(pause);
            pause = Collections.min(List.of(LONGEST_PAUSE, pause.multipliedBy(2)));
            failure = call(changes);
        }
        return failure;
    }

    /** The failure, if there is one. */
    private Optional<String> call(List<RawChange> changes) {
        long callStamp = nextStamp();
        try {
            listener.sink()
                    .accept(
                            changes.stream()
                                    .map(change -> change.typed(listener.fromRow()))
                                    .toList(),
                            callStamp);
            return Optional.empty();
        } catch (Exception | Error e) {
            // A call that was interrupted by a shutdown has not failed.
            checkMayDeliver();
            LOG.warn("Listener '{}' failed on {} changes", listener.name(), changes.size(), e);
            String error = Chore.describe(e);
            onFailure.accept(error);
            return Optional.of(error);
        } finally {
            overran = !holdsLease.getAsBoolean();
        }
    }

    private long nextStamp() {
        checkMayDeliver();
        return ++stamp;
    }

    private void checkMayDeliver() {
        if (stopped || !holdsLease.getAsBoolean()) {
            throw new TransientDataAccessResourceException(
                    "This instance is not sure that it still has listener '" + listener.name() + "'");
        }
    }

    /** Gives each parked change one more call, in order. */
    void replay() {
        var blocked = new HashSet<Long>();
        for (List<Parking.Entry> page = parking.after(0, REPLAY_PAGE); !page.isEmpty(); ) {
            synchronized (this) {
                for (Parking.Entry entry : page) {
                    if (!blocked.contains(entry.change().keyHash())) {
                        call(List.of(entry.change()))
                                .ifPresentOrElse(
                                        error -> {
                                            blocked.add(entry.change().keyHash());
                                            parking.noteFailure(entry, error);
                                        },
                                        () -> parking.remove(entry));
                    }
                }
                page = parking.after(page.get(page.size() - 1).id(), REPLAY_PAGE);
                anyParked = !page.isEmpty() || !blocked.isEmpty();
            }
        }
    }

    synchronized void beforeBackfill() {
        listener.sink().beforeBackfill(nextStamp());
    }

    /** Whether the last call ended after the lease had, so that it may have overwritten a successor's newer one. */
    boolean overran() {
        return overran;
    }

    void stop() {
        stopped = true;
    }
}
