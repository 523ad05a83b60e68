package dev.quartet.execution;

import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.TriggerKey;

/**
 * An attempt that waits for its time. It is stored as a one-shot trigger that is named by
 * the run's id.
 *
 * @param id the run's id
 * @param job the job to run
 * @param dueAt when the attempt is due
 * @param priority as of a trigger
 * @param data the trigger's job data
 */
public record QueuedRun(String id, JobKey job, long dueAt, int priority, JobDataMap data) {

	/** The trigger group of enqueued, retried and recovered runs. */
	public static final String GROUP = "QUARTET_RUNS";

	public static boolean isRun(TriggerKey trigger) {
		return GROUP.equals(trigger.getGroup()) && trigger.getName().equals(RunIds.normalize(trigger.getName()));
	}

	public static TriggerKey keyOf(String runId) {
		return new TriggerKey(runId, GROUP);
	}

}
