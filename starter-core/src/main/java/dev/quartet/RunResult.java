package dev.quartet;

import org.jspecify.annotations.Nullable;

/**
 * How a run ended.
 */
public interface RunResult {

	/** Returns the run's id. */
	String runId();

	/** Returns the outcome of the last attempt. */
	Outcome outcome();

	/** Returns the stack trace or reason, if something went wrong. */
	@Nullable String error();

	/**
	 * Returns what the job returned, read from its JSON.
	 * @throws IllegalStateException if the run did not succeed or its value could not be
	 * stored
	 */
	<T> @Nullable T value(Class<T> type);

}
