package io.tieredstore.ops;

import static io.tieredstore.testing.Instance.eventually;

import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Calls that go on while something else happens, each thread with its own number. */
final class Load implements AutoCloseable {

    private static final int MAX_CALLS = 1_000_000;

    private final AtomicBoolean stopped = new AtomicBoolean();
    private final AtomicLong longest = new AtomicLong();
    private final AtomicLong calls = new AtomicLong();
    private final List<Throwable> failures = new CopyOnWriteArrayList<>();
    private final List<Thread> threads;

    /** {@code call} gets the thread's number and the call's. */
    Load(int count, BiConsumer<Integer, Integer> call) {
        threads = IntStream.range(0, count)
                .mapToObj(thread -> new Thread(() -> run(thread, call)))
                .toList();
        threads.forEach(Thread::start);
        eventually().until(() -> calls.get() > 10L * count || !failures.isEmpty());
        longest.set(0);
    }

    private void run(int thread, BiConsumer<Integer, Integer> call) {
        try {
            for (int i = 0; i < MAX_CALLS && !stopped.get(); i++) {
                long start = System.nanoTime();
                call.accept(thread, i);
                longest.accumulateAndGet(System.nanoTime() - start, Math::max);
                calls.incrementAndGet();
                Waits.pause(Duration.ofMillis(5));
            }
        } catch (RuntimeException | AssertionError e) {
            failures.add(e);
        }
    }

    Duration longestCall() {
        return Duration.ofNanos(longest.get());
    }

    long calls() {
        return calls.get();
    }

    /** Fails the test if any call has failed. */
    @Override
    public void close() {
        stopped.set(true);
        eventually().until(() -> threads.stream().noneMatch(Thread::isAlive));
        if (!failures.isEmpty()) {
            throw new AssertionError("A call failed", failures.get(0));
        }
    }
}
