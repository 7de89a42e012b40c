package io.tieredstore.sql;

import io.tieredstore.support.Chore;
import io.tieredstore.support.TieredConfigurationException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.springframework.dao.DataAccessException;

/**
 * One database and its pools. They are separate so that neither a caller's open transaction nor a flood of loads can
 * take the connection that the other, or a lease, is waiting for.
 */
public final class Database implements AutoCloseable {

    /** Where a connection leads: the same for any two URLs of one database. */
    public record Location(String server, String schema) {

        static Location of(SqlRunner runner) {
            return runner.query(
                            Sql.of(
                                    "SELECT CONCAT(@@hostname, ':', @@port, ':', @@server_id, ':', @@datadir), DATABASE()"),
                            row -> new Location(row.getString(1), Objects.requireNonNullElse(row.getString(2), "")))
                    .get(0);
        }
    }

    /** How long after it last answered as the primary a server is still given statements. */
    public static final Duration TRUST = Duration.ofSeconds(2);

    private static final Duration WORK_TIMEOUT = Duration.ofSeconds(60);

    private final DatabaseSettings settings;
    private final PrimaryWatch watch;
    private final Location location;
    private final boolean mariaDb;
    private final Pool work;
    private final Pool control;
    private final Pool transactions;
    private final Pool schemaChanges;
    private final Pool groups;
    private final Pool listeners;
    private final Replicas replicas;

    Database(DatabaseSettings settings) {
        this.settings = settings;
        this.watch = new PrimaryWatch(settings);
        try (Connection connection = connect()) {
            this.location = Location.of(new Session(name(), connection, true, 0));
            this.mariaDb = Sighting.isMariaDb(connection);
        } catch (SQLException | DataAccessException e) {
            watch.close();
            throw new TieredConfigurationException(
                    "Database '" + name() + "' cannot be reached: " + Chore.describe(e),
                    "Check that it runs, and the url, username and password under spring.datasource or tiered.databases."
                            + name() + ".",
                    e);
        }
        this.work = pool("work", settings.poolSize(), WORK_TIMEOUT, 30);
        this.transactions = pool("transactions", settings.poolSize(), WORK_TIMEOUT, 30);
        this.schemaChanges = pool("ddl", 4, Duration.ofMinutes(30), 1);
        this.groups = pool("groups", settings.poolSize(), WORK_TIMEOUT, 1);
        this.listeners = pool("listeners", 4, Duration.ofSeconds(5), 1);
        this.replicas = new Replicas(settings, work);
        this.control = pool("control", 6, Duration.ofSeconds(5), 1);
    }

    private Pool pool(String purpose, int size, Duration socketTimeout, int lockWaitSeconds) {
        return new Pool(name(), watch::primary, purpose, size, socketTimeout, lockWaitSeconds);
    }

    private Connection connect() throws SQLException {
        return primary().connect(WORK_TIMEOUT);
    }

    /** The server that all pools but the replicas' lead to. Throws a transient exception while there is none. */
    public Server primary() {
        return watch.primary();
    }

    public boolean isUp() {
        return isUpFor(Duration.ZERO);
    }

    /** Whether it has had the same primary, without a break, for this long or since start-up. */
    public boolean isUpFor(Duration time) {
        return watch.isUpFor(time);
    }

    /** Runs work on a connection outside the pools, whose session state and named locks end with it. */
    public <R> R withPrivateSession(Function<Session, R> task) {
        try (Connection connection = connect()) {
            return task.apply(new Session(name(), connection, true, 0));
        } catch (SQLException e) {
            throw SqlErrors.translate(name(), e);
        }
    }

    public String name() {
        return settings.name();
    }

    public DatabaseSettings settings() {
        return settings;
    }

    /** Where it was at start-up. */
    public Location location() {
        return location;
    }

    public boolean isMariaDb() {
        return mariaDb;
    }

    /** For loads, and for writes outside transactions. */
    public Pool work() {
        return work;
    }

    /** For the catalog, leases and the Databus. It waits a second at most for a lock. */
    public Pool control() {
        return control;
    }

    /** For DDL, which may run for long but waits a second at most for a lock. */
    public Pool schemaChanges() {
        return schemaChanges;
    }

    /** For group commits, which give way after a second rather than keep a whole group waiting for a lock. */
    public Pool groups() {
        return groups;
    }

    /** For listeners, whose waits for a locked row must hold up nothing else. */
    public Pool listeners() {
        return listeners;
    }

    public Replicas replicas() {
        return replicas;
    }

    /** For transactions that need other connections while they are open. */
    public Pool transactions() {
        return transactions;
    }

    /** Table options under which MySQL compares text exactly as Java does. */
    public String tableOptions() {
        return " ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=" + (mariaDb ? "utf8mb4_nopad_bin" : "utf8mb4_0900_bin");
    }

    /** Ends a SELECT that takes shared locks, or fails at once if it cannot. */
    public String shareLockOrFail() {
        return mariaDb ? " LOCK IN SHARE MODE NOWAIT" : " FOR SHARE NOWAIT";
    }

    @Override
    public void close() {
        watch.close();
        work.close();
        transactions.close();
        control.close();
        schemaChanges.close();
        groups.close();
        listeners.close();
        replicas.close();
    }
}
