package io.tieredstore.benchmarks.harness;

import io.tieredstore.support.Chore;
import io.tieredstore.support.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.SplittableRandom;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Histogram;
import org.springframework.core.task.VirtualThreadTaskExecutor;

/**
 * One contender's turn: each thread calls it again and again, at least once, until the time is up.
 *
 * @param nanos until the last call returned
 * @param afterNanos what the contender's untimed work took afterwards
 * @param latencies of single calls, in nanoseconds
 * @param cpu with that of the work afterwards
 */
public record Round(long operations, long nanos, long afterNanos, Histogram latencies, CpuTime cpu) {
    private static final Duration LONGEST_CALL = Duration.ofMinutes(5);

    private static final ThreadFactory CALLERS = Settings.fromSystemProperties().virtualThreads()
            ? new VirtualThreadTaskExecutor("bench-").getVirtualThreadFactory()
            : Chore.threads("bench");

    static Round run(Contender contender, int threads, Duration length, long seed) {
        ExecutorService pool = Executors.newFixedThreadPool(threads, CALLERS);
        CpuTime atStart = CpuTime.now();
        try {
            var start = new AtomicLong();
            var ready = new CyclicBarrier(threads, () -> start.set(System.nanoTime()));
            var seeds = new SplittableRandom(seed);
            var callers = new ArrayList<Future<Histogram>>();
            var end = new AtomicLong();
            for (int i = 0; i < threads; i++) {
                long own = seeds.nextLong();
                callers.add(pool.submit(() -> {
                    var latencies = new Histogram(LONGEST_CALL.toNanos(), 2);
                    var random = new SplittableRandom(own);
                    ready.await();
                    callUntil(start.get() + length.toNanos(), contender.call(), random, latencies);
                    end.accumulateAndGet(System.nanoTime() - start.get(), Math::max);
                    return latencies;
                }));
            }
            var all = new Histogram(2);
            callers.forEach(caller -> all.add(Waits.await(caller, length.plus(LONGEST_CALL), contender.name())));
            long before = System.nanoTime();
            contender.afterRound().run();
            return new Round(
                    all.getTotalCount() * contender.operations(),
                    end.get(),
                    System.nanoTime() - before,
                    all,
                    CpuTime.now().since(atStart));
        } finally {
            pool.shutdownNow();
        }
    }

    private static void callUntil(long deadline, Contender.Call call, SplittableRandom random, Histogram latencies)
            throws Exception {
        long now = System.nanoTime();
        do {
            long before = now;
            call.run(random);
            now = System.nanoTime();
            latencies.recordValue(now - before);
        } while (now - deadline < 0);
    }

    public double perSecond() {
        return operations * 1e9 / nanos;
    }

    public double perSecondWithAfterwork() {
        return operations * 1e9 / (nanos + afterNanos);
    }
}
