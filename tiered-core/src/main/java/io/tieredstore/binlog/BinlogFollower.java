package io.tieredstore.binlog;

import static java.util.Objects.requireNonNull;

import io.tieredstore.binlog.Checkpoints.Checkpoint;
import io.tieredstore.catalog.Catalog;
import io.tieredstore.catalog.CatalogView;
import io.tieredstore.sql.Server;
import io.tieredstore.support.Chore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one handler fed from one server, whatever happens to the engine.
 *
 * <p>An engine that stops is started again where the handler had got to. If it keeps failing on what it reads there, it is
 * tried with the tables as they are now. If that fails too, or the position is gone, reading resumes at the binlog's end
 * and the handler is told of the gap.
 *
 * <p>On a promoted replica it goes on from its GTIDs. The handler is told of a gap if it has had changes that the replica
 * lacks, or if the checkpoint is another follower's, whose handler may have had more than the checkpoint says.
 *
 * <p>When a table is adopted, the engine is started again to read that too. Its earlier changes were not read, so the
 * handler first gets DDL that names it.
 */
public final class BinlogFollower implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(BinlogFollower.class);

    private static final int FAILURES_BEFORE_SKIPPING = 3;
    private static final long RESTART_EVERY_NANOS = Duration.ofSeconds(1).toNanos();
    private static final long COMPACT_EVERY_NANOS = Duration.ofSeconds(30).toNanos();

    private final String name;
    private final Primary primary;
    private final Catalog catalog;
    private volatile Wanted wanted;
    private final BinlogHandler handler;
    private final Checkpoints checkpoints;

    private volatile @Nullable Checkpoint done;
    private volatile @Nullable Run run;
    private volatile @Nullable Trouble stopped;
    private volatile boolean inherited = true;
    private int failures;
    private long compactedAt = System.nanoTime();

    /** {@code checkpoint} is an earlier {@link #checkpoint()}, or empty to start at the end, after a gap. */
    public BinlogFollower(
            String name, Primary primary, Capture capture, Catalog catalog, String checkpoint, BinlogHandler handler) {
        this.name = name + " on '" + primary.first().name() + "'";
        this.primary = primary;
        this.catalog = catalog;
        this.wanted = new Wanted(Long.MIN_VALUE, capture);
        this.handler = handler;
        this.checkpoints = new Checkpoints(catalog, this.name);
        this.done = checkpoints.read(checkpoint).orElse(null);
    }

    /** Makes the binlog's present end the checkpoint, unless there is one. */
    public void startHereIfNew() {
        if (done == null) {
            done = atEnd(capture());
        }
    }

    private Capture capture() {
        CatalogView view = catalog.view();
        Wanted known = wanted;
        if (known.revision() != view.revision()) {
            known = new Wanted(view.revision(), known.capture().withAdopted(view, primary));
            wanted = known;
        }
        return known.capture();
    }

    // The position first: DDL in between is then read again, which is harmless.
    private Checkpoint atEnd(Capture capture) {
        Position position = primary.currentPosition();
        return new Checkpoint(position, TableShapes.current(primary, capture));
    }

    /** Starts or restarts the engine if need be. Call it several times a second, from one thread. */
    public void tick() {
        Run last = run;
        if (last != null && last.isOutdated()) {
            last.reader.stop();
            run = null;
            last = null;
        }
        if (last != null && last.reader.isAlive()) {
            compact(last);
            return;
        }
        // A server that refuses connections is not helped by more of them.
        if (last != null
                && !last.progressed
                && !last.reader.failedOnContent()
                && System.nanoTime() - last.startedAt < RESTART_EVERY_NANOS) {
            return;
        }
        if (last != null) {
            LOG.warn("{} stopped and starts again: {}", name, last.reader.failure());
            stopped = Trouble.lasting(stopped, name + " stopped: " + last.reader.failure());
            failures = last.progressed ? 0 : failures + (last.reader.failedOnContent() ? 1 : 0);
            last.reader.stop();
            run = null;
        }
        try {
            run = start();
        } catch (RuntimeException e) {
            stopped = Trouble.lasting(stopped, Chore.describe(e));
            throw e;
        }
    }

    private Run start() {
        // First, so that a position is never read on a later server than the one that it was made for.
        Server server = primary.first().primary();
        Capture capture = capture();
        Checkpoint from = done;
        if (from == null) {
            return new Run(server, capture, atEnd(capture), List.of(new BinlogEvent.Gap(false)));
        }
        Resumption resumed = failures >= FAILURES_BEFORE_SKIPPING
                ? null
                : Resumption.from(from.position(), primary).orElse(null);
        if (resumed == null) {
            LOG.warn(
                    "{} cannot read the binlog from {}:{}, and resumes at its end",
                    name,
                    from.position().file(),
                    from.position().offset());
            return new Run(server, capture, atEnd(capture), List.of(new BinlogEvent.Gap(true)));
        }
        boolean gap = resumed.lost() || (resumed.moved() && inherited);
        if (gap) {
            LOG.warn(
                    "{} goes on with a new primary, which {} changes that were read from the old one",
                    name,
                    resumed.lost() ? "lacks" : "may lack");
        }
        var unread = new HashMap<>(capture.adopted());
        if (from.shapes() != null) {
            unread.keySet().removeAll(from.shapes().adopters());
        }
        TableShapes shapes = from.shapes() == null || failures == FAILURES_BEFORE_SKIPPING - 1
                ? TableShapes.current(primary, capture)
                : from.shapes().adopting(unread);
        var first = new ArrayList<BinlogEvent>(gap ? List.of(new BinlogEvent.Gap(true)) : List.of());
        unread.values().forEach(table -> first.add(new BinlogEvent.Ddl(table.database(), table.name(), capture)));
        return new Run(server, capture, new Checkpoint(resumed.position(), shapes), first);
    }

    /** Why no batch gets through at present, if none does. A handler that is merely slow is no trouble. */
    public Optional<Trouble> trouble() {
        return Optional.ofNullable(stopped).or(() -> Optional.ofNullable(run).map(current -> current.reader.heldUp()));
    }

    private void compact(Run current) {
        TableShapes shapes = current.shapes;
        if (!shapes.since().isEmpty() && System.nanoTime() - compactedAt > COMPACT_EVERY_NANOS) {
            compactedAt = System.nanoTime();
            TableShapes compact = TableShapes.current(primary, current.capture);
            current.replacement = new Replacement(shapes, compact, primary.currentPosition());
        }
    }

    /** Where to resume. */
    public String checkpoint() {
        Checkpoint current = done;
        return current == null ? "" : checkpoints.write(current);
    }

    @Override
    public void close() {
        Run last = run;
        if (last != null) {
            last.reader.close();
            run = null;
        }
    }

    /** What is to be read at one revision of the catalog. */
    private record Wanted(long revision, Capture capture) {}

    /** The same tables without the list of DDL. It holds if the reader gets to {@code takenAt} and meets no more. */
    private record Replacement(TableShapes old, TableShapes compact, Position takenAt) {}

    /** One engine's progress. */
    private final class Run {
        final BinlogReader reader;
        final Capture capture;
        final long startedAt = System.nanoTime();
        volatile TableShapes shapes;
        volatile @Nullable Replacement replacement;
        volatile boolean progressed;
        private volatile boolean outdated;
        private final Position start;
        private List<BinlogEvent> first;

        Run(Server server, Capture capture, Checkpoint from, List<BinlogEvent> first) {
            this.capture = capture;
            this.start = from.position();
            this.shapes = requireNonNull(from.shapes());
            this.first = first;
            this.reader = new BinlogReader(name, primary, server, capture, start, shapes, this::handle);
        }

        boolean isOutdated() {
            if (!capture.equals(capture())) {
                outdated = true;
            }
            return outdated;
        }

        private void handle(List<BinlogEvent> events, Position after) {
            // Its nonces would vouch for a table that it does not read. The next engine reads these events again.
            if (isOutdated()) {
                return;
            }
            stopped = null;
            if (!first.isEmpty()) {
                handler.handle(first);
                first = List.of();
            }
            boolean settled = handler.handle(events);
            TableShapes next = shapes.after(events);
            Replacement offered = replacement;
            if (offered != null && after.hasReached(offered.takenAt())) {
                next = next.equals(offered.old()) ? offered.compact() : next;
                replacement = null;
            }
            shapes = next;
            if (settled) {
                done = new Checkpoint(after, next);
                inherited = false;
                progressed = progressed || !after.equals(start);
            }
        }
    }
}
