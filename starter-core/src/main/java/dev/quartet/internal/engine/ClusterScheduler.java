package dev.quartet.internal.engine;

import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

import dev.quartet.internal.definition.PayloadTriggers;
import dev.quartet.internal.run.RunIds;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.core.QuartzScheduler;
import org.quartz.impl.StdScheduler;
import org.quartz.spi.JobStore;
import org.quartz.spi.OperableTrigger;

/**
 * Quartz's scheduler, with {@code deleteJob} and {@code triggerJob} adapted to a cluster.
 * It refuses a trigger that lacks its job's payload.
 */
final class ClusterScheduler extends StdScheduler {

	private final QuartzScheduler quartz;

	private final JobStore store;

	private final PayloadTriggers payloads;

	private final LongSupplier clock;

	private final Consumer<OperableTrigger> beforeScheduling;

	ClusterScheduler(QuartzScheduler quartz, JobStore store, PayloadTriggers payloads, LongSupplier clock,
			Consumer<OperableTrigger> beforeScheduling) {
		super(quartz);
		this.quartz = quartz;
		this.store = store;
		this.payloads = payloads;
		this.clock = clock;
		this.beforeScheduling = beforeScheduling;
	}

	@Override
	public Date scheduleJob(@Nullable Trigger trigger) throws SchedulerException {
		admit(trigger, (trigger != null) ? trigger.getJobKey() : null);
		return super.scheduleJob(trigger);
	}

	@Override
	public Date scheduleJob(@Nullable JobDetail job, @Nullable Trigger trigger) throws SchedulerException {
		admit(trigger, (job != null) ? job.getKey() : null);
		return super.scheduleJob(job, trigger);
	}

	@Override
	public void scheduleJob(JobDetail job, Set<? extends Trigger> triggers, boolean replace) throws SchedulerException {
		scheduleJobs(Collections.singletonMap(job, triggers), replace);
	}

	@Override
	public void scheduleJobs(Map<JobDetail, Set<? extends Trigger>> jobs, boolean replace) throws SchedulerException {
		for (Map.Entry<JobDetail, Set<? extends Trigger>> job : jobs.entrySet()) {
			if (job.getKey() != null && job.getValue() != null) {
				for (Trigger trigger : job.getValue()) {
					admit(trigger, job.getKey().getKey());
				}
			}
		}
		super.scheduleJobs(jobs, replace);
	}

	/** The new trigger is given the old one's job, whichever it names itself. */
	@Override
	public @Nullable Date rescheduleJob(@Nullable TriggerKey key, @Nullable Trigger trigger) throws SchedulerException {
		Trigger old = (key != null) ? getTrigger(key) : null;
		admit(trigger, (old != null) ? old.getJobKey() : null);
		return super.rescheduleJob(key, trigger);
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
			.startAt(new Date(clock.getAsLong()))
			.build());
	}

	/** A missing job or trigger is left to Quartz, which has messages for that. */
	private void admit(@Nullable Trigger trigger, @Nullable JobKey job) throws SchedulerException {
		if (job != null && trigger instanceof OperableTrigger operable) {
			String problem = payloads.problemOf(operable, job);
			if (problem != null) {
				throw new SchedulerException(problem + " " + PayloadTriggers.FIX);
			}
			beforeScheduling.accept(operable);
		}
	}

}
