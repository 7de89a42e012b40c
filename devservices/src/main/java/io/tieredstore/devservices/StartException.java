package io.tieredstore.devservices;

import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Why a local server cannot start, and what to do about it. */
final class StartException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    private final String problem;
    private final String remedy;

    StartException(String problem, String remedy, @Nullable Throwable cause) {
        super(problem + (problem.endsWith("\n") ? "" : " ") + remedy, cause);
        this.problem = problem;
        this.remedy = remedy;
    }

    /** Shows both in place of a stack trace. */
    static final class Analyzer extends AbstractFailureAnalyzer<StartException> {
        @Override
        protected FailureAnalysis analyze(Throwable failure, StartException cause) {
            return new FailureAnalysis(cause.problem.strip(), cause.remedy, cause);
        }
    }
}
