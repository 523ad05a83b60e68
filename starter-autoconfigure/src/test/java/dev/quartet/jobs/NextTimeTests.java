package dev.quartet.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.CronScheduleBuilder;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.ScheduleBuilder;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.impl.calendar.WeeklyCalendar;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.Scheduled;

import static dev.quartet.jobs.Support.patiently;
import static org.assertj.core.api.Assertions.assertThat;

/** Next times that can't be worked out, or lie beyond what a number can hold. */
@Tag("slow")
class NextTimeTests {

	private static final Map<String, AtomicInteger> RUNS = new ConcurrentHashMap<>();

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void triggerWhoseCalendarComesToExcludeAllItsTimesIsSetAside() throws Exception {
		Scheduler scheduler = Support.scheduler(apps.app(Ticks.class).start());
		WeeklyCalendar closed = new WeeklyCalendar();
		boolean[] everyDay = new boolean[8];
		Arrays.fill(everyDay, true);
		closed.setDaysExcluded(everyDay);
		scheduler.standby();
		List<TriggerKey> triggers = new ArrayList<>();
		for (boolean update : List.of(false, true)) {
			String calendar = "days-" + update;
			scheduler.addCalendar(calendar, new BaseCalendar(), false, false);
			triggers.add(schedule(scheduler, calendar, SimpleScheduleBuilder.repeatHourlyForever(7 * 24)));
			triggers.add(schedule(scheduler, calendar,
					CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInWeeks(1)));
			scheduler.addCalendar(calendar, closed, true, update);
		}
		scheduler.start();

		for (TriggerKey trigger : triggers) {
			patiently().until(() -> scheduler.getTriggerState(trigger) == Trigger.TriggerState.ERROR);
		}
		awaitTicks();
		assertThat(triggers).allMatch((trigger) -> !RUNS.containsKey(trigger.getName()));
	}

	@Test
	void lastTimeThatACalendarIncludesStillRuns() throws Exception {
		Scheduler scheduler = Support.scheduler(apps.app().start());
		scheduler.addCalendar("closing", new OpenUntil(System.currentTimeMillis() + Duration.ofHours(1).toMillis()),
				false, false);

		TriggerKey trigger = schedule(scheduler, "closing", SimpleScheduleBuilder.repeatHourlyForever(24));

		patiently().until(() -> RUNS.containsKey(trigger.getName())
				|| scheduler.getTriggerState(trigger) == Trigger.TriggerState.ERROR);
		assertThat(RUNS).containsKey(trigger.getName());
	}

	@Test
	void longSearchForANextTimeHoldsUpNobodyAndRunsNoExcludedTime() throws Exception {
		Scheduler scheduler = Support.scheduler(apps.app(Ticks.class).start());
		scheduler.standby();
		scheduler.addCalendar("later", new BaseCalendar(), false, false);
		TriggerKey trigger = schedule(scheduler, "later", CronScheduleBuilder.cronSchedule("* * * * * ?"));
		scheduler.addCalendar("later", new OpenFrom(System.currentTimeMillis() + Duration.ofDays(3_650).toMillis()),
				true, false);
		scheduler.start();

		patiently().until(() -> scheduler.getTrigger(trigger)
			.getNextFireTime()
			.toInstant()
			.isAfter(Instant.now().plus(Duration.ofHours(1))));
		awaitTicks();
		assertThat(scheduler.getTriggerState(trigger)).isEqualTo(Trigger.TriggerState.NORMAL);
		assertThat(RUNS).doesNotContainKey(trigger.getName());
	}

	@Test
	void calendarThatNeverAnswersStopsOnlyItsTrigger() throws Exception {
		Scheduler scheduler = Support.scheduler(apps.app(Ticks.class).start());
		scheduler.standby();
		scheduler.addCalendar("silent", new BaseCalendar(), false, false);
		TriggerKey trigger = schedule(scheduler, "silent", SimpleScheduleBuilder.repeatHourlyForever());
		scheduler.addCalendar("silent", new Silent(), true, false);
		scheduler.start();

		patiently().until(() -> scheduler.getTriggerState(trigger) == Trigger.TriggerState.ERROR);
		awaitTicks();
	}

	@Test
	void intervalThatOverflowsRunsOnce() throws Exception {
		Scheduler scheduler = Support.scheduler(apps.app(Ticks.class, Once.class).start());
		TriggerKey plain = schedule(scheduler, null,
				SimpleScheduleBuilder.simpleSchedule().withIntervalInMilliseconds(Long.MAX_VALUE).repeatForever());
		TriggerKey years = schedule(scheduler, null,
				CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInYears(Integer.MAX_VALUE));

		List<String> names = List.of("rate", "delay", "days", plain.getName(), years.getName());
		patiently().until(() -> RUNS.keySet().containsAll(names));
		awaitTicks();
		assertThat(names).allSatisfy((name) -> assertThat(RUNS.get(name)).as(name).hasValue(1));
		assertThat(RUNS).doesNotContainKey("never");
	}

	@Test
	void settingsOfAnyLengthOverflowNothing() {
		String forever = Long.MAX_VALUE + "ms";
		ConfigurableApplicationContext app = apps.app(Ticks.class)
			.with("quartet.cluster.poll-interval=" + forever, "quartet.cluster.keep-orphans=" + Long.MAX_VALUE + "s",
					"quartet.cluster.grace=" + forever, "quartet.history.keep-successes=" + Long.MAX_VALUE + "s",
					"spring.quartz.properties.org.quartz.jobStore.misfireThreshold=" + Long.MAX_VALUE)
			.start();

		awaitTicks();
		assertThat(Support.resultOf(Support.jobs(app).trigger("tick")).outcome()).isEqualTo(Outcome.SUCCEEDED);
	}

	private static TriggerKey schedule(Scheduler scheduler, String calendar, ScheduleBuilder<?> schedule)
			throws SchedulerException {
		Trigger trigger = TriggerBuilder.newTrigger().modifiedByCalendar(calendar).withSchedule(schedule).build();
		scheduler.scheduleJob(JobBuilder.newJob(Counted.class).build(), trigger);
		return trigger.getKey();
	}

	private static void awaitTicks() {
		int before = count("tick");
		patiently().until(() -> RUNS.get("tick").get() >= before + 5);
	}

	private static int count(String name) {
		return RUNS.computeIfAbsent(name, (key) -> new AtomicInteger()).incrementAndGet();
	}

	static class Ticks {

		@QuartzJob(name = "tick", every = "100ms")
		void tick() {
			count("tick");
		}

	}

	static class Once {

		@QuartzJob
		@Scheduled(fixedRate = Long.MAX_VALUE)
		void rate() {
			count("rate");
		}

		@QuartzJob
		@Scheduled(fixedDelay = Long.MAX_VALUE)
		void delay() {
			count("delay");
		}

		@QuartzJob
		@Scheduled(fixedDelay = Long.MAX_VALUE, timeUnit = TimeUnit.DAYS)
		void days() {
			count("days");
		}

		@QuartzJob
		@Scheduled(fixedRate = 100, initialDelay = Long.MAX_VALUE)
		void never() {
			count("never");
		}

	}

	static class Counted implements Job {

		@Override
		public void execute(JobExecutionContext context) {
			count(context.getTrigger().getKey().getName());
		}

	}

	static class OpenFrom extends BaseCalendar {

		private static final long serialVersionUID = 1L;

		private final long from;

		OpenFrom(long from) {
			this.from = from;
		}

		@Override
		public boolean isTimeIncluded(long time) {
			return time >= from;
		}

	}

	static class OpenUntil extends OpenFrom {

		private static final long serialVersionUID = 1L;

		OpenUntil(long until) {
			super(until);
		}

		@Override
		public boolean isTimeIncluded(long time) {
			return !super.isTimeIncluded(time);
		}

	}

	static class Silent extends BaseCalendar {

		private static final long serialVersionUID = 1L;

		@Override
		public boolean isTimeIncluded(long time) {
			try {
				new CountDownLatch(1).await();
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
			}
			return true;
		}

	}

}
