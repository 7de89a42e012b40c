package io.tieredstore.support;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.TransientDataAccessException;

/** A mistake in annotations, properties or server settings that stops start-up. */
public final class TieredConfigurationException extends RuntimeException {

    private static final long serialVersionUID = 1;

    private final String problem;
    private final String remedy;

    public TieredConfigurationException(String problem, String remedy) {
        this(problem, remedy, null);
    }

    public TieredConfigurationException(String problem, String remedy, @Nullable Throwable cause) {
        super(problem + " " + remedy, cause);
        this.problem = problem;
        this.remedy = remedy;
    }

    /** Runs a step of start-up, and gives a server's refusal or silence a remedy too. */
    public static <R> R explaining(String subject, Supplier<R> step) {
        try {
            return step.get();
        } catch (DataAccessException e) {
            boolean unavailable =
                    e instanceof TransientDataAccessException || e instanceof DataAccessResourceFailureException;
            throw new TieredConfigurationException(
                    subject + " could not start: " + Chore.describe(e),
                    unavailable
                            ? "Check that this server is running, reachable and not blocked by a lock, and start again."
                            : "Mend what the server names, such as a missing table or grant, and start again.",
                    e);
        }
    }

    public String problem() {
        return problem;
    }

    public String remedy() {
        return remedy;
    }
}
