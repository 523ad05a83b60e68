package dev.quartet.internal.run;

import java.util.Objects;

import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.TriggerKey;

/**
 * The counters and origin that pass from one attempt of a run to the next. They are
 * stored in the trigger's job data as text, which also suits {@code useProperties}.
 *
 * @param attempt the number of this attempt, from 1
 * @param failures the failures that count against the job's retries
 * @param recoveries how often the run's node has died
 * @param scheduledAt when the first attempt was due, if this is a later one
 * @param origin the trigger that fired the first attempt, if it was not enqueued
 * @param uniqueKey the key that it was enqueued with
 */
public record RunData(int attempt, int failures, int recoveries, @Nullable Long scheduledAt,
		@Nullable TriggerKey origin, @Nullable String uniqueKey) {

	public static final RunData FIRST = new RunData(1, 0, 0, null, null, null);

	/** The key of the payload's JSON. */
	public static final String PAYLOAD = "QUARTET_PAYLOAD";

	/** The key of a run's unique key. */
	public static final String UNIQUE_KEY = "QUARTET_UNIQUE_KEY";

	private static final String ATTEMPT = "QUARTET_ATTEMPT";

	private static final String FAILURES = "QUARTET_FAILURES";

	private static final String RECOVERIES = "QUARTET_RECOVERIES";

	private static final String SCHEDULED_AT = "QUARTET_SCHEDULED_AT";

	private static final String ORIGIN_NAME = "QUARTET_TRIGGER_NAME";

	private static final String ORIGIN_GROUP = "QUARTET_TRIGGER_GROUP";

	/** Reads a trigger's data. Any trigger but a queued run's starts a first attempt. */
	public static RunData read(TriggerKey trigger, JobDataMap data) {
		if (!QueuedRun.isRun(trigger)) {
			return FIRST;
		}
		if (!data.containsKey(ATTEMPT)) {
			return new RunData(1, 0, 0, null, null, data.getString(UNIQUE_KEY));
		}
		String origin = data.getString(ORIGIN_NAME);
		return new RunData(data.getIntValue(ATTEMPT), data.getIntValue(FAILURES), data.getIntValue(RECOVERIES),
				data.getLongValue(SCHEDULED_AT),
				(origin != null) ? new TriggerKey(origin, data.getString(ORIGIN_GROUP)) : null,
				data.getString(UNIQUE_KEY));
	}

	/** Returns a copy of the data with these values added. */
	JobDataMap into(JobDataMap data) {
		JobDataMap copy = new JobDataMap(data);
		copy.putAsString(ATTEMPT, attempt);
		copy.putAsString(FAILURES, failures);
		copy.putAsString(RECOVERIES, recoveries);
		copy.put(SCHEDULED_AT, String.valueOf(Objects.requireNonNull(scheduledAt)));
		if (origin != null) {
			copy.put(ORIGIN_NAME, origin.getName());
			copy.put(ORIGIN_GROUP, origin.getGroup());
		}
		return copy;
	}

}
