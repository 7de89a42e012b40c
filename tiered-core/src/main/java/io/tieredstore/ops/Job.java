package io.tieredstore.ops;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A task on its way, as any instance sees it.
 *
 * @param rowsDone of the plan's rows
 * @param timeLeft at the pace so far, while it runs
 * @param message what it is doing, why it waits, or how it ended
 */
public record Job(
        long id,
        Task task,
        Plan plan,
        State state,
        int rowsPerSecond,
        long rowsDone,
        @Nullable Duration timeLeft,
        String message,
        Instant created,
        Instant updated) {

    public enum State {
        /** Waits for approval. */
        PROPOSED,
        QUEUED,
        RUNNING,
        CANCELLING,
        DONE,
        CANCELLED,
        FAILED;

        public boolean hasEnded() {
            return this == DONE || this == CANCELLED || this == FAILED;
        }
    }
}
