package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.util.Date;

import dev.quartet.internal.cluster.Membership;
import dev.quartet.internal.definition.JobCatalog;
import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.schedule.NextTimes;
import org.jspecify.annotations.Nullable;
import org.quartz.CronTrigger;
import org.quartz.JobKey;
import org.quartz.Trigger;

/**
 * Finds the missed time of a {@code @Scheduled} cron that Spring would have started,
 * since Spring needs no database for that.
 */
public final class SpringCrons {

	private final JobCatalog catalog;

	private final Membership membership;

	public SpringCrons(JobCatalog catalog, Membership membership) {
		this.catalog = catalog;
		this.membership = membership;
	}

	/** Returns the latest time that has come, if it must still run. */
	@Nullable Date timeToRun(Session session, Trigger missed, long now) throws SQLException {
		JobDefinition job = catalog.definition(missed.getJobKey());
		if (job == null || !job.springCron() || !(missed instanceof CronTrigger) || missed.getCalendarName() != null
				|| !JobDefinition.SCHEDULES.equals(missed.getKey().getGroup())) {
			return null;
		}
		long time = latestTime(missed, now);
		// A resume moves the start past the times of the pause.
		boolean runs = time >= missed.getStartTime().getTime()
				&& (membership.firstJoinedAt() <= time || peerWasUp(session, job.key(), time))
				&& !(job.exclusive() && wasRunning(session, job.key(), time));
		return runs ? new Date(time) : null;
	}

	/** By bisection, because a long outage of a frequent cron has millions. */
	private static long latestTime(Trigger trigger, long now) {
		long before = trigger.getNextFireTime().getTime() - 1;
		long latest = now;
		while (latest - before > 1) {
			long middle = before + (latest - before) / 2;
			Date next = NextTimes.after(trigger, null, middle);
			if (next != null && next.getTime() <= now) {
				before = middle;
			}
			else {
				latest = middle;
			}
		}
		return latest;
	}

	private static boolean peerWasUp(Session session, JobKey job, long time) throws SQLException {
		return session.sql("""
				SELECT count(*) FROM QRTZ_NODES n
				JOIN QRTZ_SCHEDULER_STATE s ON s.sched_name = n.sched_name AND s.instance_name = n.instance_name
				JOIN QRTZ_NODE_DECLARATIONS d ON d.sched_name = n.sched_name AND d.token = n.token
				WHERE n.sched_name = :sched AND n.threads > 0 AND n.joined_at <= :time AND s.last_checkin_time >= :time
				  AND d.kind = 'JOB' AND d.item_group = :group AND d.item_name = :name""")
			.key(job)
			.with("time", time)
			.number() > 0;
	}

	private static boolean wasRunning(Session session, JobKey job, long time) throws SQLException {
		return session.sql("""
				SELECT count(*) FROM QRTZ_HISTORY WHERE job_name = :name AND job_group = :group AND sched_name = :sched
				  AND outcome IN ('SUCCEEDED', 'FAILED', 'TIMED_OUT', 'CANCELLED', 'ABANDONED')
				  AND ended_at > :time AND started_at <= :time""").key(job).with("time", time).number() > 0;
	}

}
