package dev.quartet.engine;

import java.util.Date;
import java.util.List;

import dev.quartet.execution.RunIds;
import dev.quartet.store.QuartetStore;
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

	private final QuartetStore store;

	ClusterScheduler(QuartzScheduler quartz, QuartetStore store) {
		super(quartz);
		this.quartz = quartz;
		this.store = store;
	}

	/** Quartz deletes trigger by trigger, and fails if one finishes in between. */
	@Override
	public boolean deleteJob(JobKey job) throws SchedulerException {
		quartz.validateState();
		List<? extends Trigger> triggers;
		try {
			triggers = getTriggersOfJob(job);
		}
		catch (JobPersistenceException unreadable) {
			// A bad row must not keep its job from being deleted.
			triggers = List.of();
		}
		// Only the store can tell whether the job exists: a read may come from the
		// caller's snapshot.
		if (!store.removeJob(job)) {
			return false;
		}
		quartz.notifySchedulerListenersJobDeleted(job);
		triggers.forEach((trigger) -> quartz.notifySchedulerListenersUnscheduled(trigger.getKey()));
		return true;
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
			.startAt(new Date(store.runs().now()))
			.build());
	}

}
