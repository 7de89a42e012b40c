package io.tieredstore.support;

import org.jspecify.annotations.Nullable;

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

    public String problem() {
        return problem;
    }

    public String remedy() {
        return remedy;
    }
}
