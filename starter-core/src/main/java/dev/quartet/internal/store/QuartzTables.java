package dev.quartet.internal.store;

import dev.quartet.internal.jdbc.Table;
import org.quartz.JobKey;
import org.quartz.TriggerKey;

/**
 * The tables that several repositories reach by key.
 */
public final class QuartzTables {

	/**
	 * On MySQL, a shared lock that reads only {@code quartet_bare_key} locks only that
	 * index. So it keeps the job from being deleted, but not from being updated or
	 * claimed.
	 */
	public static final Table<JobKey> JOBS = Table.byJob("QRTZ_JOB_DETAILS").withKeepIndex("quartet_bare_key");

	public static final Table<TriggerKey> TRIGGERS = Table.byTrigger("QRTZ_TRIGGERS");

	public static final Table<String> LOCKS = Table.byText("QRTZ_LOCKS", "lock_name");

	/**
	 * Whether the job of alias {@code t} must not overlap itself and is running. The
	 * subquery is scalar, so that no planner makes a join of it, and {@code concat} keeps
	 * it on the index of such jobs.
	 */
	public static final String JOB_IS_BLOCKED = """
			((SELECT 1 FROM QRTZ_FIRED_TRIGGERS f {index quartet_exclusive}
			  WHERE f.is_nonconcurrent = {true} AND f.job_name = t.job_name AND f.job_group = t.job_group
			    AND concat(f.sched_name, '') = :sched LIMIT 1) IS NOT NULL)""";

	/**
	 * Whether trigger {@code t} will never fire again. Quartet writes no time as NULL,
	 * and stock Quartz as -1.
	 */
	public static final String TRIGGER_IS_SPENT = """
			(t.trigger_state IN ('COMPLETE', 'EXECUTING') AND coalesce(t.next_fire_time, -1) = -1)""";

	static final Table<JobKey> TRIGGERS_OF_JOB = Table.byJob("QRTZ_TRIGGERS").withIndex("quartet_by_job");

	private QuartzTables() {
	}

}
