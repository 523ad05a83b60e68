package dev.quartet.internal.execution;

import dev.quartet.internal.run.AttemptResult;

/**
 * Receives the results of this node's attempts.
 */
public interface Completions {

	/** Returns the time by the clock that decides what is due. */
	long now();

	/**
	 * Takes over an attempt that has ended, and calls {@link ActiveRuns#remove} once its
	 * result is written.
	 */
	void complete(ActiveRun run, AttemptResult result);

}
