package io.tieredstore.databus;

import static java.util.Objects.requireNonNull;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.RowImage;
import io.tieredstore.cache.Broadcaster;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.FamilyRecord;
import io.tieredstore.index.IndexRow;
import io.tieredstore.index.Reconciler;
import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Keeps one index right from the changes in one server's binlog, to its content and to the index itself. */
final class IndexFollower {

    private static final Logger LOG = LoggerFactory.getLogger(IndexFollower.class);
    private static final long RETRY_NANOS = Duration.ofMillis(500).toNanos();
    private static final int MAX_WAITING = 100_000;
    private static final int MAX_UNEXPLAINED = 50_000;

    private final FamilyRecord stored;
    private final Reconciler reconciler;
    private final Broadcaster broadcaster;
    private final Map<Object, History> histories = new HashMap<>();
    private final Set<Object> mendedOwners = new HashSet<>();
    private Map<Object, Set<Object>> waiting = new HashMap<>();
    private @Nullable Long failedAt;

    IndexFollower(Catalog catalog, FamilyRecord stored, Broadcaster broadcaster, @Nullable IndexFollower earlier) {
        this.stored = stored;
        this.reconciler = new Reconciler(catalog, stored.family(), requireNonNull(stored.derivation()));
        this.broadcaster = broadcaster;
        if (earlier != null) {
            waiting.putAll(earlier.waiting);
            earlier.histories.forEach(this::suspect);
            mendedOwners.addAll(earlier.mendedOwners);
        }
    }

    FamilyRecord stored() {
        return stored;
    }

    /** Whether no row is still to be looked at, so that the position may move on. */
    boolean isSettled() {
        return waiting.isEmpty() && histories.isEmpty();
    }

    /** Whether rows could not be looked at, as while one of the databases is down, so that the index may be wrong. */
    boolean isBehind() {
        return failedAt != null;
    }

    /** Forgets the rows that are still to be looked at if they are too many. True if so: all rows must then be checked. */
    boolean shedBacklog() {
        boolean full = waiting.size() > MAX_WAITING;
        if (full) {
            waiting.clear();
        }
        return full;
    }

    /** Has rows looked at again that were not yet visible when they were followed. */
    void recheck(List<BinlogEvent.Row> changes) {
        changes.stream()
                .flatMap(BinlogEvent.Row::images)
                .map(this::project)
                .filter(Objects::nonNull)
                .forEach(row ->
                        waiting.computeIfAbsent(row.id(), id -> new HashSet<>()).add(row.owner()));
    }

    /**
     * The changes must be visible, or be given to {@link #recheck} once they are.
     *
     * @param mayWait whether changes that do not add up may wait for the next batch, which may have their other half
     */
    void follow(List<BinlogEvent.Row> contentChanges, List<BinlogEvent.Row> indexChanges, boolean mayWait) {

        var touched = new ArrayList<Object>(contentChanges.size() + indexChanges.size());
        replay(contentChanges, History::contentChanged, touched);
        replay(indexChanges, History::indexChanged, touched);
        touched.forEach(key -> histories.computeIfPresent(key, (k, history) -> history.addsUp() ? null : history));
        if (mayWait && histories.size() < MAX_UNEXPLAINED) {
            return;
        }
        histories.forEach(this::suspect);
        histories.clear();
        if (failedAt == null || System.nanoTime() - failedAt > RETRY_NANOS) {
            reconcile();
        }
        // Now, so that the next proof covers it, though the index's own binlog will say it again.
        broadcaster.invalidate(stored.family().name(), stored.caches(), mendedOwners);
        mendedOwners.clear();
    }

    private void reconcile() {
        try {
            Reconciler.Outcome outcome = reconciler.reconcile(waiting);
            waiting = outcome.busy();
            mendedOwners.addAll(outcome.owners());
            failedAt = null;
        } catch (DataAccessException e) {
            if (failedAt == null) {
                LOG.warn(
                        "Index '{}' cannot be checked, and is not proven until it has been: {}",
                        stored.family().name(),
                        Chore.describe(e));
            }
            failedAt = System.nanoTime();
        }
    }

    private void suspect(Object id, History history) {
        waiting.computeIfAbsent(id, k -> new HashSet<>()).addAll(history.owners);
    }

    // A change never has two ids: Debezium turns an update of the primary key into a delete and an insert.
    private void replay(List<BinlogEvent.Row> changes, Step step, List<Object> touched) {
        for (BinlogEvent.Row change : changes) {
            IndexRow before = project(change.before());
            IndexRow after = project(change.after());
            IndexRow either = before != null ? before : after;
            if (either != null) {
                touched.add(either.id());
                step.apply(histories.computeIfAbsent(either.id(), id -> new History()), before, after);
            }
        }
    }

    private @Nullable IndexRow project(@Nullable RowImage image) {
        return image == null ? null : IndexRow.of(image.values(stored.family().columns()));
    }

    private interface Step {
        void apply(History history, @Nullable IndexRow before, @Nullable IndexRow after);
    }

    /** One id's recent changes. If the index's changes mirror the content's, there is nothing to look up. */
    private static final class History {
        // Lists, since nearly every id has one owner, and a bulk write has a history for each of its rows.
        final List<Object> owners = new ArrayList<>(1);
        private final List<IndexRow> indexed = new ArrayList<>(1);
        private final List<Object> changedInContent = new ArrayList<>(1);
        private final List<Object> changedInIndex = new ArrayList<>(1);
        private @Nullable IndexRow expected;
        private boolean contentSeen;

        void contentChanged(@Nullable IndexRow before, @Nullable IndexRow after) {
            if (!contentSeen && before != null && !owners.contains(before.owner())) {
                indexed.add(before);
            }
            contentSeen = true;
            expected = after;
            note(before, after, owners);
            if (!Objects.equals(before, after)) {
                note(before, after, changedInContent);
            }
        }

        void indexChanged(@Nullable IndexRow before, @Nullable IndexRow after) {
            indexed.removeIf(row -> (before != null && row.owner().equals(before.owner()))
                    || (after != null && row.owner().equals(after.owner())));
            if (after != null) {
                indexed.add(after);
            }
            note(before, after, owners);
            note(before, after, changedInIndex);
        }

        private static void note(@Nullable IndexRow before, @Nullable IndexRow after, List<Object> into) {
            if (before != null && !into.contains(before.owner())) {
                into.add(before.owner());
            }
            if (after != null && !into.contains(after.owner())) {
                into.add(after.owner());
            }
        }

        // A change that was undone again counts too: its index row may have been written on another server.
        boolean addsUp() {
            return contentSeen
                    && changedInIndex.containsAll(changedInContent)
                    && (expected == null ? indexed.isEmpty() : indexed.size() == 1 && indexed.contains(expected));
        }
    }
}
