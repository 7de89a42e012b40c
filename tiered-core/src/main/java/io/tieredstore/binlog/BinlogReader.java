package io.tieredstore.binlog;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.tieredstore.sql.Server;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Waits;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.TransientDataAccessResourceException;

/** One run of the Debezium engine, from a position until it fails or is closed, and the thread that handles its events. */
final class BinlogReader implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(BinlogReader.class);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);
    private static final Duration START_LIMIT = Duration.ofSeconds(60);
    private static final Duration MAX_SILENCE = Duration.ofSeconds(5);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(15);
    private static final Duration ENGINE_STOP_LIMIT = Duration.ofSeconds(5);

    /** Lets the rows of one transaction arrive together. */
    private static final Duration LINGER = Duration.ofMillis(1);

    private static final List<Class<? extends Throwable>> NOT_THE_CONTENT = List.of(
            SocketException.class,
            SocketTimeoutException.class,
            EOFException.class,
            SQLException.class,
            TimeoutException.class,
            UnknownHostException.class,
            OutOfMemoryError.class);

    // Debezium tries a connection while it validates its settings, and keeps only the text of the failure.
    private static final Pattern NO_CONNECTION = Pattern.compile(
            "Connector configuration is not valid|Too many connections|max_user_connections|Access denied");

    private final String name;
    private final Primary primary;
    private final Server server;
    private final Capture capture;
    private final String engineName = "tiered-" + UUID.randomUUID();
    private final EventQueue queue;
    private final DebeziumEngine<?> engine;
    private final Thread engineThread;
    private final Thread handlerThread;
    private final Thread engineStopper = Chore.threads("binlog-stop").newThread(this::stopEngine);
    private volatile long expectedBy = System.nanoTime() + START_LIMIT.toNanos();
    private Map<String, ?> lastOffset = Map.of();
    private volatile boolean handling;
    private volatile @Nullable Trouble heldUp;
    private volatile @Nullable Throwable failure;
    private volatile boolean closed;

    /** The handler gets each batch with the position after it, until it does not throw. */
    BinlogReader(
            String name,
            Primary primary,
            Server server,
            Capture capture,
            Position from,
            TableShapes shapes,
            BiConsumer<List<BinlogEvent>, Position> handler) {
        this.name = name;
        this.primary = primary;
        this.server = server;
        this.capture = capture;
        this.queue = new EventQueue(capture.maxBatch());
        this.engine = DebeziumEngine.create(Connect.class)
                .using(DebeziumSettings.of(engineName, primary, server, capture, from, shapes))
                .using(BinlogReader.class.getClassLoader())
                .using((success, message, error) -> failure = error)
                .notifying((records, committer) -> {})
                .build();
        RecordHandover.READERS.put(engineName, this::receive);
        this.engineThread = Chore.threads("binlog-" + primary.first().name()).newThread(engine);
        this.handlerThread = Chore.threads("changes-" + primary.first().name())
                .newThread(() -> handleAll(
                        capture.pace(),
                        batch -> handler.accept(batch.events(), from.movedTo(batch.offset(), batch.gtid()))));
        engineThread.start();
        handlerThread.start();
    }

    private void receive(SourceRecord record) {
        // Debezium's own heartbeats give no event. Their offsets may lie between a table's map and its rows.
        Optional<BinlogEvent> event = BinlogEvent.of(record, primary, capture);
        if (event.isPresent() || !record.sourceOffset().equals(lastOffset)) {
            expectedBy = System.nanoTime() + MAX_SILENCE.toNanos();
            lastOffset = record.sourceOffset();
        }
        try {
            if (event.isPresent()) {
                queue.put(event.get(), record.sourceOffset(), BinlogEvent.gtidOf(record));
            }
        } catch (InterruptedException e) {
            // Nothing after a lost event may be handled.
            queue.close();
            Thread.currentThread().interrupt();
        }
    }

    private void handleAll(Duration pace, Consumer<EventQueue.Batch> handler) {
        try {
            long notBefore = System.nanoTime();
            for (EventQueue.Batch batch = queue.take(LINGER, notBefore);
                    batch != null;
                    batch = queue.take(LINGER, notBefore)) {
                notBefore = System.nanoTime() + pace.toNanos();
                handling = true;
                handle(batch, handler);
                expectedBy = System.nanoTime() + MAX_SILENCE.toNanos();
                handling = false;
            }
        } catch (InterruptedException | TransientDataAccessResourceException stopped) {
            LOG.trace("{} was interrupted", name, stopped);
        }
    }

    private void handle(EventQueue.Batch batch, Consumer<EventQueue.Batch> handler) {
        for (boolean first = true; !closed; first = false) {
            try {
                handler.accept(batch);
                heldUp = null;
                return;
            } catch (RuntimeException e) {
                heldUp = Trouble.lasting(heldUp, Chore.describe(e));
                if (first && !closed) {
                    LOG.warn("{} is held up and keeps trying: {}", name, Chore.describe(e));
                }
                LOG.debug("A batch of changes failed", e);
                Waits.pause(RETRY_PAUSE);
            }
        }
    }

    /** Why the batch in hand keeps failing, or null. */
    @Nullable
    Trouble heldUp() {
        return heldUp;
    }

    /** Debezium does not notice a closed connection. Nonces come every two seconds, so a longer standstill shows one. */
    boolean isAlive() {
        if (server.isGivenUp()) {
            // The handler ends after the batch in hand.
            queue.close();
        }
        return handlerThread.isAlive()
                && (handling || !queue.isEmpty() || (engineThread.isAlive() && expectedBy - System.nanoTime() > 0));
    }

    String failure() {
        Throwable error = failure;
        return server.isGivenUp()
                ? "its server has been lost"
                : error == null ? "its connection is silent" : Chore.describe(error);
    }

    /** Whether it stopped over what it read, rather than over a connection. */
    boolean failedOnContent() {
        Throwable error = failure;
        return error != null
                && !server.isGivenUp()
                && !NO_CONNECTION.matcher(Chore.describe(error)).find()
                && NOT_THE_CONTENT.stream()
                        .noneMatch(type -> type.isInstance(NestedExceptionUtils.getMostSpecificCause(error)));
    }

    /** Returns once nothing more is handled. The engine, which may be stuck on a dead server, ends in the background. */
    void stop() {
        closed = true;
        queue.close();
        RecordHandover.READERS.remove(engineName);
        if (engineStopper.getState() == Thread.State.NEW) {
            engineStopper.start();
        }
        // A call under way gets a second to finish.
        await(handlerThread, Duration.ofSeconds(1));
        handlerThread.interrupt();
        await(handlerThread, STOP_LIMIT);
    }

    @Override
    public void close() {
        stop();
        await(engineStopper, ENGINE_STOP_LIMIT);
    }

    private void stopEngine() {
        long deadline = System.nanoTime() + START_LIMIT.toNanos();
        while (engineThread.isAlive() && deadline - System.nanoTime() > 0) {
            try {
                engine.close();
            } catch (IOException | RuntimeException startingOrStopped) {
                LOG.trace("The engine cannot be closed now", startingOrStopped);
            }
            await(engineThread, RETRY_PAUSE);
        }
    }

    // Closing must go on even if this thread is being stopped.
    private static void await(Thread thread, Duration limit) {
        boolean interrupted = false;
        long deadline = System.nanoTime() + limit.toNanos();
        while (thread.isAlive() && deadline - System.nanoTime() > 0) {
            try {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
