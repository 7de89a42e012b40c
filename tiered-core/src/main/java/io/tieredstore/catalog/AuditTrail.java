package io.tieredstore.catalog;

import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who did what to the store, and when. */
public final class AuditTrail {

    public record Entry(Instant at, String actor, String action) {}

    /** The actor of what nobody asked for. */
    public static final String AUTOMATIC = "automatic";

    private static final Logger LOG = LoggerFactory.getLogger(AuditTrail.class);
    private static final int MAX_ACTOR = 200;

    private final Pool pool;

    public AuditTrail(Catalog catalog) {
        this.pool = catalog.pool();
    }

    public void note(String actor, String action) {
        pool.execute(entry(actor, action));
        LOG.info("{}", (action + " (" + actor + ")").replaceAll("\\p{Cntrl}", " "));
    }

    /** Newest first. */
    public List<Entry> latest(int limit) {
        return pool.query(
                Sql.of("SELECT at, actor, action FROM tiered_audit ORDER BY id DESC LIMIT ?", limit),
                row -> new Entry(
                        row.getObject(1, LocalDateTime.class).toInstant(ZoneOffset.UTC),
                        row.getString(2),
                        row.getString(3)));
    }

    static Sql entry(String actor, String action) {
        return Sql.of(
                "INSERT INTO tiered_audit (at, actor, action) VALUES (UTC_TIMESTAMP(6), LEFT(?, ?), LEFT(?, 4000))",
                actor,
                MAX_ACTOR,
                action);
    }
}
