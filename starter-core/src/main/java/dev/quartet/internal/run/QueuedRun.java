package dev.quartet.internal.run;

import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.Trigger;
import org.quartz.TriggerKey;

/**
 * An attempt that waits for its time. It is stored as a one-shot trigger that is named by
 * the run's id.
 *
 * @param dueAt when the attempt is due
 * @param data the trigger's job data
 */
public record QueuedRun(String id, JobKey job, long dueAt, int priority, JobDataMap data) {

	/** The trigger group of enqueued, retried and recovered runs. */
	public static final String GROUP = "QUARTET_RUNS";

	/** Reads a run's trigger that has yet to fire. */
	public static QueuedRun of(Trigger trigger) {
		return new QueuedRun(trigger.getKey().getName(), trigger.getJobKey(), trigger.getNextFireTime().getTime(),
				trigger.getPriority(), trigger.getJobDataMap());
	}

	public static boolean isRun(TriggerKey trigger) {
		return GROUP.equals(trigger.getGroup()) && RunIds.isId(trigger.getName());
	}

	public static TriggerKey keyOf(String runId) {
		return new TriggerKey(runId, GROUP);
	}

}
