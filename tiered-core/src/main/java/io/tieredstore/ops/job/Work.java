package io.tieredstore.ops.job;

import io.tieredstore.ops.Plan;
import org.springframework.dao.InvalidDataAccessApiUsageException;

/** One task, worked out against the catalog. */
public interface Work {

    /** Changes nothing. Throws {@link InvalidDataAccessApiUsageException} if the task cannot be done. */
    Plan plan();

    /** Does what is left to do, wherever an earlier run stopped, and returns a word on the outcome. */
    String run(Run run);

    /** Whether it has come so far that stopping would leave a mixture. */
    default boolean isPastCancelling(Run run) {
        return false;
    }

    /** Clears up once the job has ended, however it ended. */
    default void tidy(Run run) {}

    /** Whether this instance has what the work needs. */
    boolean canRunHere();
}
