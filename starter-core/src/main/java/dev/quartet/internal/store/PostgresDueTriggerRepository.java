package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.List;

import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.Session;
import org.quartz.TriggerKey;
import org.quartz.utils.Key;

/**
 * Locks and reads due triggers with one statement.
 */
final class PostgresDueTriggerRepository extends DueTriggerRepository {

	/**
	 * The waiting triggers that this node may start. A trigger without a job passes, so
	 * that the claim sets it aside.
	 */
	private static final String STARTABLE = """
			QRTZ_TRIGGERS t WHERE t.sched_name = :sched AND t.trigger_state = 'WAITING'
			  AND (t.job_group, t.job_name) NOT IN (
			    SELECT job_group, job_name FROM QRTZ_FIRED_TRIGGERS WHERE is_nonconcurrent AND sched_name || '' = :sched
			    UNION ALL
			    SELECT * FROM unnest(:skippedGroups::text[], :skippedNames::text[]))
			  AND (cardinality(:skippedClasses::text[]) = 0 OR (
			    SELECT job_class_name <> ALL (:skippedClasses::text[]) FROM QRTZ_JOB_DETAILS
			    WHERE sched_name = t.sched_name AND job_group = t.job_group AND job_name = t.job_name) IS NOT FALSE)
			  AND (cardinality(:onlyJobs::text[]) = 0 OR t.job_name = ANY (:onlyJobs::text[])
			    OR t.job_group || '.' || t.job_name = ANY (:onlyJobs::text[]))
			  AND (t.trigger_group <> 'QUARTET_RUNS' OR (t.job_group, t.job_name) NOT IN (
			    SELECT job_group, job_name FROM QRTZ_PAUSED_JOBS WHERE sched_name = :sched))
			  AND NOT\s""" + PauseRepository.HOLDS_NEW_TRIGGER;

	/**
	 * Reads the triggers in "due". One that changed after the statement began has a new
	 * address and drops out, because its detail row would be stale.
	 */
	private static final String READ_DUE = "SELECT * FROM (SELECT t.ctid::text AS address, " + DUE_COLUMNS + """
			,
			  sum(coalesce(octet_length(t.job_data), 0) + coalesce(octet_length(j.job_data), 0))
			    OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
			FROM unnest(ARRAY(SELECT ctid FROM due)) due (tid)
			CROSS JOIN LATERAL (SELECT ctid, * FROM QRTZ_TRIGGERS WHERE ctid = due.tid OFFSET 0) t
			LEFT JOIN LATERAL (SELECT * FROM QRTZ_JOB_DETAILS
			  WHERE sched_name = t.sched_name AND job_group = t.job_group AND job_name = t.job_name OFFSET 0) j ON true
			""" + PostgresTriggerRepository.LATERAL_DETAIL_JOINS + ") batch WHERE coalesce(bytes_before, 0) < "
			+ Chunks.MAX_BYTES;

	PostgresDueTriggerRepository() {
		super(false);
	}

	@Override
	public List<DueTrigger> lockDue(Session session, JobSelection jobs, long floor, long now, int limit)
			throws SQLException {
		return bind(session.sql("WITH due AS (SELECT t.ctid FROM " + STARTABLE + """
				  AND t.next_fire_time BETWEEN :floor AND :now
				ORDER BY t.next_fire_time, t.priority DESC LIMIT :limit FOR NO KEY UPDATE SKIP LOCKED)
				""" + READ_DUE), jobs).with("floor", floor)
			.with("now", now)
			.with("limit", limit)
			.list(DueTrigger::read);
	}

	@Override
	List<DueTrigger> read(Session session, List<TriggerKey> keys) throws SQLException {
		return session
			.sql("""
					WITH due AS (
					  SELECT (SELECT ctid FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_group = k.grp AND trigger_name = k.name)
					  FROM unnest(:group::text[], :name::text[]) k (grp, name))
					"""
					+ READ_DUE)
			.texts("group", keys, Key::getGroup)
			.texts("name", keys, Key::getName)
			.list(DueTrigger::read);
	}

	@Override
	public NextDue nextDue(Session session, JobSelection jobs, long floor, long now, long horizon) throws SQLException {
		return bind(session.sql("SELECT (SELECT t.next_fire_time FROM " + STARTABLE
				+ "AND t.next_fire_time BETWEEN :floor AND :now ORDER BY t.next_fire_time LIMIT 1) AS overdue, (SELECT t.next_fire_time FROM "
				+ STARTABLE
				+ "AND t.next_fire_time > :now AND t.next_fire_time <= :horizon ORDER BY t.next_fire_time LIMIT 1) AS upcoming"),
				jobs)
			.with("now", now)
			.with("floor", floor)
			.with("horizon", horizon)
			.list(NextDue::read)
			.get(0);
	}

	@Override
	public void advance(Session session, List<Advance> advances) throws SQLException {
		session.sql("""
				UPDATE QRTZ_TRIGGERS t
				SET trigger_state = a.state, next_fire_time = a.next, prev_fire_time = a.previous, start_time = a.start
				FROM unnest(:address::text[], :state::text[], :next::bigint[], :previous::bigint[], :start::bigint[])
				  a (address, state, next, previous, start)
				WHERE t.ctid = a.address::tid""")
			.texts("address", advances, (advance) -> advance.due().address())
			.texts("state", advances, Advance::state)
			.numbers("next", advances, Advance::next)
			.numbers("previous", advances, Advance::previous)
			.numbers("start", advances, Advance::start)
			.update();
	}

	private static Query bind(Query query, JobSelection jobs) {
		return query.texts("skippedGroups", jobs.skipped(), Key::getGroup)
			.texts("skippedNames", jobs.skipped(), Key::getName)
			.with("skippedClasses", jobs.skippedClasses())
			.with("onlyJobs", jobs.only());
	}

}
