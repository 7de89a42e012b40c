package io.tieredstore.support;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Wakes a crowd of threads by letting each wake two more.
 *
 * <p>A thread that is woken tends to take the processor from its waker. One thread that woke a whole batch, such as the one
 * that reads Redis, would lose its turn again and again, and hold up the next batch meanwhile.
 */
final class Relay {

    /** A future that wakes the first thread to wait for it through a relay. */
    static class Answer<R> extends CompletableFuture<R> {

        private final Relay relay;
        private final AtomicReference<@Nullable Thread> waiter = new AtomicReference<>();

        /** Whether the waiter has left, or has been given its turn to wake others. Guarded by the relay. */
        private boolean settled;

        /** Whether so many wait with it that the answer may come while they have the processors. */
        boolean inCrowd;

        Answer(Relay relay) {
            this.relay = relay;
        }

        @Override
        public boolean complete(R value) {
            return wakeIf(super.complete(value));
        }

        @Override
        public boolean completeExceptionally(Throwable failure) {
            return wakeIf(super.completeExceptionally(failure));
        }

        @Override
        public boolean cancel(boolean interrupt) {
            return wakeIf(super.cancel(interrupt));
        }

        private boolean wakeIf(boolean completed) {
            if (completed && waiter.get() != null) {
                relay.add(this);
            }
            return completed;
        }

        @Override
        public R get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
            return super.get(sleep(unit.toNanos(timeout)), TimeUnit.NANOSECONDS);
        }

        @Override
        public R join() {
            sleep(Long.MAX_VALUE);
            return super.join();
        }

        /** Until the answer, an interrupt or the limit. Returns what is left of that. */
        private long sleep(long nanos) {
            letOthersRun();
            Thread self = Thread.currentThread();
            if (isDone() || !waiter.compareAndSet(null, self)) {
                return nanos;
            }
            long start = System.nanoTime();
            long left = nanos;
            while (!isDone() && left > 0 && !self.isInterrupted()) {
                LockSupport.parkNanos(this, Math.min(left, LOOK_EVERY_NANOS));
                left = nanos - (System.nanoTime() - start);
            }
            relay.leave(this);
            return left;
        }

        // To sleep and be woken costs several times as much as to give up a turn.
        @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on it.
        private void letOthersRun() {
            for (int turn = 0; inCrowd && turn < TURNS_BEFORE_SLEEP && !isDone(); turn++) {
                Thread.yield();
            }
        }
    }

    /** In case a runner gets no processor, as a virtual thread may while the waiters pin all carriers. */
    private static final long LOOK_EVERY_NANOS = Duration.ofMillis(50).toNanos();

    private static final int TURNS_BEFORE_SLEEP = 4;

    private final ArrayDeque<Answer<?>> ready = new ArrayDeque<>();

    /** Threads that have been woken, and have yet to wake others. */
    private int runners;

    private void add(Answer<?> answer) {
        Thread first;
        synchronized (this) {
            ready.add(answer);
            first = runners == 0 ? next() : null;
        }
        LockSupport.unpark(first);
    }

    private void leave(Answer<?> answer) {
        Thread first;
        Thread second;
        synchronized (this) {
            runners -= answer.settled ? 1 : 0;
            answer.settled = true;
            first = next();
            second = next();
        }
        LockSupport.unpark(first);
        LockSupport.unpark(second);
    }

    private @Nullable Thread next() {
        for (Answer<?> answer = ready.poll(); answer != null; answer = ready.poll()) {
            if (!answer.settled) {
                answer.settled = true;
                runners++;
                return answer.waiter.get();
            }
        }
        return null;
    }
}
