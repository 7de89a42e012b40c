package io.tieredstore.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChoreTest {

    private static final Duration LONG = Duration.ofHours(1);

    private final Closer closer = new Closer();
    private final Alarm alarm = new Alarm();
    private final AtomicInteger runs = new AtomicInteger();

    @AfterEach
    void stop() {
        closer.close();
    }

    @Test
    void alarm_duringAPause_endsIt() {
        closer.add(Chore.every(() -> LONG, alarm, "test", runs::incrementAndGet));
        await().until(() -> runs.get() == 1);

        alarm.ring();

        await().until(() -> runs.get() == 2);
    }

    @Test
    void alarm_duringEveryRun_isNotLostAndLeavesTheLeastPause() {
        List<Long> starts = new CopyOnWriteArrayList<>();
        closer.add(Chore.every(() -> LONG, alarm, "test", () -> {
            starts.add(System.nanoTime());
            alarm.ring();
        }));

        await().until(() -> starts.size() >= 5);

        // A sleep may be rounded down to the millisecond.
        assertThat(Duration.ofNanos(starts.get(4) - starts.get(0)))
                .isGreaterThan(Alarm.SOONEST.minusMillis(1).multipliedBy(4));
    }

    @Test
    void task_thatFails_runsAgain() {
        closer.add(Chore.every(Duration.ofMillis(1), "test", () -> {
            runs.incrementAndGet();
            throw new IllegalStateException("expected");
        }));

        await().until(() -> runs.get() >= 3);
    }

    @Test
    void close_whenTheTaskSwallowsTheInterruption_endsTheThread() {
        var thread = new AtomicReference<Thread>();
        Chore chore = Chore.every(LONG, "test", () -> {
            thread.set(Thread.currentThread());
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException e) {
                runs.incrementAndGet();
            }
        });
        await().until(() -> thread.get() != null);

        chore.close();

        assertThat(thread.get().isAlive()).isFalse();
        assertThat(runs).hasValue(1);
    }
}
