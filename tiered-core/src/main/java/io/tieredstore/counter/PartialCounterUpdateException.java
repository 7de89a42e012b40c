package io.tieredstore.counter;

import java.util.List;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.NonTransientDataAccessException;

/**
 * Only a part of the work was done: some of a batch, or the commit in MySQL without the change to the counters that
 * follows it. Repeating all of it could count twice. The cause says what went wrong.
 */
public final class PartialCounterUpdateException extends NonTransientDataAccessException {

    private static final long serialVersionUID = 1;

    private final transient List<Object> changed;
    private final transient List<Object> unknown;
    private final transient List<Object> unchanged;

    PartialCounterUpdateException(
            String context,
            List<Object> changed,
            List<Object> unknown,
            List<Object> unchanged,
            DataAccessException cause) {
        super(
                context + changed.size() + " keys were changed, " + unchanged.size() + " were not, and of "
                        + unknown.size() + " the outcome is unknown. " + cause.getMessage(),
                cause);
        this.changed = List.copyOf(changed);
        this.unknown = List.copyOf(unknown);
        this.unchanged = List.copyOf(unchanged);
    }

    public List<Object> changedKeys() {
        return changed;
    }

    /** The keys that may or may not have been changed. */
    public List<Object> unknownKeys() {
        return unknown;
    }

    /** The keys that are safe to try again. */
    public List<Object> unchangedKeys() {
        return unchanged;
    }
}
