package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.RowReader;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunIds;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.triggers.SimpleTriggerImpl;

import static dev.quartet.internal.store.QuartzTables.TRIGGERS;

/**
 * Queued runs in the form that nodes of another kind know: one-shot triggers of the group
 * {@code QUARTET_RUNS}. {@link Coexistence} says which runs belong there. Any other is
 * moved to {@code RUNS} before it starts.
 */
public final class RunTriggers {

	private final Blobs blobs;

	private final JobRepository jobs;

	private final TriggerRepository triggers;

	private final TriggerWriter writer;

	private final RunRepository runs;

	private final Notifier notifier;

	public RunTriggers(Blobs blobs, JobRepository jobs, TriggerRepository triggers, TriggerWriter writer,
			RunRepository runs, Notifier notifier) {
		this.blobs = blobs;
		this.jobs = jobs;
		this.triggers = triggers;
		this.writer = writer;
		this.runs = runs;
		this.notifier = notifier;
	}

	/** Stores runs of one job, and returns false if the job does not exist. */
	boolean store(Session session, List<QueuedRun> queued) throws SQLException, JobPersistenceException {
		JobKey job = queued.get(0).job();
		boolean paused = PauseRepository.keepJobs(session, List.of(PauseRepository.wholeGroup(job.getGroup()), job))
			.contains(job);
		List<SimpleTriggerImpl> stored = queued.stream().map(QueuedRun::toTrigger).toList();
		TriggerWriter.Kept kept = writer.keep(session, stored);
		if (jobs.keep(session, List.of(job)).isEmpty()) {
			return false;
		}
		writer.store(session, kept, true);
		if (paused) {
			triggers.setState(session, stored.stream().map(Trigger::getKey).toList(), (row) -> true,
					TriggerStates.PAUSED);
		}
		return true;
	}

	/** Returns a run's trigger, whether it waits or has fired. */
	public Optional<TriggerRow> find(Session session, String runId) throws SQLException {
		return triggers.rows(session, List.of(QueuedRun.keyOf(runId))).stream().findFirst();
	}

	public List<String> existing(Session session, Collection<String> runIds) throws SQLException {
		return TRIGGERS.rows(session, runIds.stream().map(QueuedRun::keyOf).toList())
			.select("t.trigger_name", RowReader.TEXT);
	}

	public QueuedRun decode(TriggerRow row) throws JobPersistenceException {
		try {
			return QueuedRun.of(row.key(), RunIds::next, row.job(), row.next(), row.priority(),
					blobs.decodeData(row.data()));
		}
		catch (RuntimeException ex) {
			throw new JobPersistenceException("The data of trigger " + row.key() + " can't be read: " + ex, ex);
		}
	}

	/**
	 * Moves the runs of locked triggers to {@code RUNS}, and returns the keys of those
	 * that it moved. One that can't be read, or has no job, stays for the claim to
	 * report.
	 */
	public Set<TriggerKey> moveToRuns(Session session, List<TriggerRow> locked)
			throws SQLException, JobPersistenceException {
		List<QueuedRun> readable = locked.stream().flatMap((row) -> decodeIfReadable(row).stream()).toList();
		Set<String> moved = new HashSet<>(runs.existing(session, readable.stream().map(QueuedRun::id).toList()));
		for (List<QueuedRun> ofJob : RunWriter
			.byJob(readable.stream().filter((run) -> !moved.contains(run.id())).toList())) {
			if (runs.insert(session, ofJob, RunState.QUEUED)) {
				ofJob.forEach((run) -> moved.add(run.id()));
				notifier.announce(session, RunWriter.notificationOf(ofJob));
			}
		}
		List<TriggerKey> keys = moved.stream().map(QueuedRun::keyOf).toList();
		triggers.delete(session, triggers.lock(session, keys));
		return Set.copyOf(keys);
	}

	/**
	 * Moves those of a job's runs that nobody has locked from {@code RUNS} to triggers,
	 * and returns how many.
	 */
	public int moveToTriggers(Session session, List<String> runIds) throws SQLException, JobPersistenceException {
		List<QueuedRun> queued = runs.lock(session, runIds, Lock.TRY_DELETE)
			.stream()
			.filter((row) -> (row.state() == RunState.QUEUED || row.state() == RunState.PARTITIONED)
					&& row.run().fitsTrigger())
			.map(RunRepository.Row::run)
			.toList();
		if (queued.isEmpty() || !store(session, queued)) {
			return 0;
		}
		runs.delete(session, queued.stream().map(QueuedRun::id).toList());
		return queued.size();
	}

	/** Returns the next chunk of runs, by id. */
	public List<Found> after(Session session, String runId) throws SQLException {
		List<Found> found = session
			.sql("""
					SELECT t.trigger_name, t.job_group, t.job_name, coalesce(octet_length(t.job_data), 0) AS bytes,
					  (SELECT j.job_class_name FROM QRTZ_JOB_DETAILS j
					   WHERE j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name) AS job_class_name
					FROM QRTZ_TRIGGERS t {index PRIMARY}
					WHERE t.sched_name = :sched AND t.trigger_group = :group AND t.trigger_name > :after
					ORDER BY t.trigger_name LIMIT :limit""")
			.with("group", QueuedRun.GROUP)
			.with("after", runId)
			.with("limit", Chunks.SIZE)
			.list((row) -> new Found(row.getString("trigger_name"), Keys.job(row), row.getString("job_class_name"),
					row.getLong("bytes")));
		return Chunks.fitting(found, Found::bytes);
	}

	/**
	 * Locks and reads those of the runs that can move: they wait, or are paused by a
	 * marker that holds them in {@code RUNS} too.
	 */
	public List<TriggerRow> lockMovable(Session session, List<String> runIds) throws SQLException {
		return triggers.rows(session,
				TRIGGERS.rows(session, runIds.stream().map(QueuedRun::keyOf).filter(QueuedRun::isRun).toList())
					.where("t.next_fire_time + 0 > 0 AND (concat(t.trigger_state, '') IN ('WAITING', 'BLOCKED')"
							+ " OR concat(t.trigger_state, '') = 'PAUSED' AND "
							+ PauseRepository.holdsRunsOf("t.job_group", "t.job_name") + ")")
					.lock(Lock.TRY_DELETE)
					.keys());
	}

	private Optional<QueuedRun> decodeIfReadable(TriggerRow row) {
		try {
			return Optional.of(decode(row));
		}
		catch (JobPersistenceException | OutOfMemoryError unreadable) {
			return Optional.empty();
		}
	}

	/** A run's trigger, with its job's stored class. */
	public record Found(String runId, JobKey job, @Nullable String className, long bytes) {
	}

}
