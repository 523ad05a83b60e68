package dev.quartet.spi;

import java.time.Duration;
import java.util.List;

import dev.quartet.internal.run.QueuedRun;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * The record of manual actions.
 */
public interface ActionLog {

	/** How long an action, and with it an idempotency key, is kept at least. */
	Duration KEPT = Duration.ofDays(90);

	void record(Action action) throws JobPersistenceException;

	/**
	 * Records the action and queues the run, both or neither. If the action's id is
	 * taken, this changes nothing and returns the earlier action.
	 */
	Action start(Action action, QueuedRun run) throws JobPersistenceException;

	/** Returns the latest actions, newest first. */
	List<Action> ofJob(JobKey job, int limit) throws JobPersistenceException;

	/** Returns the latest actions, newest first. */
	List<Action> onRun(String runId, int limit) throws JobPersistenceException;

}
