package io.tieredstore.support;

import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Repeats a task on a thread of its own, so that one stuck server delays no other chore. */
public final class Chore implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Chore.class);

    private static final Duration STOP_LIMIT = Duration.ofSeconds(5);

    private final String name;
    private final Runnable task;
    private final Thread thread;
    private volatile boolean closed;
    private boolean failing;

    private Chore(Supplier<Duration> pause, Alarm alarm, String name, Runnable task) {
        this.name = name;
        this.task = task;
        this.thread = threads(name).newThread(() -> repeat(pause, alarm));
    }

    /** Runs the task now, and again after each pause. A failure is logged once, until the task works again. */
    public static Chore every(Duration pause, String name, Runnable task) {
        return every(() -> pause, new Alarm(), name, task);
    }

    /** As above, with a pause that is chosen after each run, and that ends when the alarm rings. */
    public static Chore every(Supplier<Duration> pause, Alarm alarm, String name, Runnable task) {
        var chore = new Chore(pause, alarm, name, task);
        chore.thread.start();
        return chore;
    }

    public static ThreadFactory threads(String name) {
        var factory = new CustomizableThreadFactory("tiered-" + name + "-");
        factory.setDaemon(true);
        return factory;
    }

    private void repeat(Supplier<Duration> pause, Alarm alarm) {
        while (!closed) {
            try {
                run();
                // The task may have swallowed the interruption.
                alarm.pause(closed ? Duration.ZERO : pause.get());
            } catch (InterruptedException | OutOfMemoryError e) {
                LOG.trace("{} was cut short", name, e);
            }
        }
    }

    private void run() {
        try {
            task.run();
            if (failing) {
                LOG.info("{} works again", name);
            }
            failing = false;
        } catch (RuntimeException | OutOfMemoryError e) {
            if (!failing && !closed) {
                LOG.warn("{} failed and keeps trying: {}", name, describe(e));
            }
            LOG.debug("{} failed", name, e);
            failing = true;
        }
    }

    /** A failure and its root cause, without the stack. */
    public static String describe(Throwable failure) {
        Throwable root = NestedExceptionUtils.getRootCause(failure);
        return root == null ? failure.toString() : failure + " (" + root + ")";
    }

    @Override
    public void close() {
        closed = true;
        thread.interrupt();
        try {
            thread.join(STOP_LIMIT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
