package io.tieredstore.listener;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Election;
import io.tieredstore.catalog.Leases;
import io.tieredstore.model.Keys;
import io.tieredstore.model.Storage;
import io.tieredstore.support.Closer;
import io.tieredstore.support.Meters;
import io.tieredstore.support.TieredConfigurationException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** The listeners that this instance has, each of which it stands ready to serve. */
public final class Subscriptions implements Listeners, AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Subscriptions.class);
    private static final int MAX_LISTED = 1000;

    private final Catalog catalog;
    private final Meters meters;
    private final boolean databusEnabled;
    private final Map<String, Listener<?>> listeners = new ConcurrentSkipListMap<>();
    private final Closer elections = new Closer();
    private volatile BiConsumer<String, List<BinlogEvent>> delivered = (listener, events) -> {};

    public Subscriptions(Catalog catalog, Meters meters, boolean databusEnabled) {
        this.catalog = catalog;
        this.meters = meters;
        this.databusEnabled = databusEnabled;
    }

    /** A listener that is new to the catalog gets every change from this call on. */
    public void add(Listener<?> listener) {
        String name = listener.name();
        if (!databusEnabled) {
            throw new TieredConfigurationException(
                    "Listener '" + name + "' needs the Databus.", "Remove tiered.databus.enabled=false.");
        }
        if (listeners.putIfAbsent(name, listener) != null) {
            throw new TieredConfigurationException(
                    "Two listeners are named '" + name + "'.", "Give one another @OnChange(name = ...).");
        }
        String entity = catalog.settings()
                .getOrPut("entity-of:" + name, listener.entity().name());
        if (!entity.equals(listener.entity().name())) {
            throw new TieredConfigurationException(
                    "Listener '" + name + "' has a position in the changes of '" + entity + "'.",
                    "Give it another name for another entity.");
        }
        var leases = new Leases(catalog);
        if (lease(listener).map(Leases.Lease::state).orElse("").isEmpty()) {
            leases.acquire(listener.lease(), Duration.ofSeconds(30)).ifPresent(state -> {
                leases.release(
                        listener.lease(),
                        new Subscription<>(listener, catalog, state, () -> false, events -> {}).state());
                LOG.info("Listener '{}' starts with the changes from now on", name);
            });
        }
        if (listener.backfill()) {
            new Requests(catalog, name).makeOnce(Requests.Kind.BACKFILL);
        }
        meters.gauge(
                "tiered.listener.parked",
                "Changes that wait for a replay",
                new Parking(catalog, listener)::count,
                "listener",
                name);
    }

    /** Tells the observer each time that a listener, given by its name, has dealt with events on this instance. */
    public void onDelivered(BiConsumer<String, List<BinlogEvent>> observer) {
        delivered = observer;
    }

    public void start() {
        listeners
                .values()
                .forEach(listener -> elections.add(new Election(
                        catalog,
                        listener.lease(),
                        () -> Subscription.reachesAnyServer(listener, catalog),
                        (election, state) -> new Subscription<>(
                                listener,
                                catalog,
                                state,
                                election::isSure,
                                events -> delivered.accept(listener.name(), events)))));
    }

    @Override
    public Set<String> names() {
        return Collections.unmodifiableSet(listeners.keySet());
    }

    @Override
    public Status status(String name) {
        Listener<?> listener = get(name);
        Optional<Leases.Lease> lease = lease(listener);
        var state = SubscriptionState.parse(lease.map(Leases.Lease::state).orElse(""));
        Backfill.Progress progress = state.backfill();
        Health health = state.health();
        boolean begun = progress.request().equals(new Requests(catalog, name).latest(Requests.Kind.BACKFILL));
        return new Status(
                lease.map(Leases.Lease::held).orElse(false),
                new Parking(catalog, listener).count(),
                !begun || !progress.finished(),
                begun ? progress.tablesDone() : 0,
                progress.tables(),
                health.lag(Instant.now()),
                health.error().isEmpty() ? null : health.error(),
                health.error().isEmpty() ? null : Instant.ofEpochMilli(health.errorAt()));
    }

    private Optional<Leases.Lease> lease(Listener<?> listener) {
        return new Leases(catalog).find(listener.lease());
    }

    @Override
    public List<ParkedChange> parked(String name, int limit) {
        if (limit < 1 || limit > MAX_LISTED) {
            throw new InvalidDataAccessApiUsageException("The limit is " + limit + ". Use 1 to " + MAX_LISTED + ".");
        }
        return new Parking(catalog, get(name))
                .after(0, limit).stream()
                        .map(entry -> new ParkedChange(
                                entry.change().kind, entry.change().key, entry.change().time, entry.error()))
                        .toList();
    }

    @Override
    public void replay(String name) {
        new Requests(catalog, get(name).name()).make(Requests.Kind.REPLAY);
    }

    @Override
    public int discard(String name, @Nullable Object key) {
        Listener<?> listener = get(name);
        Storage storage = listener.entity().id().column().storage();
        Optional<Long> hash = key == null
                ? Optional.of(0L)
                : Keys.parse(key.toString(), storage).map(Keys::hash);
        return hash.map(new Parking(catalog, listener)::removeAll).orElse(0);
    }

    @Override
    public void backfill(String name) {
        new Requests(catalog, get(name).name()).make(Requests.Kind.BACKFILL);
    }

    private Listener<?> get(String name) {
        Listener<?> listener = listeners.get(name);
        if (listener == null) {
            throw new InvalidDataAccessApiUsageException("No listener has that name. Use one of " + names() + ".");
        }
        return listener;
    }

    /** Stops delivering and hands over. It can be started again. */
    @Override
    public void close() {
        elections.close();
    }
}
