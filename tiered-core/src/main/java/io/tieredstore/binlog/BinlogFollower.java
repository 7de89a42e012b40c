package io.tieredstore.binlog;

import static java.util.Objects.requireNonNull;

import io.tieredstore.binlog.Checkpoints.Checkpoint;
import io.tieredstore.catalog.Catalog;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one handler fed from one server, whatever happens to the engine.
 *
 * <p>An engine that stops is started again where the handler had got to. If it keeps failing on what it reads there, it is
 * tried with the tables as they are now. If that fails too, or the position is gone, reading resumes at the binlog's end
 * and the handler is told of the gap.
 */
public final class BinlogFollower implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(BinlogFollower.class);

    private static final int FAILURES_BEFORE_SKIPPING = 3;
    private static final long COMPACT_EVERY_NANOS = Duration.ofSeconds(30).toNanos();

    private final String name;
    private final Primary primary;
    private final Capture capture;
    private final BinlogHandler handler;
    private final Checkpoints checkpoints;

    private volatile @Nullable Checkpoint done;
    private @Nullable Run run;
    private int failures;
    private long compactedAt = System.nanoTime();

    /** {@code checkpoint} is an earlier {@link #checkpoint()}, or empty to start at the end, after a gap. */
    public BinlogFollower(
            String name, Primary primary, Capture capture, Catalog catalog, String checkpoint, BinlogHandler handler) {
        this.name = name + " on '" + primary.first().name() + "'";
        this.primary = primary;
        this.capture = capture;
        this.handler = handler;
        this.checkpoints = new Checkpoints(catalog, this.name);
        this.done = checkpoints.read(checkpoint).orElse(null);
    }

    /** Makes the binlog's present end the checkpoint, unless there is one. */
    public void startHereIfNew() {
        if (done == null) {
            done = atEnd();
        }
    }

    // The position first: DDL in between is then read again, which is harmless.
    private Checkpoint atEnd() {
        Position position = primary.currentPosition();
        return new Checkpoint(position, TableShapes.current(primary, capture));
    }

    /** Starts or restarts the engine if need be. Call it several times a second, from one thread. */
    public void tick() {
        if (run != null && run.reader.isAlive()) {
            compact(run);
            return;
        }
        if (run != null) {
            LOG.warn("{} stopped and starts again: {}", name, run.reader.failure());
            failures = run.progressed ? 0 : failures + (run.reader.failedOnContent() ? 1 : 0);
            close();
        }
        Checkpoint from = done;
        if (from == null || !primary.has(from.position()) || failures >= FAILURES_BEFORE_SKIPPING) {
            if (from != null) {
                LOG.warn(
                        "{} cannot read the binlog from {}:{}, and resumes at its end",
                        name,
                        from.position().file(),
                        from.position().offset());
            }
            run = new Run(atEnd(), new BinlogEvent.Gap(from != null));
        } else if (from.shapes() == null || failures == FAILURES_BEFORE_SKIPPING - 1) {
            run = new Run(new Checkpoint(from.position(), TableShapes.current(primary, capture)), null);
        } else {
            run = new Run(from, null);
        }
    }

    private void compact(Run current) {
        TableShapes shapes = current.shapes;
        if (!shapes.since().isEmpty() && System.nanoTime() - compactedAt > COMPACT_EVERY_NANOS) {
            compactedAt = System.nanoTime();
            TableShapes compact = TableShapes.current(primary, capture);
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
        if (run != null) {
            run.reader.close();
            run = null;
        }
    }

    /** The same tables without the list of DDL. It holds if the reader gets to {@code takenAt} and meets no more. */
    private record Replacement(TableShapes old, TableShapes compact, Position takenAt) {}

    /** One engine's progress. */
    private final class Run {
        final BinlogReader reader;
        volatile TableShapes shapes;
        volatile @Nullable Replacement replacement;
        volatile boolean progressed;
        private final Position start;
        private BinlogEvent.@Nullable Gap gap;

        Run(Checkpoint from, BinlogEvent.@Nullable Gap gap) {
            this.start = from.position();
            this.shapes = requireNonNull(from.shapes());
            this.gap = gap;
            this.reader = new BinlogReader(name, primary, capture, start, shapes, this::handle);
        }

        private void handle(List<BinlogEvent> events, Position after) {
            if (gap != null) {
                handler.handle(List.of(gap));
                gap = null;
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
                progressed = progressed || !after.equals(start);
            }
        }
    }
}
