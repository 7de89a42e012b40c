package io.tieredstore.databus;

import io.tieredstore.cache.Caches;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Databases;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes this instance's nonces to each database. Their return through the Databus is the proof of freshness. */
final class Heartbeats implements AutoCloseable {

    static final String TABLE = "tiered_heartbeat";

    private static final Duration WHILE_UNPROVEN = Duration.ofMillis(200);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

    private final Caches caches;
    private final long everyNanos;
    private final List<Chore> chores;

    Heartbeats(Databases databases, Caches caches, Duration maxStaleness) {
        this.caches = caches;
        this.everyNanos = Math.min(maxStaleness.toNanos() / 5, LONGEST_PAUSE.toNanos());
        this.chores = databases.all().stream()
                .map(database -> Chore.every(WHILE_UNPROVEN, "heartbeat-" + database.name(), new Beat(database)))
                .toList();
    }

    private final class Beat implements Runnable {
        private final Database database;
        private @Nullable Long lastSent;

        Beat(Database database) {
            this.database = database;
        }

        @Override
        public void run() {
            if (lastSent == null) {
                database.control()
                        .execute(Sql.of("DELETE FROM " + TABLE + " WHERE written < UTC_TIMESTAMP() - INTERVAL 1 HOUR"));
            }
            long now = System.nanoTime();
            if (lastSent == null || now - lastSent >= everyNanos || !caches.areProven()) {
                database.control()
                        .execute(Sql.of(
                                "INSERT INTO " + TABLE
                                        + " VALUES (?, ?, UTC_TIMESTAMP()) ON DUPLICATE KEY UPDATE sent_at = ?, written = UTC_TIMESTAMP()",
                                caches.instance(),
                                now,
                                now));
                lastSent = now;
            }
        }
    }

    @Override
    public void close() {
        chores.forEach(Chore::close);
    }
}
