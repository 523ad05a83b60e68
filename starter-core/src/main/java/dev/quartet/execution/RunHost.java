package dev.quartet.execution;

import org.quartz.JobDataMap;
import org.quartz.JobPersistenceException;

/**
 * The store, as a run on this node sees it.
 */
public interface RunHost {

	/** Returns the time by the clock that decides what is due. */
	long now();

	/** Refuses job data that the store could not keep, naming the key. */
	void checkStorable(JobDataMap data) throws JobPersistenceException;

	/**
	 * Takes over a run that has ended. The store calls {@link ActiveRuns#remove} once the
	 * ending is written.
	 */
	void ended(ActiveRun run, Ending ending);

}
