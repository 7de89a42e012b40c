package io.tieredstore.hbase;

import io.tieredstore.routing.Routing;
import io.tieredstore.support.ByteWriter;
import io.tieredstore.support.Chunks;
import io.tieredstore.support.Lazily;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;

/** Acknowledged writes and lazy scans of one table. Failures are Spring's {@link DataAccessException}s. */
public final class HBaseTable {
    public static final int SALTS = 256;

    private static final int REQUEST_BYTES = 2 << 20;
    private static final int BYTES_PER_CHANGE = 200;

    private final HBaseDriver driver;
    private final String name;
    private final String server;
    private final Duration timeout;
    private final Semaphore unacknowledgedBytes;
    private final Breaker breaker;

    HBaseTable(
            HBaseDriver driver,
            HBaseSettings settings,
            String name,
            Semaphore unacknowledgedBytes,
            BooleanSupplier connected) {
        this.driver = driver;
        this.name = name;
        this.server = settings.toString();
        this.timeout = settings.timeout();
        this.unacknowledgedBytes = unacknowledgedBytes;
        this.breaker = new Breaker(server, timeout, this::probe, connected);
    }

    // In any region, so that one dead region server does not keep the whole table shut.
    private CompletableFuture<?> probe() {
        byte salt = (byte) ThreadLocalRandom.current().nextInt(SALTS);
        return driver.scan(name, new RowRange(new byte[] {salt}, new byte[] {salt, 0, 0}, false, null), 1);
    }

    /** Starts a row key with the byte that spreads keys over the regions: the low one of the key's routing hash. */
    public static ByteWriter salted(Object key) {
        return new ByteWriter().writeByte(saltOf(key));
    }

    public static int saltOf(Object key) {
        return Routing.shardOf(key, SALTS);
    }

    /**
     * Returns once HBase has logged every change. Waits while too much is unacknowledged. After a failure any of the
     * changes may be stored, then or later.
     */
    public void write(List<RowChange> changes) {
        Chunks.byWeight(changes, HBaseTable::bytesOf, REQUEST_BYTES).forEach(this::send);
    }

    private static int bytesOf(RowChange change) {
        return change.row().size() + BYTES_PER_CHANGE;
    }

    private void send(List<RowChange> request) {
        // A huge row counts as less than it is, or it could never have its turn.
        int bytes = Math.min(request.stream().mapToInt(HBaseTable::bytesOf).sum(), 4 * REQUEST_BYTES);
        breaker.check();
        reserve(bytes);
        CompletableFuture<?> sent = CompletableFuture.completedFuture(request).thenCompose(r -> driver.write(name, r));
        // The client holds the request until it gives up, which may be after the caller has.
        var unused = sent.copy()
                .orTimeout(2 * timeout.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((result, failure) -> unacknowledgedBytes.release(bytes));
        breaker.await(sent);
    }

    private void reserve(int bytes) {
        try {
            if (!unacknowledgedBytes.tryAcquire(bytes, timeout.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new TransientDataAccessResourceException(server + " has been busy with earlier writes for "
                        + timeout.toMillis() + " ms. Try again later.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransientDataAccessResourceException("Interrupted while waiting for " + server, e);
        }
    }

    /** Up to {@code maxRows} rows, read a page at a time. No scanner stays open between pages. */
    public Stream<HBaseRow> scan(RowRange range, long maxRows) {
        Stream<List<HBaseRow>> pages = Lazily.pages(maxRows, HBaseRow::size, (last, limit) -> {
            breaker.check();
            return breaker.await(driver.scan(name, last == null ? range : range.past(last.key()), limit));
        });
        return Lazily.flatMap(pages, List::stream);
    }
}
