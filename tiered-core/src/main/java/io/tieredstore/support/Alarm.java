package io.tieredstore.support;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Cuts a {@link Chore}'s pause short, so that it can pause long while nothing happens. */
public final class Alarm {

    /** The least pause, however often it rings. */
    public static final Duration SOONEST = Duration.ofMillis(50);

    private final Semaphore rung = new Semaphore(0);

    /** Ends the present pause, or else the next. It never blocks. */
    public void ring() {
        if (rung.availablePermits() == 0) {
            rung.release();
        }
    }

    void pause(Duration longest) throws InterruptedException {
        long notBefore = System.nanoTime() + SOONEST.toNanos();
        if (rung.tryAcquire(longest.toNanos(), TimeUnit.NANOSECONDS)) {
            TimeUnit.NANOSECONDS.sleep(notBefore - System.nanoTime());
            rung.drainPermits();
        }
    }
}
