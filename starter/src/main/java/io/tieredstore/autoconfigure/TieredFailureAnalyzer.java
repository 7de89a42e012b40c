package io.tieredstore.autoconfigure;

import io.tieredstore.support.TieredConfigurationException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows a start-up mistake and its remedy in place of a stack trace. */
final class TieredFailureAnalyzer extends AbstractFailureAnalyzer<TieredConfigurationException> {

    @Override
    protected FailureAnalysis analyze(Throwable failure, TieredConfigurationException cause) {
        // One that has passed through Spring Data comes back wrapped in a vaguer one.
        TieredConfigurationException inner = findCause(cause.getCause(), TieredConfigurationException.class);
        return inner == null ? new FailureAnalysis(cause.problem(), cause.remedy(), cause) : analyze(failure, inner);
    }
}
