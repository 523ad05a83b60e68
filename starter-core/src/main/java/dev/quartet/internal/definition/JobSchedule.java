package dev.quartet.internal.definition;

import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.TimeZone;

import dev.quartet.Misfire;
import dev.quartet.QuartzJob;
import dev.quartet.internal.schedule.Cron;
import dev.quartet.internal.schedule.Durations;
import dev.quartet.internal.schedule.ZonedCronTrigger;
import org.jspecify.annotations.Nullable;
import org.quartz.CronScheduleBuilder;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;

import org.springframework.util.Assert;

/**
 * An annotated job's schedule: a cron expression or an interval.
 *
 * @param initialDelay the time from the first registration to the first run
 * @param fromEnd whether the interval counts from the end of a run
 */
record JobSchedule(@Nullable Cron cron, @Nullable Duration interval, Duration initialDelay, boolean fromEnd) {

	static JobSchedule of(Cron cron) {
		return new JobSchedule(cron, null, Duration.ZERO, false);
	}

	/** Returns the schedule in the options, or nothing if there is none or it is off. */
	static List<JobSchedule> of(JobOptions options) {
		String cron = active(options.cron());
		String every = active(options.every());
		Assert.isTrue(cron == null || every == null, "it has both 'cron' and 'every'; keep one");
		if (cron != null) {
			return List.of(of(Cron.parse(cron, Objects.requireNonNullElse(options.zone(), ""))));
		}
		return (every != null) ? List.of(new JobSchedule(null, Durations.parse(every), Duration.ZERO, false))
				: List.of();
	}

	/** Returns the text, unless it is blank or switches the setting off. */
	static @Nullable String active(@Nullable String text) {
		return (text == null || text.isBlank() || text.strip().equals(QuartzJob.DISABLED)) ? null : text;
	}

	Trigger toTrigger(String name, JobDefinition job, Misfire misfire) {
		TriggerBuilder<Trigger> builder = TriggerBuilder.newTrigger()
			.withIdentity(name, JobDefinition.SCHEDULES)
			.forJob(job.key())
			.withPriority(job.priority())
			.startAt(Date.from(Instant.now().plus(initialDelay)));
		if (cron != null) {
			CronScheduleBuilder schedule = CronScheduleBuilder.cronSchedule(cron.expression())
				.inTimeZone(TimeZone.getTimeZone(cron.zone()));
			return ZonedCronTrigger.copyOf(builder.withSchedule(switch (misfire) {
				case SKIP -> schedule.withMisfireHandlingInstructionDoNothing();
				case CATCH_UP -> schedule.withMisfireHandlingInstructionIgnoreMisfires();
				case RUN_ONCE, DEFAULT -> schedule.withMisfireHandlingInstructionFireAndProceed();
			}).build());
		}
		SimpleScheduleBuilder schedule = SimpleScheduleBuilder.simpleSchedule()
			.withIntervalInMilliseconds(Objects.requireNonNull(interval).toMillis())
			.repeatForever();
		return builder.withSchedule(switch (misfire) {
			case SKIP -> schedule.withMisfireHandlingInstructionNextWithExistingCount();
			case CATCH_UP -> schedule.withMisfireHandlingInstructionIgnoreMisfires();
			case RUN_ONCE, DEFAULT -> schedule.withMisfireHandlingInstructionNowWithExistingCount();
		}).build();
	}

}
