package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import org.quartz.JobKey;

/**
 * Looks for work job by job while a no-overlap job has a long queue. By time, each claim
 * would step over that whole queue.
 */
public final class MemoryRunRepository extends RunRepository {

	/** Adds the order of claiming to the index of each job's triggers. */
	public static final String INDEX = """
			DROP INDEX IDX_QRTZ_T_OF_JOB;
			CREATE INDEX IDX_QRTZ_T_OF_JOB ON QRTZ_TRIGGERS
			  (job_name, job_group, sched_name, trigger_state, next_fire_time, priority DESC)""";

	private static final String BY_JOB = "QRTZ_TRIGGERS t USE INDEX (IDX_QRTZ_T_OF_JOB) ";

	/** Long means longer than the list of jobs, which the search by job has to read. */
	private static final String LONG_QUEUE = """
			f WHERE f.is_nonconcurrent = TRUE AND (SELECT 1 FROM %s
			  WHERE t.job_name = f.job_name AND t.job_group = f.job_group AND t.sched_name = :sched AND t.trigger_state = 'WAITING'
			  LIMIT 1 OFFSET (SELECT count(*) FROM QRTZ_JOB_DETAILS)) IS NOT NULL LIMIT 1"""
		.formatted(BY_JOB);

	/** The index gives each job's first trigger without a sort. */
	private static final String HEADS = """
			SELECT t.job_group, t.job_name, t.is_nonconcurrent, coalesce((SELECT q.next_fire_time FROM QRTZ_TRIGGERS q USE INDEX (IDX_QRTZ_T_OF_JOB)
			  WHERE q.job_name = t.job_name AND q.job_group = t.job_group AND q.sched_name = :sched
			    AND q.trigger_state = 'WAITING' AND q.next_fire_time >= :floor LIMIT 1), 9223372036854775807) AS head
			FROM QRTZ_JOB_DETAILS t WHERE NOT %s ORDER BY head"""
		.formatted(QuartzTables.JOB_IS_BLOCKED);

	private volatile boolean longQueue;

	public MemoryRunRepository(Blobs blobs) {
		super(blobs, false);
	}

	@Override
	public List<DueTrigger> lockDue(Session session, JobSelection jobs, long floor, long now, int limit)
			throws SQLException {
		if (!hasLongQueue(session)) {
			return super.lockDue(session, jobs, floor, now, limit);
		}
		List<Candidate> locked = new ArrayList<>();
		long until = now;
		for (Head head : heads(session, floor, now)) {
			if (head.time() > until) {
				break;
			}
			locked.addAll(lockCandidates(session, BY_JOB, jobs,
					"t.job_name = :name AND t.job_group = :group AND t.next_fire_time BETWEEN :floor AND :until")
				.key(head.job())
				.with("floor", floor)
				.with("until", until)
				.with("limit", head.exclusive() ? 1 : limit)
				.list(Candidate::read));
			if (locked.size() >= limit) {
				// Nothing later than these can be among the first.
				locked.sort(Candidate.ORDER);
				until = locked.get(limit - 1).time();
			}
		}
		return readFirst(session, locked, limit);
	}

	@Override
	public NextDue nextDue(Session session, JobSelection jobs, long now, long horizon) throws SQLException {
		if (!hasLongQueue(session)) {
			return super.nextDue(session, jobs, now, horizon);
		}
		List<Head> upcoming = heads(session, now + 1, horizon);
		return new NextDue(!heads(session, Long.MIN_VALUE, now).isEmpty(),
				upcoming.isEmpty() ? null : upcoming.get(0).time());
	}

	/**
	 * Returns the jobs that may start and have a trigger in that span, earliest first.
	 */
	private static List<Head> heads(Session session, long floor, long until) throws SQLException {
		return session.sql(HEADS)
			.with("floor", floor)
			.list((row) -> new Head(Keys.job(row), row.getBoolean("is_nonconcurrent"), row.getLong("head")))
			.stream()
			.takeWhile((head) -> head.time() <= until)
			.toList();
	}

	/** Until it has found one, it looks only at the few jobs that are running. */
	private boolean hasLongQueue(Session session) throws SQLException {
		longQueue = session
			.sql("SELECT 1 FROM " + (longQueue ? "QRTZ_JOB_DETAILS" : "QRTZ_FIRED_TRIGGERS") + " " + LONG_QUEUE)
			.exists();
		return longQueue;
	}

	private record Head(JobKey job, boolean exclusive, long time) {
	}

}
