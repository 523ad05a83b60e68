package dev.quartet.dashboard.internal.view;

import dev.quartet.Outcome;
import dev.quartet.spi.RunSummary;

/**
 * The state of an unfinished run, or how an attempt ended.
 */
public enum RunStatus {

	QUEUED, RUNNING, SUCCEEDED, FAILED, TIMED_OUT, CANCELLED, ABANDONED, SKIPPED;

	static RunStatus of(Outcome outcome) {
		return valueOf(outcome.name());
	}

	static RunStatus of(RunSummary run) {
		return (run.result() != null) ? of(run.result().outcome())
				: (run.times().startedAt() != null) ? RUNNING : QUEUED;
	}

}
