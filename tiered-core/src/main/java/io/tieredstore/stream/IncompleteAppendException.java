package io.tieredstore.stream;

import org.springframework.dao.TransientDataAccessException;

/** The store failed during {@code appendAll}. Sending all, or the rest, again is safe. */
public final class IncompleteAppendException extends TransientDataAccessException {
    private static final long serialVersionUID = 1;

    private final long stored;

    IncompleteAppendException(long stored, RuntimeException cause) {
        super(
                "The first " + stored + " messages are stored. Later ones may be, and are safe to send again. "
                        + cause.getMessage(),
                cause);
        this.stored = stored;
    }

    /** How many messages, from the first on, the store has acknowledged. */
    public long stored() {
        return stored;
    }
}
