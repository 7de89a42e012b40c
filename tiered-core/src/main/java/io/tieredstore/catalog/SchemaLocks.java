package io.tieredstore.catalog;

import io.tieredstore.sql.Session;
import io.tieredstore.sql.Sql;
import io.tieredstore.support.Hashes;
import java.time.Duration;
import java.util.function.Consumer;
import org.springframework.dao.CannotAcquireLockException;

/** Lets one instance at a time change a family's tables. Taking a lock settles its family's switch. They are not reentrant. */
public final class SchemaLocks {

    private static final Duration PATIENCE = Duration.ofSeconds(50);

    private final Catalog catalog;

    SchemaLocks(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Finishes a switch that an earlier holder has left. */
    public void settle(String family) {
        hold(family, () -> {});
    }

    public void hold(String family, Runnable work) {
        hold(family, PATIENCE, session -> work.run());
    }

    /** For work that callers may be waiting for. An instance that hangs loses the lock after five seconds. */
    public void holdBriefly(String family, Runnable work) {
        hold(family, PATIENCE, session -> {
            session.execute(Sql.of("SET SESSION wait_timeout = 5"));
            work.run();
        });
    }

    void hold(String family, Duration patience, Consumer<Session> work) {
        Sql lock = Sql.of(
                "SELECT GET_LOCK(?, 1)",
                "tiered:" + catalog.identity().id() + ":" + Long.toHexString(Hashes.of(family)));
        long deadline = System.nanoTime() + patience.toNanos();
        catalog.identity().home().withPrivateSession(session -> {
            while (session.query(lock, row -> row.getInt(1)).get(0) != 1) {
                if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
                    throw new CannotAcquireLockException("Another instance has been changing the tables of '" + family
                            + "' for " + patience.toSeconds() + " s. Try again when it has finished.");
                }
            }
            catalog.switches().settle(family);
            work.accept(session);
            return true;
        });
    }
}
