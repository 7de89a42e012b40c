package io.tieredstore.listener;

import io.tieredstore.cache.Nonce;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRows;
import io.tieredstore.databus.Heartbeats;
import io.tieredstore.model.Keys;
import io.tieredstore.sql.Pool;
import io.tieredstore.sql.Sql;
import io.tieredstore.sql.Table;
import io.tieredstore.support.ByteReader;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Lazily;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Delivers the rows that exist, page by page, between the changes that arrive meanwhile.
 *
 * <p>After reading a page it writes a mark to the same database, and waits until the binlog has come that far. Rows that
 * changed in between are left out, since their change has been delivered. So a key never goes back to an older value.
 */
final class Backfill {

    /**
     * How far one has come.
     *
     * @param request what it answers
     * @param lastKey the last one delivered from {@code table}, encoded, or empty
     */
    record Progress(String request, String table, String lastKey, int tablesDone, int tables, boolean finished) {

        static final Progress NONE = new Progress("", "", "", 0, 0, true);
    }

    private static final Logger LOG = LoggerFactory.getLogger(Backfill.class);
    private static final Duration MARK_LIMIT = Duration.ofMinutes(1);
    private static final int MAX_CHANGES_IN_A_PAGE = 100_000;

    private final String name;
    private final FamilyRows rows;
    private final Delivery<?> delivery;
    private final long markId = UUID.randomUUID().getLeastSignificantBits();
    private volatile Progress progress;
    private volatile @Nullable Window window;

    /** The time from before a page is read until it is delivered. Guarded by the delivery. */
    private static final class Window {
        final long mark = System.nanoTime();
        final Set<Object> changed = new HashSet<>();
        final CompletableFuture<Boolean> markSeen = new CompletableFuture<>();
    }

    Backfill(Listener<?> listener, Catalog catalog, Delivery<?> delivery, Progress progress) {
        this.name = listener.name();
        this.rows = new FamilyRows(
                catalog, listener.entity().name(), listener.entity().family().columns());
        this.delivery = delivery;
        this.progress = progress;
    }

    Progress progress() {
        return progress;
    }

    /** Starts or resumes the backfill for this request, unless it is finished. After a failure, call it again. */
    void runFor(String request) {
        if (!progress.request().equals(request)) {
            delivery.beforeBackfill();
            progress = new Progress(request, "", "", 0, 0, false);
        }
        if (progress.finished()) {
            return;
        }
        List<Table> tables = rows.tables().all();
        for (int i = Math.max(0, tables.stream().map(Table::name).toList().indexOf(progress.table()));
                i < tables.size();
                i++) {
            Table table = tables.get(i);
            progress = new Progress(
                    request,
                    table.name(),
                    table.name().equals(progress.table()) ? progress.lastKey() : "",
                    i,
                    tables.size(),
                    false);
            Lazily.<@Nullable Object[]>pages(Long.MAX_VALUE, Sql::sizeOf, (last, limit) -> deliverPage(table, limit))
                    .forEach(page -> {});
        }
        progress = new Progress(request, "", "", tables.size(), tables.size(), true);
        LOG.info("Listener '{}' has had the rows of all {} tables", name, tables.size());
    }

    private List<@Nullable Object[]> deliverPage(Table table, int limit) {
        Progress at = progress;
        var open = new Window();
        window = open;
        try {
            Pool pool = table.database().work();
            List<Object> after = at.lastKey().isEmpty()
                    ? null
                    : List.of(Keys.read(new ByteReader(HexFormat.of().parseHex(at.lastKey()), 0)));
            List<@Nullable Object[]> page =
                    pool.query(rows.sql().page(table, after, limit), rows.sql().reader());
            if (page.isEmpty()) {
                return page;
            }
            pool.execute(Heartbeats.write(markId, open.mark));
            boolean complete = Waits.await(open.markSeen, MARK_LIMIT, "the binlog, for a backfill");
            synchronized (delivery) {
                if (!complete || open.changed.size() > MAX_CHANGES_IN_A_PAGE) {
                    throw new TransientDataAccessResourceException(
                            "The backfill waits until the listener has caught up");
                }
                Instant now = Instant.now();
                delivery.deliver(page.stream()
                        .filter(row -> !open.changed.contains(rows.keyOf(row)))
                        .map(row -> new RawChange(Change.Kind.BACKFILL, rows.keyOf(row), null, row, now))
                        .toList());
            }
            var lastKey = new ByteWriter();
            Keys.write(lastKey, rows.keyOf(page.get(page.size() - 1)));
            progress = new Progress(
                    at.request(),
                    at.table(),
                    HexFormat.of().formatHex(lastKey.toBytes()),
                    at.tablesDone(),
                    at.tables(),
                    false);
            return page;
        } finally {
            window = null;
        }
    }

    /** Call, holding the delivery, with changes that are visible in MySQL and about to be delivered. */
    void noteChanges(List<RawChange> changes) {
        Window open = window;
        for (RawChange change : changes) {
            if (open != null && change.key == null) {
                open.markSeen.complete(false);
            } else if (open != null && open.changed.size() <= MAX_CHANGES_IN_A_PAGE) {
                open.changed.add(change.key);
            }
        }
    }

    /** Call once all changes before this nonce have been delivered. */
    void noteNonce(Nonce nonce) {
        Window open = window;
        if (open != null && nonce.instance() == markId && nonce.sentAt() == open.mark) {
            open.markSeen.complete(true);
        }
    }
}
