package io.tieredstore.entity;

import java.util.List;
import org.springframework.dao.DataAccessException;

/** A batch outside a transaction was written in part: on some databases, and not on others. */
public final class PartialWriteException extends DataAccessException {

    private static final long serialVersionUID = 1;

    private final transient List<?> stored;
    private final transient List<?> failed;

    PartialWriteException(List<?> stored, List<?> failed, RuntimeException cause) {
        super(
                stored.size() + " entities were written and " + failed.size() + " were not."
                        + " stored() and failed() list them. " + cause.getMessage(),
                cause);
        this.stored = stored;
        this.failed = failed;
    }

    /** The entities that were written, with their ids and versions. For a delete, the keys. */
    public List<?> stored() {
        return stored;
    }

    /** The others, as they were given. If the cause is a lost connection, their commit may still have happened. */
    public List<?> failed() {
        return failed;
    }
}
