package io.tieredstore.support;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Repeats a task on a thread of its own, so that one stuck server delays no other chore. */
public final class Chore implements AutoCloseable {

    private static final Logger LOG = LoggerFactory.getLogger(Chore.class);

    private final String name;
    private final Runnable task;
    private final ScheduledExecutorService thread;
    private boolean failing;

    private Chore(String name, Runnable task) {
        this.name = name;
        this.task = task;
        this.thread = Executors.newSingleThreadScheduledExecutor(threads(name));
    }

    /** Runs the task now, and again after each pause. A failure is logged once, until the task works again. */
    public static Chore every(Duration pause, String name, Runnable task) {
        var chore = new Chore(name, task);
        var unused = chore.thread.scheduleWithFixedDelay(chore::run, 0, pause.toNanos(), TimeUnit.NANOSECONDS);
        return chore;
    }

    public static ThreadFactory threads(String name) {
        var factory = new CustomizableThreadFactory("tiered-" + name + "-");
        factory.setDaemon(true);
        return factory;
    }

    private void run() {
        try {
            task.run();
            if (failing) {
                LOG.info("{} works again", name);
            }
            failing = false;
        } catch (RuntimeException | OutOfMemoryError e) {
            if (!failing && !thread.isShutdown()) {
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
        thread.shutdownNow();
        try {
            thread.awaitTermination(5, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
