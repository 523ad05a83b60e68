package dev.quartet.internal.operations;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.TriggerRow;
import dev.quartet.internal.store.TriggerStates;
import dev.quartet.spi.JobFacts;
import dev.quartet.spi.RunFacts;
import dev.quartet.spi.TriggerFacts;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.utils.Key;

/**
 * Reads jobs and triggers for display. A row that can't be decoded is described, so that
 * it spoils no page.
 */
final class ScheduleReader {

	private static final TriggerKey FIRST = new TriggerKey("", "");

	private static final int TRIGGERS_PER_JOB = JobFacts.Queued.LIMIT + JobFacts.MAX_SCHEDULES;

	private final Session session;

	private final TriggerRepository stored;

	private final Blobs blobs;

	ScheduleReader(Session session, TriggerRepository stored, Blobs blobs) {
		this.session = session;
		this.stored = stored;
		this.blobs = blobs;

	}

	/**
	 * Databases disagree on the case of other letters than ASCII's, so those match
	 * anything.
	 */
	List<JobKey> jobKeys(String text, @Nullable JobKey after, int limit) throws SQLException {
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

	List<JobFacts> jobs(List<JobKey> keys) throws SQLException {
		List<JobFacts> jobs = new ArrayList<>();
		for (JobKey key : keys) {
			List<Stub> triggers = session.sql("""
					SELECT trigger_group, trigger_name, trigger_state, next_fire_time FROM QRTZ_TRIGGERS
					WHERE job_name = :name AND job_group = :group AND concat(sched_name, '') = :sched
					LIMIT :limit""").key(key).with("limit", TRIGGERS_PER_JOB).list(Stub::read);
			List<TriggerFacts> schedules = triggers(
					schedulesAmong(key, triggers).stream().sorted().limit(JobFacts.MAX_SCHEDULES).toList());
			JobFacts.Queued queue = JobFacts.Queued.of(triggers.stream()
				.filter((stub) -> stub.isRun() && stub.next() > 0)
				.map((stub) -> new JobFacts.Queued.Entry(stub.state(), Instant.ofEpochMilli(stub.next())))
				.toList());
			RunFacts last = new RunReader(session).latest(key);
			session
				.sql("""
						SELECT j.job_group, j.job_name, j.description, j.job_class_name, j.is_nonconcurrent,
						       (SELECT count(*) FROM QRTZ_PAUSED_JOBS p
						        WHERE p.sched_name = :sched AND p.job_group = j.job_group AND p.job_name IN (j.job_name, '')) AS pauses,
						       (SELECT d.orphaned_at FROM QRTZ_DECLARATIONS d
						        WHERE d.sched_name = :sched AND d.kind = 'JOB' AND d.item_group = j.job_group AND d.item_name = j.job_name
						       ) AS orphaned_at
						FROM QRTZ_JOB_DETAILS j WHERE j.sched_name = :sched AND j.job_group = :group AND j.job_name = :name""")
				.key(key)
				.first((row) -> new JobFacts(key, row.getString("description"), row.getString("job_class_name"),
						row.getBoolean("is_nonconcurrent"), row.getLong("pauses") > 0,
						RunReader.time(row, "orphaned_at"), schedules, queue, last))
				.ifPresent(jobs::add);
		}
		return jobs;
	}

	/** Reads the groups before the queue and those after it, but never the queue. */
	List<TriggerKey> scheduleKeys(@Nullable TriggerKey after, int limit) throws SQLException {
		TriggerKey from = (after != null) ? after : FIRST;
		List<TriggerKey> keys = new ArrayList<>(
				keys("""
						SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
						WHERE sched_name = :sched AND trigger_group < 'QUARTET_RUNS' AND (trigger_group, trigger_name) > (:group, :name)
						ORDER BY trigger_group, trigger_name LIMIT :limit""",
						from, limit));
		keys.addAll(
				keys("""
						SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
						WHERE sched_name = :sched AND trigger_group > 'QUARTET_RUNS' AND trigger_group = :group AND trigger_name > :name
						ORDER BY trigger_name LIMIT :limit""",
						from, limit));
		keys.addAll(keys("""
				SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
				WHERE sched_name = :sched AND trigger_group > 'QUARTET_RUNS' AND trigger_group > :group
				ORDER BY trigger_group, trigger_name LIMIT :limit""", from, limit));
		return keys.stream().limit(limit).toList();
	}

	/**
	 * They are few, so they are sorted. The functions keep the planner from walking all
	 * triggers in the order of their keys.
	 */
	List<TriggerKey> errorKeys(@Nullable TriggerKey after, int limit) throws SQLException {
		return keys("""
				SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
				WHERE sched_name = :sched AND trigger_state = 'ERROR'
				  AND (concat(trigger_group, ''), concat(trigger_name, '')) > (:group, :name)
				ORDER BY concat(trigger_group, ''), concat(trigger_name, '') LIMIT :limit""",
				(after != null) ? after : FIRST, limit);
	}

	List<TriggerFacts> triggers(List<TriggerKey> keys) throws SQLException {
		return stored.rows(session, keys)
			.stream()
			.sorted(Comparator.comparingInt((row) -> keys.indexOf(row.key())))
			.map(this::describe)
			.toList();
	}

	/**
	 * For a busy job this steps around the queue. The functions keep the planner off the
	 * job's index, which holds its queued runs too.
	 */
	private List<TriggerKey> schedulesAmong(JobKey job, List<Stub> triggers) throws SQLException {
		List<TriggerKey> schedules = triggers.stream().filter((stub) -> !stub.isRun()).map(Stub::key).toList();
		boolean crowdedOut = triggers.size() == TRIGGERS_PER_JOB && schedules.size() < JobFacts.MAX_SCHEDULES;
		return crowdedOut ? keys("""
				(SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
				 WHERE sched_name = :sched AND trigger_group < 'QUARTET_RUNS'
				   AND concat(job_name, '') = :name AND concat(job_group, '') = :group LIMIT :limit)
				UNION ALL
				(SELECT trigger_group, trigger_name FROM QRTZ_TRIGGERS
				 WHERE sched_name = :sched AND trigger_group > 'QUARTET_RUNS'
				   AND concat(job_name, '') = :name AND concat(job_group, '') = :group LIMIT :limit)""", job,
				JobFacts.MAX_SCHEDULES) : schedules;
	}

	private List<TriggerKey> keys(String statement, Key<?> key, int limit) throws SQLException {
		return session.sql(statement).key(key).with("limit", limit).list(Keys::trigger);
	}

	private TriggerFacts describe(TriggerRow row) {
		Trigger.TriggerState state = TriggerStates.of(row.state(), false);
		try {
			return new TriggerFacts(row.key(), row.job(), state, row.decode(blobs), null);
		}
		catch (JobPersistenceException ex) {
			return new TriggerFacts(row.key(), row.job(), state, null, ex.getMessage());
		}
	}

	private record Stub(TriggerKey key, Trigger.TriggerState state, long next) {

		static Stub read(ResultSet row) throws SQLException {
			return new Stub(Keys.trigger(row), TriggerStates.of(row.getString("trigger_state"), false),
					row.getLong("next_fire_time"));
		}

		boolean isRun() {
			return QueuedRun.GROUP.equals(key.getGroup());
		}

	}

}
