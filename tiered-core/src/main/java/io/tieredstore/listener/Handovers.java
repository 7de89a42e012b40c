package io.tieredstore.listener;

import io.tieredstore.binlog.BinlogEvent;
import io.tieredstore.binlog.BinlogHandler;
import io.tieredstore.catalog.ScratchNames;
import io.tieredstore.databus.Heartbeats;
import io.tieredstore.sql.Database;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.dao.QueryTimeoutException;

/**
 * Keeps each key's changes in order when its table moves from one server's binlog to another's.
 *
 * <p>A reader that meets a table's arrival waits until every other has delivered all that was committed by now, or is itself
 * waiting at an arrival that is no earlier. Arrivals are numbered in their order, so no two can wait for each other.
 */
final class Handovers {

    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private final Pattern arrival;
    private final long markId = UUID.randomUUID().getLeastSignificantBits();
    private final List<Reader> readers = new CopyOnWriteArrayList<>();

    Handovers(String family) {
        this.arrival = Pattern.compile("`" + ScratchNames.COPY + "(\\d+)_\\w+` TO `" + family + "_\\d{4}[_`]");
    }

    BinlogHandler inOrder(Database server, Consumer<List<BinlogEvent>> deliver) {
        var reader = new Reader(server, deliver);
        readers.add(reader);
        return reader;
    }

    private final class Reader implements BinlogHandler {
        private final Database server;
        private final Consumer<List<BinlogEvent>> deliver;
        private final Set<Long> marksSeen = ConcurrentHashMap.newKeySet();
        private volatile long reachedArrival;

        // A batch that fails comes again. What was before an arrival in it must not, since the others have gone on.
        private List<BinlogEvent> batch = List.of();
        private int done;

        Reader(Database server, Consumer<List<BinlogEvent>> deliver) {
            this.server = server;
            this.deliver = deliver;
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean handle(List<BinlogEvent> events) {
            done = events == batch ? done : 0;
            batch = events;
            for (int i = done; i < events.size(); i++) {
                Matcher found = events.get(i) instanceof BinlogEvent.Ddl ddl ? arrival.matcher(ddl.text()) : null;
                if (found != null && found.find()) {
                    deliverUpTo(i);
                    reachedArrival = Long.parseLong(found.group(1));
                    readers.stream()
                            .filter(other -> !other.equals(this))
                            .forEach(other -> other.awaitPassing(reachedArrival));
                }
            }
            deliverUpTo(events.size());
            batch = List.of();
            return true;
        }

        private void deliverUpTo(int end) {
            List<BinlogEvent> part = batch.subList(done, end);
            if (!part.isEmpty()) {
                deliver.accept(part);
            }
            done = end;
            for (BinlogEvent event : part) {
                if (event instanceof BinlogEvent.Row row && row.isHeartbeat()) {
                    Heartbeats.read(row)
                            .filter(nonce -> nonce.instance() == markId)
                            .ifPresent(nonce -> marksSeen.add(nonce.sentAt()));
                }
            }
        }

        private void awaitPassing(long number) {
            long start = System.nanoTime();
            // Twice, because a row that does not change leaves no event, and an earlier mark may have been lost in a
            // gap.
            server.listeners().execute(List.of(Heartbeats.write(markId, 0), Heartbeats.write(markId, number)));
            while (reachedArrival < number && !marksSeen.contains(number)) {
                if (System.nanoTime() - start > PATIENCE.toNanos()) {
                    throw new QueryTimeoutException(
                            "A table has moved, and its earlier changes on '" + server.name() + "' come first");
                }
                Waits.pause(Duration.ofMillis(10));
            }
        }
    }
}
