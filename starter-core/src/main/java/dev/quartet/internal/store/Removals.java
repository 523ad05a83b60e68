package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;

import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * Deletes triggers and jobs. A job that is not durable goes with its last trigger, and a
 * queued run that is deleted leaves an entry in the history.
 */
public final class Removals {

	private final JobRepository jobs;

	private final TriggerRepository triggers;

	private final CancelledRuns cancelled;

	private final Consumer<JobKey> onJobDeleted;

	/**
	 * Creates the removals.
	 * @param onJobDeleted is told of a job that was deleted with its last trigger
	 */
	public Removals(JobRepository jobs, TriggerRepository triggers, CancelledRuns cancelled,
			Consumer<JobKey> onJobDeleted) {
		this.jobs = jobs;
		this.triggers = triggers;
		this.cancelled = cancelled;
		this.onJobDeleted = onJobDeleted;
	}

	/** Returns whether all of the triggers existed. */
	public boolean removeTriggers(Session session, Collection<TriggerKey> keys)
			throws SQLException, JobPersistenceException {
		List<JobKey> nonDurable = jobs.lockNonDurable(session, triggers.jobsOf(session, keys));
		int removed = deleteTriggers(session, keys);
		removeJobsLeftWithoutTriggers(session, nonDurable);
		return removed == keys.size();
	}

	/** Removes a run that has not started, and returns whether there was one. */
	public boolean removeQueuedRun(Session session, String runId) throws SQLException, JobPersistenceException {
		List<TriggerKey> key = List.of(QueuedRun.keyOf(runId));
		List<JobKey> nonDurable = jobs.lockNonDurable(session, triggers.jobsOf(session, key));
		if (triggers.lock(session, key).stream().noneMatch((row) -> row.next() != null)) {
			return false;
		}
		deleteTriggers(session, key);
		removeJobsLeftWithoutTriggers(session, nonDurable);
		return true;
	}

	/** Returns whether all of the jobs existed. */
	public boolean removeJobs(Session session, Collection<JobKey> keys) throws SQLException, JobPersistenceException {
		PauseRepository.unmarkJobs(session, keys);
		List<JobKey> locked = jobs.lock(session, keys);
		deleteTriggers(session, triggers.keysOfJobs(session, locked));
		return jobs.deleteWithoutTriggers(session, locked).size() == keys.size();
	}

	/** Removes the job only if it has no triggers, and returns whether it is gone. */
	public boolean removeIdleJob(Session session, JobKey key) throws SQLException {
		List<JobKey> locked = jobs.lock(session, List.of(key));
		return jobs.deleteWithoutTriggers(session, locked).size() == locked.size();
	}

	/** Removes those of the locked jobs that have lost their last trigger. */
	public void removeJobsLeftWithoutTriggers(Session session, List<JobKey> locked) throws SQLException {
		List<JobKey> deleted = jobs.deleteWithoutTriggers(session, locked);
		PauseRepository.unmarkJobs(session, deleted);
		session.afterCommit(() -> deleted.forEach(onJobDeleted));
	}

	/** Deletes the triggers of runs that are queued again, with no history entry. */
	public void discard(Session session, Collection<TriggerKey> keys) throws SQLException {
		triggers.delete(session, triggers.lock(session, keys));
	}

	/** Deletes triggers and leaves their jobs. Returns how many existed. */
	public int deleteTriggers(Session session, Collection<TriggerKey> keys)
			throws SQLException, JobPersistenceException {
		int removed = 0;
		for (List<TriggerKey> chunk : Chunks.of(Keys.inLockOrder(keys))) {
			List<LockedTrigger> locked = triggers.lock(session, chunk);
			cancelled.record(session, locked);
			triggers.delete(session, locked);
			removed += locked.size();
		}
		return removed;
	}

}
