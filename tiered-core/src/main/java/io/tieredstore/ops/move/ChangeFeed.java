package io.tieredstore.ops.move;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.BinlogFollower;
import io.tieredstore.binlog.Capture;
import io.tieredstore.binlog.Primary;
import io.tieredstore.binlog.RowImage;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.databus.Heartbeats;
import io.tieredstore.model.ColumnDefinition;
import io.tieredstore.model.TableFamily;
import io.tieredstore.sql.Database;
import io.tieredstore.sql.Table;
import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.dao.TransientDataAccessResourceException;

/** Collects from a server's binlog the keys that change in the table that is being copied. */
final class ChangeFeed implements AutoCloseable {

    private static final int MAX_KEYS = 500_000;

    private final long markId = UUID.randomUUID().getLeastSignificantBits();
    private final BinlogFollower follower;
    private final Chore ticks;

    private @Nullable Table table;
    private List<ColumnDefinition> key = List.of();
    private Set<Object> changed = new HashSet<>();
    private boolean incomplete;
    private long marksSent;
    private long markSeen;

    ChangeFeed(Catalog catalog, Database database, String family) {
        Primary primary = Primary.of(List.of(database)).get(0);
        this.follower = new BinlogFollower(
                "A move", primary, new Capture(family, Duration.ZERO, 4096), catalog, "", this::handle);
        follower.startHereIfNew();
        this.ticks = Chore.every(Duration.ofMillis(250), "move-changes", follower::tick);
    }

    /** Collects this table's changes from some moment during the call on, and no others. */
    void watch(Table watched, TableFamily family, Duration limit) {
        catchUp(watched.database(), limit);
        synchronized (this) {
            table = watched;
            key = family.keyColumns();
            changed.clear();
            incomplete = false;
        }
    }

    private synchronized boolean handle(List<BinlogEvent> events) {
        Table watched = table;
        for (BinlogEvent event : events) {
            if (event instanceof BinlogEvent.Row row && row.isHeartbeat()) {
                Heartbeats.read(row)
                        .filter(nonce -> nonce.instance() == markId)
                        .ifPresent(nonce -> markSeen = nonce.sentAt());
            } else if (event instanceof BinlogEvent.Row row) {
                if (watched != null
                        && !incomplete
                        && row.table().database().equals(watched.database())
                        && row.table().name().equalsIgnoreCase(watched.name())) {
                    note(row);
                }
            } else if (event instanceof BinlogEvent.Ddl ddl) {
                incomplete |= watched != null && ddl.mayConcern(watched);
            } else {
                incomplete = true;
            }
        }
        notifyAll();
        return true;
    }

    private synchronized void note(BinlogEvent.Row row) {
        try {
            row.images().forEach(image -> changed.add(image.key(key)));
            incomplete = changed.size() > MAX_KEYS;
        } catch (RowImage.WrongTypeException keyWasAltered) {
            incomplete = true;
        }
    }

    /** Waits for all that the database has committed so far. */
    void catchUp(Database database, Duration limit) {
        long deadline = System.nanoTime() + limit.toNanos();
        long mark = ++marksSent;
        database.control().execute(Heartbeats.write(markId, mark));
        synchronized (this) {
            try {
                while (markSeen < mark) {
                    if (deadline - System.nanoTime() <= 0) {
                        throw new QueryTimeoutException("The binlog of '" + database.name() + "' is behind");
                    }
                    TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TransientDataAccessResourceException("Interrupted while waiting for the binlog", e);
            }
        }
    }

    /** The keys that have changed since the last call. */
    synchronized List<Object> take() {
        if (incomplete) {
            throw new TransientDataAccessResourceException(
                    "Not all changes to the table are known, after DDL, a bulk write or a gap in the binlog. It is compared again.");
        }
        List<Object> keys = List.copyOf(changed);
        changed = new HashSet<>();
        return keys;
    }

    synchronized void putBack(List<Object> keys) {
        changed.addAll(keys);
    }

    @Override
    public void close() {
        ticks.close();
        follower.close();
    }
}
