package io.tieredstore.catalog;

import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** Named leases in the catalog, timed by its server's clock alone. Each keeps a state for its next holder. */
public final class Leases {

    /** A lease as anyone sees it. */
    public record Lease(String name, boolean held, String state) {}

    private static final String EXPIRY = "UTC_TIMESTAMP(6) + INTERVAL ? MICROSECOND";

    private final Pool pool;
    private final String holder = UUID.randomUUID().toString();

    public Leases(Catalog catalog) {
        this.pool = catalog.pool();
    }

    /** Takes the lease if it is free or already ours, and returns the state that was left in it. */
    public Optional<String> acquire(String name, Duration time) {
        return acquire(name, time, () -> true);
    }

    /** As above, if it is still {@code wanted} once it is found free. */
    Optional<String> acquire(String name, Duration time, BooleanSupplier wanted) {
        // Reading first keeps the many who wait from writing to the binlog.
        Sql available = Sql.of(" WHERE name = ? AND (holder = ? OR expires < UTC_TIMESTAMP(6))", name, holder);
        Optional<Boolean> free = pool.queryOne(
                Sql.of(
                        "SELECT holder = ? OR expires < UTC_TIMESTAMP(6) FROM tiered_lease WHERE name = ?",
                        holder,
                        name),
                row -> row.getBoolean(1));
        if (free.isEmpty()) {
            pool.execute(Sql.of(
                    "INSERT INTO tiered_lease VALUES (?, '', '2000-01-01', '') ON DUPLICATE KEY UPDATE name = name",
                    name));
        }
        if (!free.orElse(true)
                || !wanted.getAsBoolean()
                || pool.execute(Sql.of("UPDATE tiered_lease SET holder = ?, expires = " + EXPIRY, holder, micros(time))
                                .append(available))
                        == 0) {
            return Optional.empty();
        }
        return pool.queryOne(
                Sql.of("SELECT state FROM tiered_lease WHERE name = ? AND holder = ?", name, holder),
                row -> row.getString(1));
    }

    /** Renews the lease and stores the state. False, and nothing stored, if someone else has taken it. */
    public boolean renew(String name, Duration time, String state) {
        return renew(name, time, state, "");
    }

    /** Fails also if the lease has expired: a catalog that lagged may not know who has had it since. */
    boolean renewInTime(String name, Duration time, String state) {
        return renew(name, time, state, " AND expires >= UTC_TIMESTAMP(6)");
    }

    private boolean renew(String name, Duration time, String state, String condition) {
        return pool.execute(Sql.of(
                        "UPDATE tiered_lease SET expires = " + EXPIRY + ", state = ? WHERE name = ? AND holder = ?"
                                + condition,
                        micros(time),
                        state,
                        name,
                        holder))
                == 1;
    }

    public void release(String name, String state) {
        pool.execute(Sql.of(
                "UPDATE tiered_lease SET holder = '', expires = '2000-01-01', state = ? WHERE name = ? AND holder = ?",
                state,
                name,
                holder));
    }

    public Optional<Lease> find(String name) {
        return list(name).stream().filter(lease -> lease.name().equals(name)).findFirst();
    }

    List<Lease> list(String prefix) {
        return pool.query(
                Sql.of(
                        "SELECT name, expires >= UTC_TIMESTAMP(6), state FROM tiered_lease WHERE LEFT(name, ?) = ?",
                        prefix.length(),
                        prefix),
                row -> new Lease(row.getString(1), row.getBoolean(2), row.getString(3)));
    }

    private static long micros(Duration time) {
        return time.toNanos() / 1000;
    }
}
