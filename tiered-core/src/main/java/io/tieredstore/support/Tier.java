package io.tieredstore.support;

import org.jspecify.annotations.Nullable;

/** What can answer a read, quickest first. Each notes its part on the thread that asked, in case that is being watched. */
public enum Tier {
    LOCAL,
    SHARED,
    MYSQL,
    HBASE;

    private static final ThreadLocal<@Nullable Watch> WATCH = new ThreadLocal<>();

    public void answered() {
        Watch watch = WATCH.get();
        if (watch != null && compareTo(watch.slowest) > 0) {
            watch.slowest = this;
        }
    }

    /** Learns the slowest tier that this thread asks until it is closed. It starts from local, so that a local hit need not tell. */
    public static final class Watch implements AutoCloseable {
        private final @Nullable Watch outer = WATCH.get();
        private Tier slowest = LOCAL;

        public Watch() {
            WATCH.set(this);
        }

        public Tier slowest() {
            return slowest;
        }

        @Override
        public void close() {
            WATCH.set(outer);
            slowest.answered();
        }
    }
}
