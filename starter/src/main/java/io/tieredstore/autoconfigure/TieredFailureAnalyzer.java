package io.tieredstore.autoconfigure;

import io.tieredstore.support.TieredConfigurationException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows a start-up mistake and its remedy in place of a stack trace. */
final class TieredFailureAnalyzer extends AbstractFailureAnalyzer<TieredConfigurationException> {

    @Override
    protected FailureAnalysis analyze(Throwable failure, TieredConfigurationException cause) {
        return new FailureAnalysis(cause.problem(), cause.remedy(), cause);
    }
}
