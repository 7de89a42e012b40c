package io.tieredstore.support;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.dao.TransientDataAccessResourceException;

/** Bounded waits that fail with Spring's exception types. */
public final class Waits {

    private Waits() {}

    /** The future's value, or its own unchecked failure. */
    public static <T> T await(Future<T> future, Duration limit, String what) {
        try {
            return future.get(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransientDataAccessResourceException("Interrupted while waiting for " + what, e);
        } catch (TimeoutException e) {
            throw new QueryTimeoutException("No answer from " + what + " within " + limit.toMillis() + " ms", e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException failure) {
                throw failure;
            }
            throw new TransientDataAccessResourceException("A call to " + what + " failed", e);
        }
    }

    public static void pause(Duration time) {
        // A wake-up that was meant for an earlier wait must not shorten this one.
        long end = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos();
                left > 0 && !Thread.currentThread().isInterrupted();
                left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new TransientDataAccessResourceException("Interrupted before a retry");
        }
    }

    /** Waits to the end, for work that has timeouts of its own and whose outcome the caller must learn. */
    public static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
    }

    /** Takes a lock whose holder may be stuck on a server, so that those behind it do not each wait their turn to fail. */
    public static void lock(ReentrantLock lock, Duration limit, String what) {
        try {
            if (!lock.tryLock() && !lock.tryLock(limit.toNanos(), TimeUnit.NANOSECONDS)) {
                throw new QueryTimeoutException(
                        "Another thread has been " + what + " for " + limit.toSeconds() + " s. Try again later.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransientDataAccessResourceException("Interrupted while another thread was " + what, e);
        }
    }
}
