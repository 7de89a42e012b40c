package io.tieredstore.listener;

import static java.util.Objects.requireNonNull;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.BinlogFollower;
import io.tieredstore.binlog.Capture;
import io.tieredstore.binlog.Sources;
import io.tieredstore.binlog.Trouble;
import io.tieredstore.binlog.VisibilityBarrier;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.Election;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One instance's time with one listener. It has an engine of its own on each of the entity's servers, so a slow listener
 * holds up only itself, with no more in memory than the engines' queues.
 */
final class Subscription<T> implements Election.Term {

    /** In place of the checkpoint of a server that has left the store, once the listener has had a gap for it. */
    private static final String GONE = "gone";

    private static final int SMALLEST_BATCH = 50;
    private static final Duration PACE = Duration.ofMillis(25);

    private final Listener<T> listener;
    private final Requests requests;
    private final long term;
    private final long failovers;

    private final AtomicReference<Health> health;
    private final Delivery<T> delivery;
    private final Backfill backfill;
    private final Map<String, BinlogFollower> followers = new ConcurrentSkipListMap<>();
    private final Catalog catalog;
    private final Handovers handovers;
    private final Consumer<List<BinlogEvent>> delivered;
    private final Set<String> goneAndReported = ConcurrentHashMap.newKeySet();
    private final List<String> gone;
    private long sourcesAsOf;
    private final List<Chore> chores = new ArrayList<>();
    private volatile String replayed;

    Subscription(
            Listener<T> listener,
            Catalog catalog,
            String stored,
            BooleanSupplier holdsLease,
            Consumer<List<BinlogEvent>> delivered) {
        this.delivered = delivered;
        var state = SubscriptionState.parse(stored);
        this.listener = listener;
        this.requests = new Requests(catalog, listener.name());
        this.failovers = catalog.identity().home().primary().term();
        this.term = state.nextTerm(failovers);

        this.health = new AtomicReference<>(state.health());
        this.delivery = new Delivery<>(listener, new Parking(catalog, listener), term, holdsLease, this::noteError);
        this.backfill = new Backfill(listener, catalog, delivery, state.backfill());
        this.replayed = state.replayed();
        this.catalog = catalog;
        this.handovers = new Handovers(listener.entity().name());
        followSources(source -> stored.isEmpty()
                ? ""
                : state.checkpoints().getOrDefault(source.primary().first().name(), source.checkpoint()));
        this.gone = Sources.gone(catalog, listener.entity().name());
        gone.stream()
                .filter(server ->
                        stored.isEmpty() || GONE.equals(state.checkpoints().get(server)))
                .forEach(goneAndReported::add);
        if (stored.isEmpty()) {
            followers.values().forEach(BinlogFollower::startHereIfNew);
        }
    }

    /** Adds a reader for each server that has none yet. */
    private void followSources(Function<Sources.Source, String> checkpoint) {
        long revision = catalog.view().revision();
        String entity = listener.entity().name();
        for (Sources.Source source : Sources.of(catalog, entity)) {
            Database server = source.primary().first();
            if (!followers.containsKey(server.name())) {
                followers.put(
                        server.name(),
                        new BinlogFollower(
                                "Listener '" + listener.name() + "'",
                                source.primary(),
                                new Capture(entity, PACE, Math.max(SMALLEST_BATCH, listener.batchSize())),
                                catalog,
                                checkpoint.apply(source),
                                handovers.inOrder(server, events -> handle(server.name(), events))));
            }
        }
        sourcesAsOf = revision;
        health.updateAndGet(known -> known.on(followers.keySet()));
    }

    static boolean reachesAnyServer(Listener<?> listener, Catalog catalog) {
        String entity = listener.entity().name();
        return catalog.tables(entity).databases().stream()
                .distinct()
                .map(name -> catalog.databases().get(name, entity))
                .anyMatch(Database::isUp);
    }

    private void noteError(String error) {
        health.updateAndGet(known -> known.failing(error));
    }

    private void handle(String server, List<BinlogEvent> events) {
        TableFamily family = listener.entity().family();
        var batch = ChangeBatch.of(events, family, catalog.tables(family.name())::mayOwn, this::noteError);
        VisibilityBarrier.await(family, batch.rows(), Database::listeners);
        synchronized (delivery) {
            backfill.noteChanges(batch.changes());
            delivery.deliver(batch.changes());
        }
        if (listener.backfill() && batch.hasGap()) {
            requests.make(Requests.Kind.BACKFILL);
        }
        batch.nonces().forEach(backfill::noteNonce);
        delivered.accept(events);
        if (events.get(events.size() - 1) instanceof BinlogEvent.Row last) {
            health.updateAndGet(known -> known.reaching(server, last.time()));
        }
    }

    @Override
    public void tick() {
        if (chores.isEmpty()) {
            requests.noteDefinition(listener.sink().definition());
            chores.add(Chore.every(Duration.ofSeconds(1), "backfill-" + listener.name(), this::backfillIfAsked));
            chores.add(Chore.every(Duration.ofSeconds(1), "replay-" + listener.name(), this::replayIfAsked));
        }
        if (sourcesAsOf != catalog.view().revision()) {
            followSources(Sources.Source::checkpoint);
        }
        // One server being down must not keep the others' engines from starting.
        RuntimeException failure = null;
        for (BinlogFollower follower : followers.values()) {
            try {
                follower.tick();
            } catch (RuntimeException e) {
                failure = e;
            }
            follower.trouble().map(Trouble::reason).ifPresent(this::noteError);
        }
        if (failure != null) {
            throw failure;
        }
    }

    private void backfillIfAsked() {
        reportGoneServers();
        synchronized (delivery) {
            listener.sink().checkIntact(() -> requests.make(Requests.Kind.BACKFILL));
        }
        backfill.runFor(requests.latest(Requests.Kind.BACKFILL));
    }

    private void reportGoneServers() {
        if (!goneAndReported.containsAll(gone)) {
            handle(gone.get(0), List.of(new BinlogEvent.Gap(true)));
            goneAndReported.addAll(gone);
        }
    }

    private void replayIfAsked() {
        String request = requests.latest(Requests.Kind.REPLAY);
        if (!request.equals(replayed)) {
            delivery.replay();
            replayed = request;
        }
    }

    @Override
    public boolean givesWay() {
        return !reachesAnyServer(listener, catalog);
    }

    @Override
    public String state() {
        var checkpoints = new TreeMap<String, String>();
        goneAndReported.forEach(server -> checkpoints.put(server, GONE));
        followers.forEach((name, follower) -> checkpoints.put(name, follower.checkpoint()));
        return new SubscriptionState(
                        SubscriptionState.FORMAT,
                        term,
                        failovers,
                        checkpoints,
                        backfill.progress(),
                        replayed,
                        requireNonNull(health.get()))
                .toJson();
    }

    @Override
    public void close() {
        delivery.stop();
        chores.forEach(Chore::close);
        followers.values().forEach(BinlogFollower::close);
        if (listener.backfill() && delivery.overran()) {
            requests.make(Requests.Kind.BACKFILL);
        }
    }
}
