package io.tieredstore.hbase;

import io.tieredstore.support.Chore;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Refuses calls to a table at once after one has run out of time, with no other succeeding in the second half of its wait. It then probes in the background,
 * so no caller waits to find out whether HBase is back.
 */
final class Breaker {

    private static final Logger LOG = LoggerFactory.getLogger(Breaker.class);
    private static final Executor SOON = CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS);

    private final String server;
    private final Duration timeout;
    private final Supplier<CompletableFuture<?>> probe;
    private final BooleanSupplier connected;
    private final AtomicBoolean open = new AtomicBoolean();
    private volatile long answeredAt = System.nanoTime();

    Breaker(String server, Duration timeout, Supplier<CompletableFuture<?>> probe, BooleanSupplier connected) {
        this.server = server;
        this.timeout = timeout;
        this.probe = probe;
        this.connected = connected;
    }

    void check() {
        if (open.get()) {
            throw new TransientDataAccessResourceException(server + " does not answer. Try again later.");
        }
    }

    /** Waits for a call that has just been made. */
    <R> R await(CompletableFuture<R> call) {
        long start = System.nanoTime();
        try {
            R result = Waits.await(call, timeout, server);
            answeredAt = System.nanoTime();
            return result;
        } catch (DataAccessException e) {
            // A refusal, as of a cell that is too large, comes at once. For a dead server the client retries.
            boolean slow = System.nanoTime() - start > timeout.toNanos() / 2;
            if (slow
                    && answeredAt - start < timeout.toNanos() / 2
                    && !Thread.currentThread().isInterrupted()
                    && open.compareAndSet(false, true)) {
                LOG.warn("{} does not answer, and calls to it fail until it does: {}", server, Chore.describe(e));
                probeWhileOpen();
            }
            throw e;
        }
    }

    // Each probe ends within the client's timeout, which bounds how many there are.
    private void probeWhileOpen() {
        if (open.get() && connected.getAsBoolean()) {
            SOON.execute(this::probeWhileOpen);
            var unused = probe.get().thenRun(() -> {
                answeredAt = System.nanoTime();
                if (open.compareAndSet(true, false)) {
                    LOG.warn("{} answers again", server);
                }
            });
        }
    }
}
