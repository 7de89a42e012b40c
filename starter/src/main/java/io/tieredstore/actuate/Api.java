package io.tieredstore.actuate;

import io.tieredstore.annotation.ShardPeriod;
import io.tieredstore.catalog.EntityMode;
import io.tieredstore.ops.TieredOperations;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/** What each path of the endpoint does with {@link TieredOperations}. */
final class Api {

    private static final int PARKED_LISTED = 50;
    private static final int AUDIT_LISTED = 50;

    record ListenerView(
            String name,
            boolean running,
            long parked,
            boolean backfilling,
            int tablesDone,
            int tables,
            long lagMillis,
            List<Disclosure.ParkedView> oldestParked) {}

    private final Disclosure shown;

    Api(Disclosure shown) {
        this.shown = shown;
    }

    /** None of these changes anything. */
    Routes reads() {
        return new Routes()
                .add("activity", "", (store, in) -> store.activity())
                .add("slow-queries", "", (store, in) -> store.slowQueries())
                .add(
                        "findings",
                        "",
                        (store, in) -> Collections.singletonMap(
                                "report", store.latestInspection().orElse(null)))
                .add("listeners", "", (store, in) -> listeners(store))
                .add("shards", "", (store, in) -> store.shardMap())
                .add("locate", "entity id", (store, in) -> shown.of(store.locate(in.text("entity"), in.text("id"))))
                .add(
                        "jobs",
                        "",
                        (store, in) -> store.jobs().stream().map(shown::of).toList())
                .add("job", "id", (store, in) -> shown.of(store.job(in.longNumber("id"))))
                .add("job-kinds", "", (store, in) -> Tasks.describe())
                .add("dropped", "", (store, in) -> store.dropped())
                .add(
                        "audit",
                        "limit",
                        (store, in) -> store.auditTrail(in.has("limit") ? in.number("limit") : AUDIT_LISTED).stream()
                                .map(shown::of)
                                .toList())
                .add("modes", "", (store, in) -> store.modes())
                .add("local-cache", "", (store, in) -> store.localCacheSize())
                .add(
                        "capacity",
                        "rowsPerYear period years",
                        (store, in) -> store.capacity(
                                in.longNumber("rowsPerYear"),
                                in.choice("period", ShardPeriod.class),
                                in.has("years") ? in.number("years") : 1))
                .add("missing-sql", "from to", (store, in) -> store.missingSql(in.day("from"), in.day("to")));
    }

    /** A dry run and an inspection change no data, but can be work for the servers. */
    Routes writes() {
        return new Routes()
                .add("inspect", "", (store, in) -> store.inspect())
                .add("plan", (store, in) -> store.plan(Tasks.read(in)))
                .add(
                        "start",
                        (store, in) -> shown.of(
                                in.has(Tasks.PACE)
                                        ? store.start(Tasks.read(in), in.number(Tasks.PACE))
                                        : store.start(Tasks.read(in))))
                .add("approve", "id", (store, in) -> shown.of(store.approve(in.longNumber("id"))))
                .add("cancel", "id", (store, in) -> shown.of(store.cancel(in.longNumber("id"))))
                .add(
                        "throttle",
                        "id " + Tasks.PACE,
                        (store, in) -> shown.of(store.throttle(in.longNumber("id"), in.number(Tasks.PACE))))
                .addCommand(
                        "reshard",
                        "entity shards",
                        (store, in) -> store.reshard(in.text("entity"), in.number("shards")))
                .addCommand(
                        "degrade",
                        "entity mode",
                        (store, in) -> store.degrade(in.text("entity"), in.choice("mode", EntityMode.class)))
                .addCommand(
                        "resize-local-cache",
                        "size",
                        (store, in) -> store.resizeLocalCache(
                                in.has("size") ? in.parse("size", Api::bytes, "a size, such as 256MB") : null))
                .addCommand("rebuild-index", "index", (store, in) -> store.rebuildIndex(in.text("index")))
                .addCommand("replay", "listener", (store, in) -> store.replay(in.text("listener")))
                .addCommand("backfill", "listener", (store, in) -> store.backfill(in.text("listener")))
                .add(
                        "discard",
                        "listener id",
                        (store, in) -> Map.of("discarded", store.discard(in.text("listener"), in.text("id"))))
                .add(
                        "discard-gaps",
                        "listener",
                        (store, in) -> Map.of("discarded", store.discard(in.text("listener"), null)));
    }

    private List<ListenerView> listeners(TieredOperations store) {
        var views = new ArrayList<ListenerView>();
        store.listeners()
                .forEach((name, status) -> views.add(new ListenerView(
                        name,
                        status.running(),
                        status.parked(),
                        status.backfilling(),
                        status.tablesDone(),
                        status.tables(),
                        status.lag().toMillis(),
                        status.parked() == 0
                                ? List.of()
                                : store.parked(name, PARKED_LISTED).stream()
                                        .map(shown::of)
                                        .toList())));
        return views;
    }

    // A bare number would be bytes, which nobody means.
    private static long bytes(String size) {
        Assert.isTrue(!size.matches("[1-9]\\d*"), "No unit");
        return DataSize.parse(size).toBytes();
    }
}
