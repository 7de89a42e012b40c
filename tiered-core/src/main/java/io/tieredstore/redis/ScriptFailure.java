package io.tieredstore.redis;

import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.TransientDataAccessResourceException;

/**
 * Why a script, or a part of one, gave no result. Many callers share it, and each makes its own exception.
 *
 * @param mayHaveRun whether Redis may have made the change all the same
 * @param lasting whether trying again is of no use until someone mends Redis
 */
public record ScriptFailure(
        String reason,
        boolean mayHaveRun,
        boolean lasting,
        @Nullable Throwable cause) {

    /** {@code what} says what could not be done. */
    public DataAccessException toException(String what) {
        String message = what + ": " + reason;
        if (lasting) {
            return new DataAccessResourceFailureException(message, cause);
        }
        return cause == null
                ? new TransientDataAccessResourceException(message)
                : new TransientDataAccessResourceException(message, cause);
    }
}
