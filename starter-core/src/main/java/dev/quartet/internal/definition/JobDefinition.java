package dev.quartet.internal.definition;

import java.lang.reflect.Type;
import java.time.Duration;

import org.jspecify.annotations.Nullable;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobKey;

/**
 * An annotated job, with its settings resolved.
 *
 * @param source the method or class, for messages
 * @param type the class that Quartz is given
 * @param method what to call, unless it is a class
 * @param exclusive whether it must not overlap itself
 * @param retry what follows a failure
 * @param timeout the limit of one attempt
 * @param fixedDelay the time from the end of a run to the next start
 * @param springCron whether its cron misses only the times that Spring would have missed
 * @param enabled whether this node runs it
 */
public record JobDefinition(String name, String source, Class<? extends Job> type, @Nullable JobMethod method,
		@Nullable String description, int priority, boolean exclusive, RetryPolicy retry, @Nullable Duration timeout,
		@Nullable Duration fixedDelay, boolean springCron, boolean enabled) {

	/** The trigger group of annotated jobs' schedules. */
	public static final String SCHEDULES = "QUARTET_SCHEDULES";

	public JobKey key() {
		return new JobKey(name);
	}

	public @Nullable Type payloadType() {
		return (method != null) ? method.payloadType() : null;
	}

	public JobDetail detail() {
		return new StoredJob(JobBuilder.newJob(type)
			.withIdentity(key())
			.withDescription(description)
			.storeDurably()
			.requestRecovery()
			.build(), exclusive);
	}

}
