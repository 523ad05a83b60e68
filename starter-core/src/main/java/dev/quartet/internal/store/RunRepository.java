package dev.quartet.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.RowReader;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import dev.quartet.internal.run.QueuedRun;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;

import static dev.quartet.internal.store.QuartzTables.JOBS;
import static dev.quartet.internal.store.QuartzTables.TRIGGERS;

/**
 * Stores queued runs, which are one-shot triggers, and claims whatever is due. This class
 * has the SQL that MySQL and H2 take.
 */
public class RunRepository {

	/** A statement or a claim ends once it holds this much data. */
	static final int MAX_BYTES = 8 * 1024 * 1024;

	/**
	 * What a claim reads of trigger {@code t} and its job {@code j}, for
	 * {@link DueTrigger}.
	 */
	static final String DUE_COLUMNS = """
			j.description AS job_description, j.job_class_name, j.is_durable, j.is_nonconcurrent, j.requests_recovery,
			j.job_data AS job_detail_data,
			""" + TriggerRow.COLUMNS;

	private static final int MAX_ROWS = 5_000;

	/**
	 * The waiting triggers that this node may start. The subqueries are scalar, so that
	 * no planner makes a join of them and then sorts all that is due.
	 */
	private static final String STARTABLE = """
			WHERE t.trigger_state = 'WAITING' AND t.sched_name = :sched
			 AND (:allJobs OR (t.job_group, t.job_name) NOT IN (:skippedJobs))
			 AND (:allClasses OR coalesce((SELECT j.job_class_name FROM QRTZ_JOB_DETAILS j
			   WHERE j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name), '') NOT IN (:skippedClasses))
			 AND (:anyName OR t.job_name IN (:onlyJobs) OR concat(t.job_group, '.', t.job_name) IN (:onlyJobs))
			 AND (t.trigger_group <> 'QUARTET_RUNS' OR (SELECT 1 FROM QRTZ_PAUSED_JOBS p
			   WHERE p.sched_name = t.sched_name AND p.job_group = t.job_group AND p.job_name = t.job_name) IS NULL)
			 AND NOT\s"""
			+ QuartzTables.JOB_IS_BLOCKED + " AND NOT " + PauseRepository.HOLDS_NEW_TRIGGER;

	private static final String CANDIDATE_COLUMNS = """
			t.trigger_group, t.trigger_name, t.next_fire_time, t.priority,
			coalesce(octet_length(t.job_data), 0) + coalesce((SELECT octet_length(j.job_data) FROM QRTZ_JOB_DETAILS j
			  WHERE j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name), 0) AS bytes""";

	private static final String JOB_JOIN = """
			LEFT JOIN QRTZ_JOB_DETAILS j {index PRIMARY}
			  ON j.sched_name = t.sched_name AND j.job_group = t.job_group AND j.job_name = t.job_name
			""";

	private static final Table<TriggerKey> SIMPLE_TRIGGERS = Table.byTrigger("QRTZ_SIMPLE_TRIGGERS");

	private final Blobs blobs;

	private final boolean ascendingPriorities;

	RunRepository(Blobs blobs, boolean ascendingPriorities) {
		this.blobs = blobs;
		this.ascendingPriorities = ascendingPriorities;
	}

	/**
	 * Returns the repository for a database.
	 * @param ascendingPriorities whether the index of what is due is as MariaDB builds it
	 * before 10.8
	 */
	public static RunRepository of(Dialect dialect, Blobs blobs, boolean ascendingPriorities) {
		return (dialect == Dialect.POSTGRESQL) ? new PostgresRunRepository(blobs)
				: new RunRepository(blobs, ascendingPriorities);
	}

	/**
	 * Stores runs of one job, as paused if it is.
	 * @return the runs that were not stored, because the job does not exist
	 */
	List<QueuedRun> insert(Session session, JobKey job, List<QueuedRun> runs, String state)
			throws SQLException, JobPersistenceException {
		List<QueuedRun> jobless = new ArrayList<>();
		for (int from = 0, to = 0; from < runs.size(); from = to) {
			List<Encoded> rows = new ArrayList<>();
			for (int bytes = 0; to < runs.size() && rows.size() < MAX_ROWS && bytes < MAX_BYTES; to++) {
				byte[] data = blobs.encodeData(runs.get(to).data());
				rows.add(new Encoded(runs.get(to), data));
				bytes += (data != null) ? data.length : 0;
			}
			if (!insertRows(session, job, rows, state)) {
				jobless.addAll(runs.subList(from, to));
			}
		}
		return jobless;
	}

	/** Returns those of the runs that are queued, running, or set aside with an error. */
	public List<String> existing(Session session, Collection<String> runIds) throws SQLException {
		return TRIGGERS.rows(session, runIds.stream().map(QueuedRun::keyOf).toList())
			.select("t.trigger_name", RowReader.TEXT);
	}

	/**
	 * Locks and reads the triggers that are due from {@code floor} to {@code now}, in the
	 * order of claiming.
	 */
	public List<DueTrigger> lockDue(Session session, JobSelection jobs, long floor, long now, int limit)
			throws SQLException {
		// With ORDER BY, H2 would sort and lock all that is due. Its index gives the
		// order.
		String order = (session.dialect() == Dialect.H2) ? ""
				: ascendingPriorities ? "ORDER BY t.next_fire_time" : "ORDER BY t.next_fire_time, t.priority DESC";
		List<Candidate> locked = new ArrayList<>(
				lockCandidates(session, byTime(session), jobs, "t.next_fire_time BETWEEN :floor AND :now " + order)
					.with("floor", floor)
					.with("now", now)
					.with("limit", limit)
					.list(Candidate::read));
		if (ascendingPriorities && locked.size() == limit) {
			// Only triggers of the last time can have pushed aside a higher priority.
			long last = locked.get(limit - 1).time();
			int lowest = locked.stream()
				.filter((one) -> one.time() == last)
				.mapToInt(Candidate::priority)
				.min()
				.orElseThrow();
			locked.addAll(lockCandidates(session, byTime(session), jobs,
					"t.next_fire_time = :last AND t.priority > :lowest ORDER BY t.priority DESC")
				.with("last", last)
				.with("lowest", lowest)
				.with("limit", limit)
				.list(Candidate::read));
		}
		return readFirst(session, locked, limit);
	}

	static List<DueTrigger> readFirst(Session session, List<Candidate> locked, int limit) throws SQLException {
		List<TriggerKey> keys = new ArrayList<>();
		long bytes = 0;
		for (Candidate candidate : locked.stream().distinct().sorted(Candidate.ORDER).limit(limit).toList()) {
			if (bytes < MAX_BYTES) {
				keys.add(candidate.key());
				bytes += candidate.bytes();
			}
		}
		return read(session, keys);
	}

	/**
	 * Stores a run for this transaction to claim. No other node can take it, because none
	 * sees it before that.
	 */
	public List<DueTrigger> insertAndLock(Session session, QueuedRun run) throws SQLException, JobPersistenceException {
		insert(session, run.job(), List.of(run), TriggerStates.WAITING);
		return read(session, QueuedRun.keyOf(run.id()));
	}

	/**
	 * Returns the earliest times that this node may start, up to now and from then to the
	 * horizon.
	 */
	public NextDue nextDue(Session session, JobSelection jobs, long now, long horizon) throws SQLException {
		// H2 reads in an index's order only if all its columns are named, and with those
		// MariaDB would sort.
		String first = (session.dialect() == Dialect.H2)
				? " ORDER BY t.trigger_state, t.sched_name, t.next_fire_time LIMIT 1)"
				: " ORDER BY t.next_fire_time LIMIT 1)";
		String times = "(SELECT t.next_fire_time FROM " + byTime(session) + STARTABLE;
		return bind(session.sql("SELECT " + times + " AND t.next_fire_time BETWEEN -9223372036854775807 AND :now"
				+ first + " AS overdue, " + times + " AND t.next_fire_time > :now AND t.next_fire_time <= :horizon"
				+ first + " AS upcoming"), jobs)
			.with("now", now)
			.with("horizon", horizon)
			.list(NextDue::read)
			.get(0);
	}

	/** Writes what a claim has made of the triggers that it locked. */
	public void advance(Session session, List<Advance> advances) throws SQLException {
		TRIGGERS.batch(session, advances, (advance) -> advance.due().trigger().key())
			.text("trigger_state", Advance::state)
			.number("next_fire_time", Advance::next)
			.number("prev_fire_time", Advance::previous)
			.number("start_time", Advance::start)
			.update();
	}

	List<DueTrigger> read(Session session, TriggerKey key) throws SQLException {
		return read(session, List.of(key));
	}

	/** Returns false if the job does not exist. */
	boolean insertRows(Session session, JobKey job, List<Encoded> rows, String state) throws SQLException {
		if (JOBS.row(session, job).lock(Lock.KEEP).expected().keys().isEmpty()) {
			return false;
		}
		TRIGGERS.batch(session, rows, Encoded::key)
			.constant("job_group", job.getGroup())
			.constant("job_name", job.getName())
			.constant("trigger_state", PauseRepository.keepForRuns(session, job) ? TriggerStates.PAUSED : state)
			.constant("trigger_type", Constants.TTYPE_SIMPLE)
			.constant("prev_fire_time", TriggerRow.NEW)
			.constant("end_time", 0)
			.constant("misfire_instr", Trigger.MISFIRE_INSTRUCTION_IGNORE_MISFIRE_POLICY)
			.number("next_fire_time", Encoded::dueAt)
			.number("start_time", Encoded::dueAt)
			.number("priority", (row) -> row.run().priority())
			.blob("job_data", Encoded::data)
			.insert();
		SIMPLE_TRIGGERS.batch(session, rows, Encoded::key)
			.constant("repeat_count", 0)
			.constant("repeat_interval", 0)
			.constant("times_triggered", 0)
			.insert();
		return true;
	}

	static Query lockCandidates(Session session, String table, JobSelection jobs, String rangeAndOrder) {
		return bind(session.sql("SELECT " + CANDIDATE_COLUMNS + " FROM " + table + STARTABLE + " AND " + rangeAndOrder
				+ " LIMIT :limit FOR UPDATE SKIP LOCKED"), jobs);
	}

	private static List<DueTrigger> read(Session session, List<TriggerKey> keys) throws SQLException {
		return TRIGGERS.rows(session, keys)
			.join(JOB_JOIN + TriggerRepository.DETAIL_JOINS)
			.select("NULL AS address, " + DUE_COLUMNS, DueTrigger::read);
	}

	private static String byTime(Session session) {
		return (session.dialect() == Dialect.H2) ? "QRTZ_TRIGGERS t USE INDEX (IDX_QRTZ_T_DUE)"
				: "QRTZ_TRIGGERS t {index quartet_by_time}";
	}

	private static Query bind(Query query, JobSelection jobs) {
		return query.with("allJobs", jobs.skipped().isEmpty())
			.with("skippedJobs",
					jobs.skipped().isEmpty() ? List.of(PauseRepository.wholeGroup("none")) : jobs.skipped())
			.with("allClasses", jobs.skippedClasses().isEmpty())
			.with("skippedClasses", jobs.skippedClasses())
			.with("anyName", jobs.only().isEmpty())
			.with("onlyJobs", jobs.only());
	}

	/**
	 * The jobs that a claim may take.
	 *
	 * @param only their names; empty for all
	 */
	public record JobSelection(Set<String> only, Collection<JobKey> skipped, Set<String> skippedClasses) {

	}

	/**
	 * A trigger that a claim has locked, with its job.
	 *
	 * @param address where PostgreSQL has its row
	 */
	public record DueTrigger(TriggerRow trigger, JobRow job, @Nullable String address) {

		static DueTrigger read(ResultSet row) throws SQLException {
			return new DueTrigger(TriggerRow.read(row), JobRow.read(row), row.getString("address"));
		}

	}

	/** The new state and times of a trigger that was due. */
	public record Advance(DueTrigger due, String state, @Nullable Long next, long previous, long start) {

	}

	/**
	 * When a claim may next find something.
	 *
	 * @param overdue whether a trigger is due already, which another transaction must
	 * have locked
	 * @param upcoming the earliest time that is still to come
	 */
	public record NextDue(boolean overdue, @Nullable Long upcoming) {

		static NextDue read(ResultSet row) throws SQLException {
			return new NextDue(row.getObject("overdue") != null, row.getObject("upcoming", Long.class));
		}

	}

	@SuppressWarnings("ArrayRecordComponent")
	record Encoded(QueuedRun run, byte @Nullable [] data) {

		TriggerKey key() {
			return QueuedRun.keyOf(run.id());
		}

		long dueAt() {
			return Math.max(run.dueAt(), 1);
		}

	}

	record Candidate(TriggerKey key, long time, int priority, long bytes) {

		static final Comparator<Candidate> ORDER = Comparator.comparingLong(Candidate::time)
			.thenComparing(Candidate::priority, Comparator.reverseOrder());

		static Candidate read(ResultSet row) throws SQLException {
			return new Candidate(Keys.trigger(row), row.getLong("next_fire_time"), row.getInt("priority"),
					row.getLong("bytes"));
		}

	}

}
