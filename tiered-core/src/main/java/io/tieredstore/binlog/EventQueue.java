package io.tieredstore.binlog;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The events between one engine and its handler, bounded in number and in bytes. */
final class EventQueue {

    /** Events, and Debezium's offset after the last and its GTID. */
    record Batch(List<BinlogEvent> events, Map<String, ?> offset, String gtid) {}

    private static final long MAX_BYTES = 32 << 20;

    private final int maxEvents;
    private List<BinlogEvent> events = new ArrayList<>();
    private Map<String, ?> offset = Map.of();
    private String gtid = "";
    private long bytes;
    private boolean closed;

    EventQueue(int maxEvents) {
        this.maxEvents = maxEvents;
    }

    /** Waits for room. Discards the event once the queue is closed. */
    synchronized void put(BinlogEvent event, Map<String, ?> after, String transaction) throws InterruptedException {
        while (!closed && isFull()) {
            wait();
        }
        if (!closed) {
            events.add(event);
            offset = after;
            gtid = transaction;
            bytes += event instanceof BinlogEvent.Row row ? row.bytes() : 0;
            if (events.size() == 1 || isFull()) {
                notifyAll();
            }
        }
    }

    /** Waits for an event, then for more until {@code linger} has passed and it is {@code notBefore}. Null once closed. */
    synchronized @Nullable Batch take(Duration linger, long notBefore) throws InterruptedException {
        while (!closed && events.isEmpty()) {
            wait();
        }
        long end = System.nanoTime() + Math.max(linger.toNanos(), notBefore - System.nanoTime());
        while (!closed && !isFull() && end - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
        }
        var batch = new Batch(events, offset, gtid);
        events = new ArrayList<>();
        bytes = 0;
        notifyAll();
        return closed ? null : batch;
    }

    synchronized boolean isEmpty() {
        return events.isEmpty();
    }

    private boolean isFull() {
        return events.size() >= maxEvents || bytes >= MAX_BYTES;
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }
}
