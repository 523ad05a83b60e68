package dev.quartet.internal.run;

import java.nio.charset.StandardCharsets;
import java.util.Date;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.TriggerFiredBundle;

/**
 * An attempt that a node has claimed.
 *
 * @param id the run's id, the attempt's number and a random part, between slashes
 * @param source the stored trigger that fired
 * @param run the counters and origin of its run
 * @param scheduledAt when the run's first attempt was due
 * @param node the node that claimed it
 * @param traits what its completion must know of the job and the trigger
 */
public record ClaimedRun(String id, JobKey job, Source source, RunData run, long scheduledAt, String node,
		Traits traits) {

	private static final Pattern ID = Pattern.compile("[0-9a-f-]{36}/\\d{1,9}/\\w+");

	private static final int RUN_ID_LENGTH = 36;

	/** Describes a trigger that has just fired, for the time {@code dueAt}. */
	public static ClaimedRun of(Trigger fired, long dueAt, String node, Traits traits) {
		JobDataMap data = new JobDataMap(fired.getJobDataMap());
		RunData run = RunData.read(fired.getKey(), data);
		Date previous = fired.getPreviousFireTime();
		Source source = new Source(fired.getKey(), data, fired.getPriority(),
				(previous != null) ? previous.getTime() : -1);
		String runId = QueuedRun.isRun(fired.getKey()) ? fired.getKey().getName() : RunIds.next();
		String id = runId + "/" + run.attempt() + "/" + Long.toHexString(ThreadLocalRandom.current().nextLong());
		return new ClaimedRun(id, fired.getJobKey(), source, run, Objects.requireNonNullElse(run.scheduledAt(), dueAt),
				node, traits);
	}

	public TriggerKey trigger() {
		return source.key();
	}

	public JobDataMap data() {
		return source.data();
	}

	ClaimedRun withoutData() {
		Source bare = new Source(source.key(), new JobDataMap(), source.priority(), source.previousTime());
		return new ClaimedRun(id, job, bare, run, scheduledAt, node, traits);
	}

	public String runId() {
		return runIdOf(id);
	}

	/** Returns the run's id, or derives one from an entry id of stock Quartz. */
	public static String runIdOf(String id) {
		boolean own = id.length() > RUN_ID_LENGTH && id.charAt(RUN_ID_LENGTH) == '/';
		return own ? id.substring(0, RUN_ID_LENGTH)
				: UUID.nameUUIDFromBytes(id.getBytes(StandardCharsets.UTF_8)).toString();
	}

	public static int attemptOf(String id) {
		return ID.matcher(id).matches() ? Integer.parseInt(id, RUN_ID_LENGTH + 1, id.lastIndexOf('/'), 10) : 1;
	}

	/** Returns the trigger that fired the first attempt, or null if it was enqueued. */
	public @Nullable TriggerKey origin() {
		return QueuedRun.GROUP.equals(trigger().getGroup()) ? run.origin() : trigger();
	}

	/** Returns this same attempt, for another node or a later moment. */
	QueuedRun again(long dueAt) {
		return nextAttempt(dueAt, run.attempt(), run.failures(), run.recoveries(), data());
	}

	/** Returns the attempt that follows a failure. */
	public QueuedRun retry(long dueAt) {
		return nextAttempt(dueAt, run.attempt() + 1, run.failures() + 1, run.recoveries(), data());
	}

	/** Returns the attempt that follows an abandoned one, marked as Quartz marks it. */
	public QueuedRun recovery(long dueAt, long firedAt, boolean counts) {
		TriggerKey original = Objects.requireNonNullElse(origin(), trigger());
		JobDataMap marked = new JobDataMap(data());
		marked.put(Scheduler.FAILED_JOB_ORIGINAL_TRIGGER_NAME, original.getName());
		marked.put(Scheduler.FAILED_JOB_ORIGINAL_TRIGGER_GROUP, original.getGroup());
		marked.putAsString(Scheduler.FAILED_JOB_ORIGINAL_TRIGGER_FIRETIME_IN_MILLISECONDS, firedAt);
		marked.putAsString(Scheduler.FAILED_JOB_ORIGINAL_TRIGGER_SCHEDULED_FIRETIME_IN_MILLISECONDS, scheduledAt);
		return nextAttempt(dueAt, run.attempt() + 1, run.failures(), run.recoveries() + (counts ? 1 : 0), marked);
	}

	/**
	 * Returns what Quartz hands the job. A further attempt appears under the key of the
	 * trigger that fired the first, which is the one that jobs and listeners know.
	 */
	public TriggerFiredBundle bundle(JobDetail detail, OperableTrigger fired, @Nullable Calendar calendar, long now,
			@Nullable Date previous) {
		boolean recovering = Scheduler.DEFAULT_RECOVERY_GROUP.equals(trigger().getGroup())
				|| (QueuedRun.GROUP.equals(trigger().getGroup())
						&& data().containsKey(Scheduler.FAILED_JOB_ORIGINAL_TRIGGER_NAME));
		if (run.origin() != null) {
			fired.setKey(run.origin());
		}
		fired.setFireInstanceId(id);
		return new TriggerFiredBundle(detail, fired, calendar, recovering, new Date(now), new Date(scheduledAt),
				previous, fired.getNextFireTime());
	}

	private QueuedRun nextAttempt(long dueAt, int attempt, int failures, int recoveries, JobDataMap base) {
		RunData next = new RunData(attempt, failures, recoveries, scheduledAt, origin(), run.uniqueKey());
		return new QueuedRun(runId(), job, dueAt, source.priority(), next.into(base));
	}

	/**
	 * The trigger that an attempt comes from.
	 *
	 * @param key its key in the store
	 * @param data its job data
	 * @param priority its priority
	 * @param previousTime its previous fire time, as the claim stored it
	 */
	public record Source(TriggerKey key, JobDataMap data, int priority, long previousTime) {
	}

	/**
	 * Facts about an attempt's job and trigger.
	 *
	 * @param exclusive the job must not overlap itself
	 * @param recoverable the job runs again after a crash
	 * @param durable the job stays when its last trigger goes
	 * @param spent the trigger will not fire again
	 */
	public record Traits(boolean exclusive, boolean recoverable, boolean durable, boolean spent) {

	}

}
