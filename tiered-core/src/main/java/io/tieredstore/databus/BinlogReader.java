package io.tieredstore.databus;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.tieredstore.support.Chore;
import io.tieredstore.support.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of the Debezium engine: from a position, until it fails or is closed. */
final class BinlogReader implements AutoCloseable {

    /** Deals with a batch, and returns false if some of it or of an earlier one is still to be done. */
    @FunctionalInterface
    interface Handler {
        boolean handle(List<BinlogEvent> events);
    }

    private static final Logger LOG = LoggerFactory.getLogger(BinlogReader.class);
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);
    private static final Duration USUAL_SILENCE = Duration.ofSeconds(3);
    private static final Duration STOP_LIMIT = Duration.ofSeconds(15);

    private final Primary primary;
    private final Handler handler;
    private final DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine;
    private final Thread thread;
    private volatile Position handled;
    private volatile long activeAt = System.nanoTime();
    private volatile String failure = "";
    private volatile boolean streamed;
    private volatile boolean closed;

    /** A batch that the handler fails on is given to it again until it succeeds. */
    BinlogReader(Primary primary, Position from, Handler handler) {
        this.primary = primary;
        this.handler = handler;
        this.handled = from;
        this.engine = DebeziumEngine.create(Connect.class)
                .using(DebeziumSettings.of(primary, from))
                .using(BinlogReader.class.getClassLoader())
                .using((success, message, error) -> failure = error == null ? message : Chore.describe(error))
                .notifying((records, committer) -> handle(records))
                .build();
        this.thread = Chore.threads("binlog-" + primary.first().name()).newThread(engine);
        thread.start();
    }

    private void handle(List<ChangeEvent<SourceRecord, SourceRecord>> records) {
        if (records.isEmpty()) {
            return;
        }
        streamed = true;
        List<BinlogEvent> events = records.stream()
                .flatMap(record -> BinlogEvent.of(record.value(), primary).stream())
                .toList();
        for (boolean first = true; !closed; first = false) {
            activeAt = System.nanoTime();
            try {
                if (!handler.handle(events)) {
                    return;
                }
                Map<String, ?> offset = records.get(records.size() - 1).value().sourceOffset();
                handled = new Position(
                        handled.identity(),
                        String.valueOf(offset.get("file")),
                        Long.parseLong(String.valueOf(offset.get("pos"))));
                return;
            } catch (RuntimeException e) {
                if (first && !closed) {
                    LOG.warn(
                            "The Databus of '{}' is held up and keeps trying: {}",
                            primary.first().name(),
                            Chore.describe(e));
                }
                LOG.debug("A batch of changes failed", e);
                Waits.pause(RETRY_PAUSE);
            }
        }
    }

    /** Everything before this position has been handled. */
    Position handled() {
        return handled;
    }

    boolean isRunning() {
        return thread.isAlive();
    }

    /** Heartbeats arrive every few seconds, so a long silence means a dead connection. */
    Duration silence() {
        return Duration.ofNanos(System.nanoTime() - activeAt);
    }

    /** Debezium does not notice that the server has closed its connection, so after a pause the server is asked. */
    boolean wasDisconnected() {
        return streamed && silence().compareTo(USUAL_SILENCE) > 0 && !primary.isFollowed();
    }

    String failure() {
        return failure;
    }

    @Override
    public void close() {
        closed = true;
        long deadline = System.nanoTime() + STOP_LIMIT.toNanos();
        // Closing a thread's engine must go on even if this thread is being stopped.
        boolean interrupted = Thread.interrupted();
        while (thread.isAlive() && deadline - System.nanoTime() > 0) {
            try {
                engine.close();
            } catch (IOException | RuntimeException startingOrStopping) {
                LOG.trace("The engine cannot be closed yet", startingOrStopping);
            }
            try {
                thread.join(RETRY_PAUSE.toMillis());
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
