package dev.quartet.internal.execution;

import java.util.Map;

import dev.quartet.internal.run.AttemptResult;
import org.jspecify.annotations.Nullable;

/**
 * Follows attempts for tracing and metrics. What it throws is logged and changes nothing.
 */
@FunctionalInterface
public interface RunObserver {

	RunObserver NONE = (run, context) -> Observed.NONE;

	/**
	 * Is called on the job's thread before an attempt.
	 * @param context what was captured when the run was enqueued
	 */
	Observed begun(ActiveRun run, Map<String, String> context);

	/** An attempt that is being followed. Both methods are called on its thread. */
	interface Observed {

		Observed NONE = new Observed() {
		};

		/** Takes off the thread what {@link RunObserver#begun} put there. */
		default void closeScope() {
		}

		default void ended(AttemptResult ending, @Nullable Throwable failure) {
		}

	}

}
