package io.tieredstore.stream;

import org.springframework.dao.DataIntegrityViolationException;

/** A message was refused. Those before it in the call are stored; it and those after it are not. */
public final class InvalidMessageException extends DataIntegrityViolationException {
    private static final long serialVersionUID = 1;

    private final long position;
    private final String reason;

    InvalidMessageException(long position, String reason) {
        super("The message at position " + position + " is refused. " + reason
                + (position == 0
                        ? " Nothing was stored."
                        : position == 1
                                ? " The one before it is stored, and no other."
                                : " The " + position + " before it are stored, and no others."));
        this.position = position;
        this.reason = reason;
    }

    /** Counted from 0, so also the number of messages that are stored. */
    public long position() {
        return position;
    }

    /** The cause and the remedy. */
    public String reason() {
        return reason;
    }
}
