package io.tieredstore.sql;

import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * The replicas of one database. A replica is known to have all that was committed before this instance wrote the latest
 * nonce that the replica shows, which measures lag without any agreement between clocks.
 */
public final class Replicas implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

    private static final Duration CHECK_TIMEOUT = Duration.ofSeconds(1);

    private final Pool primary;
    private final List<Replica> replicas = new ArrayList<>();
    private final AtomicInteger turn = new AtomicInteger();

    Replicas(DatabaseSettings settings, Pool primary) {
        this.primary = primary;
        Address.allOf(settings).stream()
                .filter(Address::replica)
                .forEachOrdered(address -> replicas.add(new Replica(address, "replica-" + (replicas.size() + 1))));
    }

    public List<Replica> all() {
        return replicas;
    }

    /** The next replica within the bound that has all that was committed by then, or else the primary. */
    public SqlRunner reader(long notBefore) {
        long now = System.nanoTime();
        List<Replica> usable = replicas.stream()
                .filter(replica -> replica.serves(notBefore, now))
                .toList();
        return usable.isEmpty() ? primary : usable.get(Math.floorMod(turn.getAndIncrement(), usable.size()));
    }

    @Override
    public void close() {
        replicas.forEach(replica -> {
            replica.pool.close();
            replica.checks.close();
        });
    }

    /** Runs queries, and passes them to the primary if it fails. */
    public final class Replica implements SqlRunner {

        private record Applied(long upTo, long usableUntil) {}

        private final String name;
        private final Pool pool;
        private final Pool checks;
        private volatile Server server;
        private volatile @Nullable Applied applied;

        private Replica(Address address, String purpose) {
            DatabaseSettings settings = address.settings();
            this.name = purpose + " of '" + settings.name() + "'";
            this.server = new Server(address, null);
            var checked = new Server(address, null);
            this.checks = new Pool(settings.name(), () -> checked, purpose + "-check", 1, CHECK_TIMEOUT, 1);
            this.pool =
                    new Pool(settings.name(), () -> server, purpose, settings.poolSize(), Duration.ofSeconds(60), 30);
        }

        /** Looks how far it has come. {@code latestNonce} selects a {@link System#nanoTime()} of this instance. */
        public void check(Sql latestNonce, Duration maxLag) {
            try {
                applied = checks.queryOne(latestNonce, row -> row.getLong(1))
                        .map(at -> new Applied(at, at + maxLag.toNanos()))
                        .orElse(null);
            } catch (DataAccessException e) {
                applied = null;
                // Reads that are stuck on it then go to the primary.
                server.giveUp();
                server = new Server(server.address(), null);
                throw e;
            }
        }

        /** The age of the newest of this instance's nonces that it shows. Empty if it shows none or does not answer. */
        public Optional<Duration> lag() {
            return Optional.ofNullable(applied).map(current -> Duration.ofNanos(System.nanoTime() - current.upTo()));
        }

        public Pool pool() {
            return pool;
        }

        public boolean isInUse() {
            Applied current = applied;
            return current != null && current.usableUntil() - System.nanoTime() > 0;
        }

        private boolean serves(long notBefore, long now) {
            Applied current = applied;
            return current != null && current.usableUntil() - now > 0 && current.upTo() - notBefore > 0;
        }

        @Override
        public <R> List<R> query(Sql sql, RowReader<R> reader) {
            try {
                return pool.query(sql, reader);
            } catch (DataAccessException e) {
                LOG.debug("{} is dropped until it answers again", name, e);
                applied = null;
                return primary.query(sql, reader);
            }
        }

        @Override
        public List<Integer> execute(List<Sql> statements) {
            throw new IllegalStateException("A replica takes no writes");
        }

        @Override
        public <R> R withConnection(Function<Connection, R> work) {
            return pool.withConnection(work);
        }
    }
}
