package dev.quartet.rows;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

import dev.quartet.cluster.Broadcaster;
import dev.quartet.cluster.DatabaseClock;
import dev.quartet.cluster.News;
import dev.quartet.execution.HistoryEntry;
import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunData;
import dev.quartet.history.History;
import dev.quartet.jdbc.Blobs;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Query;
import dev.quartet.jdbc.Session;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;

/**
 * Deletes triggers and jobs. A job that is not durable goes with its last trigger, and a
 * queued run that is deleted leaves an entry in the history.
 */
public final class Removals {

	private final Blobs blobs;

	private final TriggerRows triggers;

	private final RunRows runs;

	private final History history;

	private final Broadcaster broadcaster;

	private final DatabaseClock clock;

	private final Consumer<JobKey> onJobLapsed;

	Removals(Blobs blobs, TriggerRows triggers, RunRows runs, History history, Broadcaster broadcaster,
			DatabaseClock clock, Consumer<JobKey> onJobLapsed) {
		this.blobs = blobs;
		this.triggers = triggers;
		this.runs = runs;
		this.history = history;
		this.broadcaster = broadcaster;
		this.clock = clock;
		this.onJobLapsed = onJobLapsed;
	}

	/** Returns whether all of the triggers existed. */
	public boolean removeTriggers(Session session, Collection<TriggerKey> keys)
			throws SQLException, JobPersistenceException {
		List<JobKey> jobs = lockPerishableJobs(session, triggers.jobsOf(session, keys));
		int removed = deleteTriggers(session, keys);
		removeLapsedJobs(session, jobs);
		return removed == keys.size();
	}

	/** Returns whether all of the jobs existed. */
	public boolean removeJobs(Session session, Collection<JobKey> keys) throws SQLException, JobPersistenceException {
		session.sql("unmark-job").forEach(Keys.inLockOrder(keys), Query::key);
		List<JobKey> jobs = lockJobs(session, keys, true);
		deleteTriggers(session, triggers.keysOfJobs(session, jobs));
		return deleteJobsWithoutTriggers(session, jobs).size() == keys.size();
	}

	/** Removes the job only if it has no triggers, and returns whether it is gone. */
	public boolean removeIdleJob(Session session, JobKey key) throws SQLException {
		List<JobKey> jobs = lockJobs(session, List.of(key), true);
		return deleteJobsWithoutTriggers(session, jobs).size() == jobs.size();
	}

	/** Locks those of the jobs that are not durable, ahead of deleting their triggers. */
	public List<JobKey> lockPerishableJobs(Session session, Collection<JobKey> keys) throws SQLException {
		return lockJobs(session, keys, false);
	}

	/** Locks those of the jobs that are not durable and still own one of the triggers. */
	public List<JobKey> lockPerishableOwners(Session session, Map<TriggerKey, JobKey> jobsByTrigger)
			throws SQLException {
		List<JobKey> perishable = lockPerishableJobs(session, jobsByTrigger.values());
		if (perishable.isEmpty()) {
			return perishable;
		}
		Set<JobKey> owners = new HashSet<>(triggers.jobsOf(session, jobsByTrigger.keySet()));
		return perishable.stream().filter(owners::contains).toList();
	}

	/** Removes those of the locked jobs that have lost their last trigger. */
	public void removeLapsedJobs(Session session, List<JobKey> locked) throws SQLException {
		List<JobKey> lapsed = deleteJobsWithoutTriggers(session, locked);
		session.sql("unmark-job").forEach(lapsed, Query::key);
		session.afterCommit(() -> lapsed.forEach(onJobLapsed));
	}

	/** Deletes triggers that have fired for the last time, given with that time. */
	public void deleteSpent(Session session, Map<TriggerKey, Long> firedAt) throws SQLException {
		if (!firedAt.isEmpty()) {
			session.sql("delete-spent-triggers")
				.keys(firedAt.keySet())
				.numbers("fired", firedAt.values(), (time) -> time)
				.number();
		}
	}

	/** Deletes triggers whose runs go on under a new one. */
	public void discard(Session session, Collection<TriggerKey> keys) throws SQLException {
		delete(session, triggers.lock(session, keys));
	}

	/** Deletes triggers and leaves their jobs. Returns how many existed. */
	public int deleteTriggers(Session session, Collection<TriggerKey> keys)
			throws SQLException, JobPersistenceException {
		int removed = 0;
		for (List<TriggerKey> chunk : Chunks.of(Keys.inLockOrder(keys))) {
			List<TriggerRows.Locked> locked = triggers.lock(session, chunk);
			recordCancelled(session, delete(session, locked));
			removed += locked.size();
		}
		return removed;
	}

	private void recordCancelled(Session session, List<Unfinished> unfinished)
			throws SQLException, JobPersistenceException {
		List<HistoryEntry> entries = new ArrayList<>();
		List<RunRows.UniqueKey> keys = new ArrayList<>();
		for (Unfinished run : unfinished) {
			try {
				JobDataMap data = blobs.decodeData(run.data());
				entries.add(HistoryEntry.cancelled(run.with(data), clock.now()));
				if (data.get(RunData.UNIQUE_KEY) instanceof String key) {
					keys.add(new RunRows.UniqueKey(run.job(), key, run.id()));
				}
			}
			catch (JobPersistenceException | RuntimeException unreadable) {
				entries.add(HistoryEntry.cancelled(run.with(new JobDataMap()), clock.now()));
				runs.releaseUnknownKey(session, run.job(), run.id());
			}
		}
		runs.releaseKeys(session, keys);
		history.record(session, entries);
		broadcaster.announce(session, entries.isEmpty() ? News.NONE : News.FINISHES);
	}

	private static List<Unfinished> delete(Session session, List<TriggerRows.Locked> locked) throws SQLException {
		if (locked.isEmpty()) {
			return List.of();
		}
		return session.sql("delete-locked-triggers")
			.keys(locked.stream().map(TriggerRows.Locked::key).toList())
			.list((row) -> new Unfinished(row.getString("trigger_name"), Keys.job(row), row.getLong("next_fire_time"),
					row.getBytes("job_data")))
			.stream()
			.filter((run) -> QueuedRun.isRun(QueuedRun.keyOf(run.id())))
			.toList();
	}

	private static List<JobKey> lockJobs(Session session, Collection<JobKey> keys, boolean evenDurable)
			throws SQLException {
		return keys.isEmpty() ? List.of()
				: session.sql("lock-jobs")
					.keys(Keys.inLockOrder(keys))
					.with("evenDurable", evenDurable)
					.list(Keys::job);
	}

	private static List<JobKey> deleteJobsWithoutTriggers(Session session, List<JobKey> locked) throws SQLException {
		if (locked.isEmpty()) {
			return List.of();
		}
		List<JobKey> deleted = session.sql("delete-jobs-without-triggers").keys(locked).list(Keys::job);
		session.failIfSnapshotHides("hidden-trigger-of-jobs", deleted);
		return deleted;
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Unfinished(String id, JobKey job, long dueAt, byte @Nullable [] data) {

		QueuedRun with(JobDataMap decoded) {
			return new QueuedRun(id, job, dueAt, Trigger.DEFAULT_PRIORITY, decoded);
		}

	}

}
