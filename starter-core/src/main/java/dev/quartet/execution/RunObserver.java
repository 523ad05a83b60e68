package dev.quartet.execution;

import java.util.function.BiConsumer;

import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;

/**
 * Follows runs for tracing and metrics.
 */
public interface RunObserver {

	RunObserver NONE = new RunObserver() {
	};

	/** Is called on the caller's thread, and may add text to the run's data. */
	default void enqueuing(JobDataMap data) {
	}

	/**
	 * Is called on the job's thread before an attempt. What it returns is called on that
	 * thread afterwards, with the ending and with what the job threw.
	 */
	default BiConsumer<Ending, @Nullable Throwable> begun(ActiveRun run) {
		return (ending, failure) -> {
		};
	}

}
