package io.tieredstore.support;

import java.util.Objects;
import java.util.concurrent.Executor;

/** Knows which thread is waiting for the work that another does for it, so that slow work can be traced to its caller. */
public final class Callers {

    private static final ThreadLocal<Thread> WAITING = new ThreadLocal<>();

    private Callers() {}

    /** The thread for which this one works, or else this one. */
    public static Thread current() {
        return Objects.requireNonNullElseGet(WAITING.get(), Thread::currentThread);
    }

    /** Runs each task on the executor, as work for the caller. */
    public static Executor workingFor(Thread caller, Executor executor) {
        return task -> executor.execute(() -> {
            Thread outer = WAITING.get();
            WAITING.set(caller);
            try {
                task.run();
            } finally {
                WAITING.set(outer);
            }
        });
    }
}
