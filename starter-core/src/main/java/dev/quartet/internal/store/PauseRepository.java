package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.RowReader;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import dev.quartet.internal.run.QueuedRun;
import org.quartz.JobKey;
import org.quartz.impl.jdbcjobstore.Constants;

/**
 * The markers of paused trigger groups, jobs and job groups. A writer keeps the markers
 * that apply to its triggers, so that a resume waits and then sees those triggers.
 */
public final class PauseRepository {

	/** The group by which Quartz remembers "pause all". */
	static final String ALL_GROUPS = Constants.ALL_GROUPS_PAUSED;

	/**
	 * Whether trigger {@code t} is new and in a paused group, and so counts as paused
	 * whatever its state. A repeated payload follows its job's own pause or resume first.
	 * The CASE keeps planners from making joins of the subqueries.
	 */
	static final String HOLDS_NEW_TRIGGER = """
			(CASE WHEN t.prev_fire_time = %1$d THEN CASE
			  WHEN t.trigger_group = '%3$s' AND (SELECT 1 FROM QRTZ_PAUSED_JOBS g
			    WHERE g.sched_name = :sched AND g.job_group = t.job_group AND g.job_name = t.job_name) = 1 THEN true
			  WHEN t.trigger_group = '%3$s' AND (SELECT 1 FROM QRTZ_RESUMED_JOBS g
			    WHERE g.sched_name = :sched AND g.job_group = t.job_group AND g.job_name = t.job_name) = 1 THEN false
			  WHEN t.trigger_group IN (SELECT g.trigger_group FROM QRTZ_PAUSED_TRIGGER_GRPS g WHERE g.sched_name = :sched)
			    OR EXISTS (SELECT 1 FROM QRTZ_PAUSED_TRIGGER_GRPS g WHERE g.sched_name = :sched AND g.trigger_group = '%2$s')
			    OR t.job_group IN (SELECT g.job_group FROM QRTZ_PAUSED_JOBS g WHERE g.sched_name = :sched AND g.job_name = '')
			  THEN true ELSE false END
			ELSE false END)
			"""
		.formatted(TriggerRow.NEW, ALL_GROUPS, JobDefinition.REPEATS);

	private static final Table<String> GROUPS = Table.byText("QRTZ_PAUSED_TRIGGER_GRPS", "trigger_group")
		.withKeepIndex("PRIMARY");

	private static final Table<JobKey> JOBS = Table.byJob("QRTZ_PAUSED_JOBS").withKeepIndex("PRIMARY");

	private static final Table<JobKey> RESUMED = Table.byJob("QRTZ_RESUMED_JOBS");

	private PauseRepository() {
	}

	/** Returns the key that stands for a whole group of jobs. */
	static JobKey wholeGroup(String group) {
		return new JobKey("", group);
	}

	static List<String> triggerGroups(Session session) throws SQLException {
		return GROUPS.confirm(session, listTriggerGroups(session), Lock.KEEP);
	}

	/** Returns the paused jobs and whole groups. */
	static List<JobKey> jobs(Session session) throws SQLException {
		return JOBS.confirm(session, list(session, JOBS), Lock.KEEP);
	}

	/**
	 * Takes the locks that a later call of {@link #jobs} needs in a snapshot. They come
	 * before those of trigger groups.
	 */
	static void keepJobsInSnapshot(Session session) throws SQLException {
		if (session.readsFromSnapshot()) {
			jobs(session);
		}
	}

	/** Keeps and returns those of the groups that are paused. */
	static Set<String> keepTriggerGroups(Session session, Collection<String> groups) throws SQLException {
		return new HashSet<>(GROUPS.rows(session, new TreeSet<>(groups)).lock(Lock.KEEP).keys());
	}

	/** Keeps and returns those of the jobs and whole groups that are paused. */
	static Set<JobKey> keepJobs(Session session, Collection<JobKey> jobs) throws SQLException {
		return new HashSet<>(JOBS.rows(session, Keys.inLockOrder(jobs)).lock(Lock.KEEP).keys());
	}

	/**
	 * Returns the condition that a pause holds a job's queued runs. Only the markers say
	 * so, which is why a pause writes none of the runs.
	 */
	public static String holdsRunsOf(String group, String name) {
		return """
				(CASE WHEN (SELECT 1 FROM QRTZ_PAUSED_JOBS p WHERE p.sched_name = :sched AND p.job_group = %1$s AND p.job_name = %2$s) = 1
				  THEN true
				  WHEN (SELECT 1 FROM QRTZ_PAUSED_JOBS p WHERE p.sched_name = :sched AND p.job_group = %1$s AND p.job_name = '') = 1
				    OR EXISTS (SELECT 1 FROM QRTZ_PAUSED_TRIGGER_GRPS p WHERE p.sched_name = :sched AND p.trigger_group IN ('%3$s', '%4$s'))
				  THEN (SELECT 1 FROM QRTZ_RESUMED_JOBS p WHERE p.sched_name = :sched AND p.job_group = %1$s AND p.job_name = %2$s) IS NULL
				  ELSE false END)"""
			.formatted(group, name, QueuedRun.GROUP, ALL_GROUPS);
	}

	/** Returns whether a pause of the job, its group or everything holds its runs. */
	public static boolean holdsRunsOf(Session session, JobKey job) throws SQLException {
		return session.sql("SELECT " + holdsRunsOf(":group", ":name"))
			.key(job)
			.first((row) -> row.getBoolean(1))
			.orElseThrow();
	}

	/**
	 * Lets the runs of these jobs start, even if their group or everything is paused.
	 * Returns those that need this.
	 */
	static Set<JobKey> exempt(Session session, Collection<JobKey> jobs) throws SQLException {
		Set<JobKey> groups = keepJobs(session, jobs.stream().map((job) -> wholeGroup(job.getGroup())).toList());
		boolean all = !keepTriggerGroups(session, List.of(QueuedRun.GROUP, ALL_GROUPS)).isEmpty();
		List<JobKey> held = jobs.stream().filter((job) -> all || groups.contains(wholeGroup(job.getGroup()))).toList();
		RESUMED.batch(session, Keys.inLockOrder(held), (job) -> job).insertNew(Lock.KEEP);
		return Set.copyOf(held);
	}

	/** Returns those of the jobs that are {@linkplain #exempt exempt}. */
	static Set<JobKey> resumed(Session session, Collection<JobKey> jobs) throws SQLException {
		return Set.copyOf(RESUMED.rows(session, jobs).selectLatest("t.job_group, t.job_name", Keys::job));
	}

	static void endExemptions(Session session, Predicate<JobKey> which) throws SQLException {
		RESUMED.rows(session, list(session, RESUMED).stream().filter(which).toList()).takeInOrder();
	}

	/** Returns false if it was marked already. */
	static boolean markTriggerGroup(Session session, String group) throws SQLException {
		return GROUPS.insertKey(session, group);
	}

	/** Returns false if it was marked already. */
	static boolean markJob(Session session, JobKey job) throws SQLException {
		return JOBS.insertKey(session, job);
	}

	/** Returns the groups that were marked. */
	static List<String> unmarkTriggerGroups(Session session, Predicate<String> which) throws SQLException {
		return GROUPS.rows(session, listTriggerGroups(session).stream().filter(which).toList()).takeInOrder();
	}

	/** Returns the jobs and whole groups that were marked. */
	static List<JobKey> unmarkJobs(Session session, Predicate<JobKey> which) throws SQLException {
		return JOBS.rows(session, list(session, JOBS).stream().filter(which).toList()).takeInOrder();
	}

	static void unmarkJobs(Session session, Collection<JobKey> jobs) throws SQLException {
		JOBS.rows(session, Keys.inLockOrder(jobs)).takeInOrder();
	}

	/** Drops every marker, and leaves the triggers as they are. */
	static void unmarkAll(Session session) throws SQLException {
		unmarkJobs(session, (job) -> true);
		// A writer that keeps the pause of everything may add its own group meanwhile.
		if (unmarkTriggerGroups(session, (group) -> true).contains(ALL_GROUPS)) {
			unmarkTriggerGroups(session, (group) -> true);
		}
		endExemptions(session, (job) -> true);
	}

	/** Locks all that is noted of jobs that may be deleted. */
	static void lockMarkersOf(Session session, Collection<JobKey> jobs) throws SQLException {
		JOBS.rows(session, Keys.inLockOrder(jobs)).lock(Lock.DELETE).keys();
		RESUMED.rows(session, Keys.inLockOrder(jobs)).lock(Lock.DELETE).keys();
	}

	/** Drops all that is noted of jobs that are deleted. */
	static void forget(Session session, Collection<JobKey> jobs) throws SQLException {
		unmarkJobs(session, jobs);
		RESUMED.rows(session, Keys.inLockOrder(jobs)).takeInOrder();
	}

	private static List<String> listTriggerGroups(Session session) throws SQLException {
		return session.sql("SELECT trigger_group FROM QRTZ_PAUSED_TRIGGER_GRPS WHERE sched_name = :sched")
			.listLatest(RowReader.TEXT)
			.stream()
			.sorted()
			.toList();
	}

	private static List<JobKey> list(Session session, Table<JobKey> markers) throws SQLException {
		return Keys
			.inLockOrder(session.sql("SELECT job_group, job_name FROM " + markers.name() + " WHERE sched_name = :sched")
				.listLatest(Keys::job));
	}

}
