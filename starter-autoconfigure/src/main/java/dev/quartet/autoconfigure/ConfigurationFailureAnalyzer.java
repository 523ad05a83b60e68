package dev.quartet.autoconfigure;

import dev.quartet.ConfigurationException;
import dev.quartet.internal.support.Problems;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/**
 * Shows a {@link ConfigurationException} as a problem and its fix, without a stack trace.
 */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class ConfigurationFailureAnalyzer extends AbstractFailureAnalyzer<ConfigurationException> {

	@Override
	protected FailureAnalysis analyze(Throwable rootFailure, ConfigurationException cause) {
		return (cause instanceof Problems.SeveralProblemsException)
				? new FailureAnalysis(cause.getMessage(), "Apply the fix under each problem.", cause)
				: new FailureAnalysis(cause.problem(), cause.fix(), cause);
	}

}
