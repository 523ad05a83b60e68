package dev.quartet.internal.store;

import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;

import org.quartz.Calendar;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.CalendarIntervalTrigger;
import org.quartz.CronScheduleBuilder;
import org.quartz.CronTrigger;
import org.quartz.DailyTimeIntervalScheduleBuilder;
import org.quartz.DailyTimeIntervalTrigger;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.SimpleTrigger;
import org.quartz.TimeOfDay;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.TriggerUtils;
import org.quartz.impl.calendar.CronCalendar;
import org.quartz.impl.triggers.SimpleTriggerImpl;
import org.quartz.spi.OperableTrigger;

/**
 * Jobs, triggers and calendars for tests, and their properties in a form that compares.
 */
final class Samples {

	/** Names that a database might take for each other, for a pattern, or for SQL. */
	static final List<String> AWKWARD_NAMES = List.of("a", "A", "a ", "á", "a%", "a_", "ab", "a\\", "it's \"so\"; --",
			"🎻", "🎺", "{x,NULL}", "NULL", ":sched ?", "QRTZ_");

	static final TimeZone ZONE = TimeZone.getTimeZone("Asia/Kathmandu");

	private Samples() {
	}

	static JobDetail job(String name) {
		return job(name, Scheduler.DEFAULT_GROUP);
	}

	static JobDetail job(String name, String group) {
		return JobBuilder.newJob(Ledger.PlainJob.class).withIdentity(name, group).storeDurably().build();
	}

	static JobDetail statefulJob(String name) {
		return job(name).getJobBuilder().ofType(Ledger.StatefulJob.class).build();
	}

	/** Returns a whole second, this far from now. */
	static Date in(Duration offset) {
		return Date.from(Instant.now().plus(offset).truncatedTo(ChronoUnit.SECONDS));
	}

	static Date justNow() {
		return in(Duration.ofSeconds(-10));
	}

	static Date tomorrow() {
		return in(Duration.ofDays(1));
	}

	static TriggerBuilder<Trigger> trigger(String name, JobDetail job, Date start) {
		return TriggerBuilder.newTrigger().withIdentity(name).forJob(job).startAt(start);
	}

	static Trigger once(String name, JobDetail job) {
		return trigger(name, job, justNow()).build();
	}

	static Trigger hourly(String name, String group, JobDetail job, Date start) {
		return trigger(name, job, start).withIdentity(name, group)
			.withSchedule(SimpleScheduleBuilder.repeatHourlyForever())
			.build();
	}

	/**
	 * Returns one trigger of each stored type. They fire every second and skip nothing.
	 */
	static List<OperableTrigger> everyType(JobDetail job, Date start, Date end) {
		List<OperableTrigger> triggers = List.of(
				(OperableTrigger) SimpleScheduleBuilder.repeatSecondlyForTotalCount(100_000).build(),
				(OperableTrigger) CronScheduleBuilder.cronSchedule("* * * * * ?").inTimeZone(ZONE).build(),
				(OperableTrigger) CalendarIntervalScheduleBuilder.calendarIntervalSchedule()
					.withIntervalInSeconds(1)
					.inTimeZone(ZONE)
					.preserveHourOfDayAcrossDaylightSavings(true)
					.build(),
				(OperableTrigger) DailyTimeIntervalScheduleBuilder.dailyTimeIntervalSchedule()
					.withIntervalInSeconds(1)
					.onEveryDay()
					.startingDailyAt(TimeOfDay.hourAndMinuteOfDay(0, 0))
					.endingDailyAt(TimeOfDay.hourMinuteAndSecondOfDay(23, 59, 59))
					.build(),
				new CountingTrigger());
		for (OperableTrigger trigger : triggers) {
			String type = trigger.getClass().getSimpleName();
			trigger.setKey(new TriggerKey(type, job.getKey().getName()));
			trigger.setJobKey(job.getKey());
			trigger.setDescription("A " + type);
			trigger.setPriority(7);
			trigger.setStartTime(start);
			trigger.setEndTime(end);
			trigger.setMisfireInstruction(Trigger.MISFIRE_INSTRUCTION_IGNORE_MISFIRE_POLICY);
			trigger.getJobDataMap().put("type", type);
		}
		return triggers;
	}

	/** Returns the times at which Quartz's own classes say that the trigger fires. */
	static List<Long> timesOf(OperableTrigger trigger, Calendar calendar) {
		OperableTrigger fresh = (OperableTrigger) trigger.clone();
		fresh.setNextFireTime(null);
		return TriggerUtils.computeFireTimes(fresh, calendar, 1_000).stream().map(Date::getTime).toList();
	}

	static Calendar withoutOddSeconds() {
		try {
			return new CronCalendar("1/2 * * * * ?");
		}
		catch (ParseException ex) {
			throw new IllegalStateException(ex);
		}
	}

	static List<Object> facts(JobDetail job) {
		return (job == null) ? null
				: Arrays.asList(job.getKey(), job.getDescription(), job.getJobClass(), job.isDurable(),
						job.requestsRecovery(), job.isConcurrentExecutionDisallowed(),
						job.isPersistJobDataAfterExecution(), new TreeMap<>(job.getJobDataMap()));
	}

	static List<Object> facts(Trigger trigger) {
		return (trigger == null) ? null : Arrays.asList(trigger.getKey(), trigger.getJobKey(), trigger.getDescription(),
				trigger.getCalendarName(), trigger.getPriority(), trigger.getMisfireInstruction(),
				millis(trigger.getStartTime()), millis(trigger.getEndTime()), millis(trigger.getNextFireTime()),
				millis(trigger.getPreviousFireTime()), new TreeMap<>(trigger.getJobDataMap()), schedule(trigger));
	}

	static Long millis(Date time) {
		return (time != null) ? time.getTime() : null;
	}

	private static List<Object> schedule(Trigger trigger) {
		if (trigger instanceof SimpleTrigger simple) {
			return List.of(simple.getRepeatCount(), simple.getRepeatInterval(), simple.getTimesTriggered(),
					(trigger instanceof CountingTrigger custom) ? custom.firings : "plain");
		}
		if (trigger instanceof CronTrigger cron) {
			return List.of(cron.getCronExpression(), cron.getTimeZone().getID());
		}
		if (trigger instanceof CalendarIntervalTrigger interval) {
			return List.of(interval.getRepeatInterval(), interval.getRepeatIntervalUnit(), interval.getTimesTriggered(),
					interval.getTimeZone().getID(), interval.isPreserveHourOfDayAcrossDaylightSavings(),
					interval.isSkipDayIfHourDoesNotExist());
		}
		DailyTimeIntervalTrigger daily = (DailyTimeIntervalTrigger) trigger;
		return Arrays.asList(daily.getRepeatInterval(), daily.getRepeatIntervalUnit(), daily.getRepeatCount(),
				daily.getTimesTriggered(), new TreeSet<>(daily.getDaysOfWeek()), daily.getStartTimeOfDay(),
				daily.getEndTimeOfDay());
	}

	/** A custom trigger, which is stored as a blob and has state of its own. */
	static final class CountingTrigger extends SimpleTriggerImpl {

		private static final long serialVersionUID = 1L;

		int firings;

		CountingTrigger() {
			setRepeatCount(REPEAT_INDEFINITELY);
			setRepeatInterval(1_000);
		}

		@Override
		public boolean hasAdditionalProperties() {
			return true;
		}

		@Override
		public void triggered(Calendar calendar) {
			firings++;
			super.triggered(calendar);
		}

	}

}
