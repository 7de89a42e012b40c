package io.tieredstore.counter;

import org.jspecify.annotations.Nullable;
import org.springframework.dao.NonTransientDataAccessException;

/**
 * Redis may or may not have changed a counter, and stayed out of reach for too long to find out. It is not transient,
 * because repeating an increment could count it twice.
 */
public final class UnknownOutcomeException extends NonTransientDataAccessException {

    private static final long serialVersionUID = 1;

    UnknownOutcomeException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
