package io.tieredstore.monitor;

import io.tieredstore.catalog.Catalog;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Replicas;
import io.tieredstore.support.Meters;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongConsumer;

/** Watches this instance's databases and repository calls. */
public final class Monitor implements AutoCloseable {

    private final String instance = UUID.randomUUID().toString();
    private final Catalog catalog;
    private final Meters meters;
    private final RepositoryCalls calls;
    private final SlowQueries slowQueries;
    private final Pings pings = new Pings();

    public Monitor(Catalog catalog, Meters meters, Duration slowQuery) {
        this.catalog = catalog;
        this.meters = meters;
        this.calls = new RepositoryCalls(meters);
        this.slowQueries = new SlowQueries(slowQuery, calls);
        catalog.databases().all().forEach(this::watch);
    }

    private void watch(Database database) {
        watch(database, "work", database.work());
        watch(database, "transactions", database.transactions());
        watch(database, "groups", database.groups());
        // Its statements are the library's own, and some of them wait on purpose.
        measure(database, "control", database.control());
        int number = 0;
        for (Replicas.Replica replica : database.replicas().all()) {
            watch(database, "replica-" + ++number, replica.pool());
            meters.gauge(
                    "tiered.replica.lag",
                    "Seconds since this instance wrote the newest heartbeat that the replica shows",
                    () -> replica.lag().map(lag -> lag.toNanos() / 1e9).orElse(Double.NaN),
                    "database",
                    database.name(),
                    "replica",
                    Integer.toString(number));
        }
    }

    private void watch(Database database, String purpose, Pool pool) {
        measure(database, purpose, pool);
        LongConsumer latency = meters.timer(
                "tiered.sql.latency", "Time of one round trip to MySQL", "database", database.name(), "pool", purpose);
        pool.observeWith((nanos, sql) -> {
            latency.accept(nanos);
            slowQueries.note(database, nanos, sql);
        });
    }

    private void measure(Database database, String purpose, Pool pool) {
        String[] tags = {"database", database.name(), "pool", purpose};
        meters.gauge(
                "tiered.pool.active", "Connections in use", () -> pool.usage().active(), tags);
        meters.gauge(
                "tiered.pool.idle",
                "Open connections that are not in use",
                () -> pool.usage().idle(),
                tags);
        meters.gauge("tiered.pool.max", "Most connections", () -> pool.usage().max(), tags);
        meters.gauge(
                "tiered.pool.waiting",
                "Calls that wait for a connection",
                () -> pool.usage().waiting(),
                tags);
    }

    public Activity activity() {
        return Activity.of(instance, meters);
    }

    public RepositoryCalls calls() {
        return calls;
    }

    /** The method that has spent the most time in slow statements comes first. */
    public List<SlowMethod> slowQueries() {
        return slowQueries.byMethod();
    }

    /** Asks every database at once. It waits for the catalog's until that fails, and for the others only so long. */
    public StoreHealth health(Duration patience) {
        Map<String, String> unreachable =
                pings.unreachable(catalog.databases().all(), catalog.identity().home(), patience);
        return new StoreHealth(
                !unreachable.containsKey(catalog.identity().home().name()),
                unreachable,
                atZero("tiered.cache.proven", reading -> reading.tag("entity")),
                meters.read("tiered.cache.reachable").stream()
                        .filter(reading -> reading.value() > 0 && reading.value() < 1)
                        .map(reading -> reading.tag("tier"))
                        .toList(),
                !atZero("tiered.redis.up", reading -> "").isEmpty(),
                atZero("tiered.replica.used", reading -> reading.tag("database") + " " + reading.tag("replica")));
    }

    private List<String> atZero(String gauge, Function<Meters.Reading, String> name) {
        return meters.read(gauge).stream()
                .filter(reading -> reading.value() == 0)
                .map(name)
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        slowQueries.close();
        pings.close();
    }
}
