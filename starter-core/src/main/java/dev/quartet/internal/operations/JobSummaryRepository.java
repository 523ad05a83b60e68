package dev.quartet.internal.operations;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

import dev.quartet.Outcome;
import dev.quartet.internal.definition.MethodJob;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.store.DeclaredJob;
import dev.quartet.internal.store.DeclaredJobRepository;
import dev.quartet.internal.store.LaneRepository;
import dev.quartet.internal.store.PauseRepository;
import dev.quartet.internal.store.PausedByRepository;
import dev.quartet.internal.store.QuartzTables;
import dev.quartet.spi.Backlog;
import dev.quartet.spi.JobSummary;
import dev.quartet.spi.TriggerSummary;
import dev.quartet.spi.Waiting;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.Trigger;
import org.quartz.TriggerKey;

/**
 * Reads jobs for display, without loading their classes.
 */
final class JobSummaryRepository {

	private static final JobKey FIRST = new JobKey("", "");

	private static final int MAX_SCHEDULES = 20;

	private static final int MIN_RUNS = 1_000;

	private static final int MAX_TRIGGERS = 120;

	private final TriggerSummaryRepository triggers;

	private final RunSummaryRepository runs;

	private final QueueSummaryRepository queues;

	JobSummaryRepository(TriggerSummaryRepository triggers, RunSummaryRepository runs, QueueSummaryRepository queues) {
		this.triggers = triggers;
		this.runs = runs;
		this.queues = queues;
	}

	/**
	 * Databases disagree on the case of letters outside ASCII, so the pattern has
	 * wildcards in their place.
	 */
	List<JobKey> keys(Session session, String text, @Nullable JobKey after, int limit) throws SQLException {
		String pattern = ("%" + text + "%").replaceAll("[^A-Za-z0-9.-]+", "%").toLowerCase(Locale.ROOT);
		return session.sql("""
				SELECT job_group, job_name FROM QRTZ_JOB_DETAILS
				WHERE sched_name = :sched AND (job_group, job_name) > (:group, :name)
				  AND LOWER(concat(job_group, '.', job_name)) LIKE :pattern
				ORDER BY job_group, job_name LIMIT :limit""")
			.key((after != null) ? after : FIRST)
			.with("pattern", pattern)
			.with("limit", limit)
			.list(Keys::job);
	}

	/** The fewer jobs there are, the further their runs are counted. */
	List<JobSummary> find(Session session, List<JobKey> keys, long now) throws SQLException {
		Map<JobKey, DeclaredJob> declared = new HashMap<>();
		DeclaredJobRepository.find(session, keys).forEach((job) -> declared.put(job.key(), job));
		Map<JobKey, Row> rows = new HashMap<>();
		rows(session, keys, declared).forEach((row) -> rows.put(row.key(), row));
		Set<JobKey> withRuns = Set.copyOf(LaneRepository.withRuns(session, keys));
		int maxRuns = Math.max(Backlog.LIMIT / Math.max(keys.size(), 1), MIN_RUNS);
		List<JobSummary> jobs = new ArrayList<>();
		for (JobKey key : keys) {
			Row row = rows.get(key);
			if (row != null) {
				jobs.add(describe(session, row, withRuns.contains(key), now, maxRuns));
			}
		}
		return jobs;
	}

	private JobSummary describe(Session session, Row row, boolean hasRuns, long now, int maxRuns) throws SQLException {
		JobKey key = row.key();
		List<SampledTrigger> sample = session
			.sql("SELECT " + SampledTrigger.COLUMNS + " FROM QRTZ_TRIGGERS t"
					+ " WHERE job_name = :name AND job_group = :group AND concat(sched_name, '') = :sched LIMIT :limit")
			.key(key)
			.with("limit", MAX_TRIGGERS)
			.list(SampledTrigger::read);
		List<TriggerSummary> schedules = triggers.find(session,
				scheduleKeys(session, key, sample).stream().sorted().limit(MAX_SCHEDULES).toList());
		QueueSummaryRepository.Runs queued = hasRuns ? queues.runsOf(session, key, row.held(), now, maxRuns)
				: QueueSummaryRepository.Runs.NONE;
		JobSummary.Pause pause = pauseOf(session, row);
		boolean inError = schedules.stream().anyMatch((trigger) -> trigger.state() == Trigger.TriggerState.ERROR);
		return new JobSummary(key, row.details(), pause, row.orphaned(), schedules, repeatsOf(sample),
				queues.addTo(queueOf(sample, now), queued, session, key, now, maxRuns),
				runs.latest(session, key, Outcome.values()),
				inError ? runs.latest(session, key, Outcome.FAILED) : null);
	}

	private static List<Row> rows(Session session, List<JobKey> keys, Map<JobKey, DeclaredJob> declared)
			throws SQLException {
		return QuartzTables.JOBS.rows(session, keys)
			.select("""
					t.job_group, t.job_name, t.description, t.job_class_name, t.is_nonconcurrent, %s AS is_held,
					coalesce(
					  (SELECT m.job_name FROM QRTZ_PAUSED_JOBS m WHERE m.sched_name = :sched AND m.job_group = t.job_group AND m.job_name = t.job_name),
					  (SELECT m.job_name FROM QRTZ_PAUSED_JOBS m WHERE m.sched_name = :sched AND m.job_group = t.job_group AND m.job_name = '')
					) AS paused_name,
					(SELECT d.orphaned_at FROM QRTZ_DECLARATIONS d
					 WHERE d.sched_name = :sched AND d.kind = 'JOB' AND d.item_group = t.job_group AND d.item_name = t.job_name
					) AS orphaned_at"""
				.formatted(PauseRepository.holdsRunsOf("t.job_group", "t.job_name")),
					(row) -> new Row(Keys.job(row), detailsOf(row, declared.get(Keys.job(row))),
							row.getBoolean("is_held"), row.getString("paused_name"),
							row.getObject("orphaned_at") != null));
	}

	private static JobSummary.@Nullable Pause pauseOf(Session session, Row row) throws SQLException {
		if (!row.held()) {
			return null;
		}
		if (row.pausedName() == null) {
			return new JobSummary.Pause(JobSummary.Pause.Scope.ALL_JOBS, null);
		}
		return row.pausedName().isEmpty() ? new JobSummary.Pause(JobSummary.Pause.Scope.GROUP, null)
				: new JobSummary.Pause(JobSummary.Pause.Scope.JOB, PausedByRepository.find(session, row.key()));
	}

	/**
	 * Repeats, and runs that are stored as triggers, can fill the sample. A second query
	 * then reads the other trigger groups. Its concat() calls keep the planner off the
	 * job's index, which holds those too.
	 */
	private static List<TriggerKey> scheduleKeys(Session session, JobKey job, List<SampledTrigger> sample)
			throws SQLException {
		List<TriggerKey> schedules = sample.stream()
			.filter((trigger) -> !trigger.isRun() && !trigger.isRepeat())
			.map(SampledTrigger::key)
			.toList();
		if (sample.size() < MAX_TRIGGERS || schedules.size() >= MAX_SCHEDULES) {
			return schedules;
		}
		return session.sql(SampledTrigger.OTHER_GROUPS.stream()
			.map((groups) -> "(SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS t WHERE sched_name = :sched AND "
					+ groups + " AND concat(job_name, '') = :name AND concat(job_group, '') = :group LIMIT :limit)")
			.collect(Collectors.joining(" UNION ALL "))).key(job).with("limit", MAX_SCHEDULES).list(Keys::trigger);
	}

	private static JobSummary.Details detailsOf(ResultSet row, @Nullable DeclaredJob declared) throws SQLException {
		String className = row.getString("job_class_name");
		return new JobSummary.Details(row.getString("description"),
				className.equals(MethodJob.STORED_NAME) ? null : className, row.getBoolean("is_nonconcurrent"),
				(declared != null) ? new JobSummary.Declared(declared.queue(), declared.payloadType(),
						declared.partitioned(), declared.sharded()) : null);
	}

	private static JobSummary.Repeats repeatsOf(List<SampledTrigger> sample) {
		List<SampledTrigger> repeats = sample.stream().filter(SampledTrigger::isRepeat).toList();
		return new JobSummary.Repeats(repeats.size(), !repeats.isEmpty() && sample.size() == MAX_TRIGGERS,
				firstTimeOf(repeats));
	}

	private static JobSummary.Queued queueOf(List<SampledTrigger> sample, long now) {
		List<SampledTrigger> runs = sample.stream().filter((trigger) -> trigger.isRun() && trigger.next() > 0).toList();
		return new JobSummary.Queued(
				runs.stream()
					.map((run) -> run.toWaiting(sample.size() == MAX_TRIGGERS, now))
					.reduce(Waiting.NONE, Waiting::plus),
				(int) runs.stream().filter((run) -> run.state() == Trigger.TriggerState.PAUSED).count(), 0,
				firstTimeOf(runs), JobSummary.Waits.NONE);
	}

	private static @Nullable Instant firstTimeOf(List<SampledTrigger> triggers) {
		return triggers.stream()
			.filter(SampledTrigger::isActive)
			.map((trigger) -> Instant.ofEpochMilli(trigger.next()))
			.min(Comparator.naturalOrder())
			.orElse(null);
	}

	/**
	 * A job's own row.
	 *
	 * @param held whether a pause holds its runs
	 * @param pausedName its name if it is marked as paused, or empty if only its group is
	 */
	private record Row(JobKey key, JobSummary.Details details, boolean held, @Nullable String pausedName,
			boolean orphaned) {
	}

}
