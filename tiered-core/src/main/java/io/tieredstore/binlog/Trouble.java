package io.tieredstore.binlog;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What keeps a follower from getting on.
 *
 * @param since the {@link System#nanoTime()} of the first failure in a row, and {@code reason} that of the last
 */
public record Trouble(long since, String reason) {

    static Trouble lasting(@Nullable Trouble earlier, String reason) {
        return new Trouble(earlier == null ? System.nanoTime() : earlier.since, reason);
    }

    public Duration duration() {
        return Duration.ofNanos(System.nanoTime() - since);
    }
}
