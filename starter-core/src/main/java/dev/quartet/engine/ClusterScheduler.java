package dev.quartet.engine;

import java.util.Date;
import java.util.List;

import dev.quartet.execution.RunIds;
import dev.quartet.execution.RunStore;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.core.QuartzScheduler;
import org.quartz.impl.StdScheduler;

/**
 * Quartz's scheduler, with the two calls mended that assume a single node.
 */
final class ClusterScheduler extends StdScheduler {

	private final QuartzScheduler quartz;

	private final RunStore runs;

	ClusterScheduler(QuartzScheduler quartz, RunStore runs) {
		super(quartz);
		this.quartz = quartz;
		this.runs = runs;
	}

	/** Quartz deletes trigger by trigger, and fails if one finishes in between. */
	@Override
	public boolean deleteJob(JobKey job) throws SchedulerException {
		if (!checkExists(job)) {
			return false;
		}
		List<? extends Trigger> triggers;
		try {
			triggers = getTriggersOfJob(job);
		}
		catch (JobPersistenceException unreadable) {
			// A bad row must not keep its job from being deleted.
			triggers = List.of();
		}
		boolean deleted = deleteJobs(List.of(job));
		triggers.forEach((trigger) -> quartz.notifySchedulerListenersUnscheduled(trigger.getKey()));
		return deleted;
	}

	@Override
	public void triggerJob(JobKey job) throws SchedulerException {
		triggerJob(job, new JobDataMap());
	}

	/** Quartz takes "now" from this node's clock, which may be ahead of the cluster's. */
	@Override
	public void triggerJob(JobKey job, @Nullable JobDataMap data) throws SchedulerException {
		scheduleJob(TriggerBuilder.newTrigger()
			.withIdentity("MT_" + RunIds.next())
			.forJob(job)
			.usingJobData((data != null) ? data : new JobDataMap())
			.startAt(new Date(runs.now()))
			.build());
	}

}
