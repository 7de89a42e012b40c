package io.tieredstore.databus;

import static java.util.Objects.requireNonNull;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.Capture;
import io.tieredstore.cache.Caches;
import io.tieredstore.cache.Nonce;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Replicas;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Meters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes this instance's nonces to each database. Their return through the Databus is the proof of freshness. */
public final class Heartbeats implements AutoCloseable {

    private static final String TABLE = Capture.HEARTBEAT_TABLE;

    private static final Duration WHILE_UNPROVEN = Duration.ofMillis(200);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

    private final Caches caches;
    private final boolean proving;
    private final long everyNanos;
    private final Map<String, Lag> lags = new HashMap<>();
    private final List<Chore> chores = new ArrayList<>();

    /** {@code proving} is false without a Databus: nonces then only measure the replicas' lag. */
    Heartbeats(Databases databases, Caches caches, Duration maxStaleness, boolean proving, Meters meters) {
        this.caches = caches;
        this.proving = proving;
        this.everyNanos = Math.min(maxStaleness.toNanos() / 5, LONGEST_PAUSE.toNanos());
        Sql latest = Sql.of("SELECT sent_at FROM " + TABLE + " WHERE instance = ?", caches.instance());
        for (Database database : databases.all()) {
            List<Replicas.Replica> replicas = database.replicas().all();
            var lag = new Lag();
            lags.put(database.name(), lag);
            meters.gauge(
                    "tiered.database.up",
                    "1 while the database has a primary that answers",
                    () -> database.isUp() ? 1 : 0,
                    "database",
                    database.name());
            if (proving) {
                meters.gauge(
                        "tiered.databus.lag",
                        "Seconds that a change takes to reach this instance through the Databus",
                        lag::seconds,
                        "database",
                        database.name());
            }
            if (proving || !replicas.isEmpty()) {
                chores.add(Chore.every(WHILE_UNPROVEN, "heartbeat-" + database.name(), new Beat(database, lag)));
            }
            for (int i = 0; i < replicas.size(); i++) {
                Replicas.Replica replica = replicas.get(i);
                String number = Integer.toString(i + 1);
                chores.add(Chore.every(
                        WHILE_UNPROVEN,
                        "replica-" + number + "-of-" + database.name(),
                        () -> replica.check(latest, maxStaleness)));
                meters.gauge(
                        "tiered.replica.used",
                        "1 while the replica answers and is within the staleness bound",
                        () -> replica.isInUse() ? 1 : 0,
                        "database",
                        database.name(),
                        "replica",
                        number);
            }
        }
        caches.onNonceReturned(
                nonce -> requireNonNull(lags.get(nonce.database())).returned(nonce.sentAt()));
    }

    /** The statement that sends a nonce down a database's binlog. */
    public static Sql write(long instance, long sentAt) {
        return Sql.of(
                "INSERT INTO " + TABLE
                        + " VALUES (?, ?, UTC_TIMESTAMP()) ON DUPLICATE KEY UPDATE sent_at = ?, written = UTC_TIMESTAMP()",
                instance,
                sentAt,
                sentAt);
    }

    public static Optional<Nonce> read(BinlogEvent.Row row) {
        return Optional.ofNullable(row.after())
                .map(after -> new Nonce(
                        after.struct().getInt64("instance"),
                        row.table().database().name(),
                        after.struct().getInt64("sent_at")));
    }

    private final class Beat implements Runnable {
        private final Database database;
        private final Lag lag;
        private @Nullable Long lastSent;

        Beat(Database database, Lag lag) {
            this.lag = lag;
            this.database = database;
        }

        @Override
        public void run() {
            if (lastSent == null) {
                database.control()
                        .execute(Sql.of("DELETE FROM " + TABLE + " WHERE written < UTC_TIMESTAMP() - INTERVAL 1 HOUR"));
            }
            long now = System.nanoTime();
            if (lastSent == null || now - lastSent >= everyNanos || (proving && !caches.areProven())) {
                lag.sent(now);
                database.control().execute(write(caches.instance(), now));
                lastSent = now;
            }
        }
    }

    @Override
    public void close() {
        chores.forEach(Chore::close);
    }
}
