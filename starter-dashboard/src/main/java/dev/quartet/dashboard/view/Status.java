package dev.quartet.dashboard.view;

import dev.quartet.Outcome;
import dev.quartet.spi.RunFacts;

/**
 * Where a run stands, or how an attempt ended.
 */
public enum Status {

	QUEUED, RUNNING, SUCCEEDED, FAILED, TIMED_OUT, CANCELLED, ABANDONED, SKIPPED;

	static Status of(Outcome outcome) {
		return valueOf(outcome.name());
	}

	static Status of(RunFacts run) {
		return (run.outcome() != null) ? of(run.outcome()) : (run.startedAt() != null) ? RUNNING : QUEUED;
	}

}
