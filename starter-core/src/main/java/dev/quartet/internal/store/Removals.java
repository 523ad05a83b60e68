package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.Lane;
import dev.quartet.internal.run.QueuedRun;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * Deletes triggers, queued runs and jobs. A job that is not durable goes with its last
 * trigger or run.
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
		List<JobKey> nonDurable = lockNonDurable(session, triggers.jobsOf(session, keys));
		int removed = deleteTriggers(session, keys);
		removeUnusedJobs(session, nonDurable);
		return removed == keys.size();
	}

	/** Removes those runs of the jobs that have not started, and returns how many. */
	public int removeQueuedRuns(Session session, List<JobKey> owners, List<String> runIds)
			throws SQLException, JobPersistenceException {
		List<JobKey> nonDurable = lockNonDurable(session, owners);
		// A deletion of the job locks its runs in another order.
		jobs.keep(session, owners);
		int removed = cancelled.delete(session, runIds);
		removeUnusedJobs(session, nonDurable);
		return removed;
	}

	/** The same for a run that is stored as a trigger. */
	public boolean removeRunTrigger(Session session, String runId) throws SQLException, JobPersistenceException {
		List<TriggerKey> key = List.of(QueuedRun.keyOf(runId));
		lockNonDurable(session, triggers.jobsOf(session, key));
		return triggers.lock(session, key).stream().anyMatch((row) -> row.next() != null)
				&& removeTriggers(session, key);
	}

	/** Returns whether all of the jobs existed. Their running runs go on. */
	public boolean removeJobs(Session session, Collection<JobKey> keys) throws SQLException, JobPersistenceException {
		PauseRepository.forget(session, keys);
		List<JobKey> locked = jobs.lock(session, keys);
		for (JobKey job : LaneRepository.withRuns(session, locked)) {
			cancelled.deleteAllOf(session, job);
		}
		cancelled.forgetFailures(session, locked);
		deleteTriggers(session, triggers.keysOfJobs(session, locked));
		return jobs.deleteWithoutTriggers(session, locked).size() == keys.size();
	}

	/**
	 * Removes the job only if it has no triggers or runs, and returns whether it is gone.
	 */
	public boolean removeIdleJob(Session session, JobKey key) throws SQLException {
		List<JobKey> locked = jobs.lock(session, List.of(key));
		return deleteUnused(session, locked).size() == locked.size();
	}

	/**
	 * Locks and returns those of the jobs that may be {@linkplain #removeUnusedJobs
	 * removed}, after their pause markers.
	 */
	public List<JobKey> lockNonDurable(Session session, Collection<JobKey> owners) throws SQLException {
		List<JobKey> found = jobs.nonDurable(session, owners);
		PauseRepository.lockMarkersOf(session, found);
		return jobs.lockNonDurable(session, found);
	}

	/** Removes those of the locked jobs that have lost their last trigger and run. */
	public void removeUnusedJobs(Session session, List<JobKey> locked) throws SQLException {
		List<JobKey> deleted = deleteUnused(session, locked);
		PauseRepository.forget(session, deleted);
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
			cancelled.recordTriggers(session, locked);
			triggers.delete(session, locked);
			removed += locked.size();
		}
		return removed;
	}

	private List<JobKey> deleteUnused(Session session, List<JobKey> locked) throws SQLException {
		Set<JobKey> unused = new LinkedHashSet<>(locked);
		for (JobKey job : LaneRepository.withRuns(session, locked)) {
			if (stillHasRuns(session, job)) {
				unused.remove(job);
			}
		}
		return jobs.deleteWithoutTriggers(session, List.copyOf(unused));
	}

	/** A caller's snapshot may show runs that have gone, so there they are locked. */
	private static boolean stillHasRuns(Session session, JobKey job) throws SQLException {
		if (!session.readsFromSnapshot()) {
			return true;
		}
		for (RunState state : RunState.values()) {
			for (Lane lane : LaneRepository.lanesOf(session, job, state)) {
				for (Lane.Position run : LaneRepository.positions(session,
						LaneRepository.Range.firstChunk(state, lane))) {
					if (!RunRepository.RUNS.confirm(session, List.of(run.runId()), Lock.KEEP).isEmpty()) {
						return true;
					}
				}
			}
		}
		return false;
	}

}
