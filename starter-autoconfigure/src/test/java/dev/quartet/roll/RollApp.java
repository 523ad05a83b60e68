package dev.quartet.roll;

import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.LocalDate;
import java.util.Date;
import java.util.Map;

import org.quartz.Calendar;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.CronScheduleBuilder;
import org.quartz.DailyTimeIntervalScheduleBuilder;
import org.quartz.DisallowConcurrentExecution;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.JobKey;
import org.quartz.PersistJobDataAfterExecution;
import org.quartz.ScheduleBuilder;
import org.quartz.Scheduler;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.CronCalendar;
import org.quartz.impl.triggers.SimpleTriggerImpl;

import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.util.ClassUtils;

/**
 * An application that knows only Quartz and Boot. Its class path says whose store it
 * gets. Every trigger fires at each even second, and each run prints a line.
 */
@EnableAutoConfiguration
final class RollApp {

	static final String RUN = "run\t";

	static final LocalDate SINCE = LocalDate.of(2020, 2, 29);

	private static final TriggerKey CUSTOM = new TriggerKey("custom");

	private final Date start;

	RollApp(@Value("${roll.start}") long start) {
		this.start = new Date(start);
	}

	/** After start-up, it takes the files that appear in a folder as commands. */
	public static void main(String[] args) throws Exception {
		ApplicationContext context = SpringApplication.run(RollApp.class, args);
		Scheduler scheduler = context.getBean(Scheduler.class);
		System.out.println("Ready with " + scheduler.getMetaData().getJobStoreClass().getSimpleName()
				+ (ClassUtils.isPresent("dev.quartet.Jobs", null) ? "" : " and no Quartet"));
		Path commands = Path.of(context.getEnvironment().getRequiredProperty("roll.commands"));
		while (!scheduler.isShutdown()) {
			if (Files.deleteIfExists(commands.resolve("resume"))) {
				scheduler.resumeTrigger(CUSTOM);
			}
			if (Files.deleteIfExists(commands.resolve("pause"))) {
				scheduler.pauseTrigger(CUSTOM);
				System.out.println("Paused");
			}
			Thread.sleep(100);
		}
	}

	@Bean
	JobDetail report() {
		return JobBuilder.newJob(Report.class)
			.withIdentity("report")
			.usingJobData(new JobDataMap(Map.of("since", SINCE)))
			.storeDurably()
			.build();
	}

	@Bean
	JobDetail tally() {
		return JobBuilder.newJob(Tally.class).withIdentity("tally").usingJobData("count", 0).storeDurably().build();
	}

	@Bean
	@ConditionalOnBooleanProperty(name = "roll.stores-calendar", matchIfMissing = true)
	Calendar evenSeconds() throws ParseException {
		return new CronCalendar("1/2 * * * * ?");
	}

	@Bean
	Trigger simple() {
		return trigger("simple", "report", SimpleScheduleBuilder.repeatSecondlyForever(2)).build();
	}

	@Bean
	Trigger cron() {
		return trigger("cron", "report", CronScheduleBuilder.cronSchedule("0/2 * * * * ?")).build();
	}

	@Bean
	Trigger withCalendar() {
		return trigger("with-calendar", "report", CronScheduleBuilder.cronSchedule("* * * * * ?"))
			.modifiedByCalendar("evenSeconds")
			.build();
	}

	@Bean
	Trigger calendarInterval() {
		return trigger("calendar-interval", "report",
				CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInSeconds(2))
			.build();
	}

	@Bean
	Trigger daily() {
		return trigger("daily", "report",
				DailyTimeIntervalScheduleBuilder.dailyTimeIntervalSchedule().withIntervalInSeconds(2))
			.build();
	}

	@Bean
	Trigger paused() {
		return trigger("paused", "report", SimpleScheduleBuilder.repeatSecondlyForever(2)).build();
	}

	@Bean
	Trigger tallyByCron() {
		return trigger("tally-cron", "tally", CronScheduleBuilder.cronSchedule("0/2 * * * * ?")).build();
	}

	@Bean
	Trigger tallyByInterval() {
		return trigger("tally-simple", "tally", SimpleScheduleBuilder.repeatSecondlyForever(2)).build();
	}

	/**
	 * Stock Quartz 2.5.2 fires nothing while a custom trigger is due, so it is paused.
	 */
	@Bean
	InitializingBean firstStart(Scheduler scheduler) {
		return () -> {
			if (!scheduler.checkExists(CUSTOM)) {
				scheduler.scheduleJob(new Custom(start));
				scheduler.pauseTrigger(CUSTOM);
				scheduler.pauseTrigger(new TriggerKey("paused"));
			}
		};
	}

	private TriggerBuilder<? extends Trigger> trigger(String name, String job, ScheduleBuilder<?> schedule) {
		return TriggerBuilder.newTrigger()
			.withIdentity(name)
			.forJob(job)
			.startAt(start)
			.usingJobData(new JobDataMap(Map.of("owner", new Owner(name))))
			.withSchedule(schedule);
	}

	private static void print(JobExecutionContext context, long began, Object count) {
		JobDataMap data = context.getMergedJobDataMap();
		System.out.println(RUN + context.getTrigger().getKey().getName() + "\t"
				+ context.getScheduledFireTime().getTime() + "\t" + began + "\t" + System.currentTimeMillis() + "\t"
				+ count + "\t" + data.get("since") + "\t" + data.get("owner"));
	}

	/** A class of the application's own in a serialized data map. */
	record Owner(String name) implements Serializable {
	}

	public static class Report implements Job {

		@Override
		public void execute(JobExecutionContext context) {
			print(context, System.currentTimeMillis(),
					(context.getTrigger() instanceof Custom custom) ? custom.firings : 0);
		}

	}

	@DisallowConcurrentExecution
	@PersistJobDataAfterExecution
	public static class Tally implements Job {

		@Override
		public void execute(JobExecutionContext context) throws JobExecutionException {
			long began = System.currentTimeMillis();
			JobDataMap data = context.getJobDetail().getJobDataMap();
			data.put("count", data.getInt("count") + 1);
			try {
				Thread.sleep(200);
			}
			catch (InterruptedException ex) {
				throw new JobExecutionException(ex);
			}
			print(context, began, data.get("count"));
		}

	}

	/** A trigger that is stored as a blob, and counts its firings there. */
	static final class Custom extends SimpleTriggerImpl {

		private static final long serialVersionUID = 1L;

		private int firings;

		Custom(Date start) {
			setKey(CUSTOM);
			setJobKey(new JobKey("report"));
			setStartTime(start);
			setRepeatCount(REPEAT_INDEFINITELY);
			setRepeatInterval(2_000);
			getJobDataMap().put("owner", new Owner("custom"));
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
