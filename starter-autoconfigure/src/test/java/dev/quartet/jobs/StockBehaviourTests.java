package dev.quartet.jobs;

import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import dev.quartet.JobContext;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import dev.quartet.autoconfigure.TestApps;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.DisallowConcurrentExecution;
import org.quartz.InterruptableJob;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobExecutionException;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.core.JobExecutionProcessException;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.impl.jdbcjobstore.SimpleTriggerPersistenceDelegate;
import org.quartz.impl.triggers.SimpleTriggerImpl;
import org.quartz.listeners.JobListenerSupport;
import org.quartz.listeners.SchedulerListenerSupport;
import org.quartz.listeners.TriggerListenerSupport;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.quartz.MethodInvokingJobDetailFactoryBean;
import org.springframework.util.Assert;

import static dev.quartet.jobs.Support.patiently;
import static dev.quartet.jobs.Support.resultOf;
import static dev.quartet.jobs.Support.scheduleOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Where a case takes a scheduler, it runs on stock Quartz too, which sets the standard.
 */
@ExtendWith(OutputCaptureExtension.class)
@Tag("slow")
class StockBehaviourTests {

	private static final List<String> events = new CopyOnWriteArrayList<>();

	private static volatile CountDownLatch release;

	@RegisterExtension
	final TestApps apps = new TestApps();

	private Scheduler stock;

	@BeforeEach
	void reset() {
		events.clear();
		release = new CountDownLatch(1);
	}

	@AfterEach
	void stop() throws SchedulerException {
		release.countDown();
		if (stock != null) {
			stock.shutdown(true);
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "stock", "quartet" })
	void jobListenerMayRefireAndUnschedule(String kind) throws SchedulerException {
		Scheduler scheduler = scheduler(kind);
		scheduler.getListenerManager().addJobListener(new JobListenerSupport() {
			@Override
			public String getName() {
				return "retries";
			}

			@Override
			public void jobWasExecuted(JobExecutionContext context, JobExecutionException failure) {
				failure.setRefireImmediately(context.getRefireCount() < 2);
				failure.setUnscheduleFiringTrigger(true);
			}
		});
		scheduler.scheduleJob(job(Failing.class), hourly("hourly"));
		soon().until(() -> scheduler.getTriggerState(new TriggerKey("hourly")) == Trigger.TriggerState.COMPLETE);
		assertThat(events).containsExactly("refire 0", "refire 1", "refire 2");
	}

	@ParameterizedTest
	@ValueSource(strings = { "stock", "quartet" })
	void schedulerErrorOfAFailedJobCarriesItsContext(String kind) throws SchedulerException {
		Scheduler scheduler = scheduler(kind);
		List<SchedulerException> errors = new CopyOnWriteArrayList<>();
		scheduler.getListenerManager().addSchedulerListener(new SchedulerListenerSupport() {
			@Override
			public void schedulerError(String message, SchedulerException cause) {
				events.add(message);
				errors.add(cause);
			}
		});
		scheduler.scheduleJob(job(Failing.class), hourly("hourly"));
		soon().until(() -> !errors.isEmpty());
		assertThat(errors.get(0)).hasCauseInstanceOf(IllegalStateException.class)
			.isInstanceOfSatisfying(JobExecutionProcessException.class,
					(error) -> assertThat(error.getJobExecutionContext().getJobDetail().getKey().getName())
						.isEqualTo("job"));
		assertThat(events).contains("Job DEFAULT.job threw an exception.");
	}

	@ParameterizedTest
	@ValueSource(strings = { "stock", "quartet" })
	void triggerThatThrowsOnCompletionKeepsNoListenerFromHearingOfIt(String kind) throws SchedulerException {
		Scheduler scheduler = scheduler(kind);
		listenToTriggers(scheduler);
		SimpleTriggerImpl trigger = new BrokenTrigger();
		trigger.setName("broken");
		trigger.setStartTime(new Date());
		scheduler.scheduleJob(job(Failing.class), trigger);
		soon().untilAsserted(() -> assertThat(events).contains("broken NOOP", "broken finalized"));
		assertThat(scheduler.getCurrentlyExecutingJobs()).isEmpty();
	}

	@Test
	void triggerIsFinalizedOnceAndOnlyWhenItWillNotFireAgain() throws SchedulerException {
		ApplicationContext app = apps.app(Flaky.class).start();
		Scheduler scheduler = Support.scheduler(app);
		listenToTriggers(scheduler);
		scheduler.scheduleJob(hourly("live").getTriggerBuilder().forJob("flaky").build());
		soon().until(() -> Support.count(apps.sql(), "qrtz_history") == 2);
		assertThat(events).containsExactly("live NOOP", "live NOOP");

		events.clear();
		scheduler.scheduleJob(TriggerBuilder.newTrigger().withIdentity("once").forJob("flaky").build());
		soon().until(() -> Support.count(apps.sql(), "qrtz_history") == 4);
		assertThat(events).containsOnlyOnce("once finalized").endsWith("once finalized");

		events.clear();
		RunHandle run = Support.jobs(app).trigger("flaky");
		resultOf(run);
		assertThat(events).containsOnlyOnce(run.id() + " finalized").endsWith(run.id() + " finalized");
	}

	@ParameterizedTest
	@CsvSource({ "stock, false", "quartet, false", "stock, true", "quartet, true" })
	void shutdownWithoutWaitingInterruptsOnlyIfTheKeySaysSo(String kind, boolean key) throws SchedulerException {
		Scheduler scheduler = scheduler(kind, "org.quartz.scheduler.interruptJobsOnShutdown=" + key);
		scheduler.scheduleJob(job(Waiting.class), hourly("hourly"));
		soon().until(() -> events.contains("started"));
		scheduler.shutdown(false);
		assertThat(scheduler.isShutdown()).isTrue();
		release.countDown();
		soon().until(() -> events.contains("finished") || events.contains("thread interrupted"));
		assertThat(events)
			.isEqualTo(key ? List.of("started", "interrupt()", "finished") : List.of("started", "finished"));
	}

	@Test
	void jobThatOutlastsItsSchedulerIsNeitherOverlappedNorRunAgain() throws SchedulerException {
		String[] quick = { Support.QUICK_CHECK_INS, "quartet.cluster.grace=2s" };
		Scheduler first = Support.scheduler(apps.app().with(quick).with(Support.NODE + "first").start());
		first.scheduleJob(job(Waiting.class), hourly("hourly"));
		soon().until(() -> events.contains("started"));
		first.shutdown(false);
		ApplicationContext second = apps.app().with(quick).start();
		RunHandle next = Support.jobs(second).trigger("job");
		soon().during(Duration.ofSeconds(4)).until(() -> events.equals(List.of("started")));

		release.countDown();
		resultOf(next);
		soon().until(() -> Support.count(apps.sql(), "qrtz_scheduler_state WHERE instance_name = 'first'") == 0);
		assertThat(events).containsExactly("started", "finished", "started", "finished");
		assertThat(apps.sql().queryForList("SELECT outcome FROM qrtz_history", String.class))
			.containsExactly("SUCCEEDED", "SUCCEEDED");
	}

	@Test
	void closingTheApplicationAfterAShutdownStillInterruptsAndHandsOver() throws SchedulerException {
		ConfigurableApplicationContext app = apps.app().with("spring.lifecycle.timeout-per-shutdown-phase=2s").start();
		Support.scheduler(app).scheduleJob(job(Waiting.class), hourly("hourly"));
		soon().until(() -> events.contains("started"));
		Support.scheduler(app).shutdown(false);
		assertThat(events).containsExactly("started");
		app.close();
		assertThat(events).contains("thread interrupted");
		assertThat(apps.sql().queryForList("SELECT outcome FROM qrtz_history", String.class))
			.containsExactly("ABANDONED");
		assertThat(Support.count(apps.sql(), "qrtz_scheduler_state")).isZero();
	}

	@Test
	void interruptKeyAlsoStopsAnnotatedMethodsWhichOtherNodesThenRun() throws SchedulerException {
		ApplicationContext app = apps.app(Scripts.class)
			.with("spring.quartz.properties.org.quartz.scheduler.interruptJobsOnShutdownWithWait=true")
			.start();
		app.getBean(Scripts.class).start(() -> events.add("started") && release.await(10, TimeUnit.SECONDS));
		soon().until(() -> events.contains("started"));
		Support.scheduler(app).shutdown(true);
		assertThat(apps.sql().queryForList("SELECT outcome FROM qrtz_history", String.class))
			.containsExactly("ABANDONED");
		assertThat(Support.count(apps.sql(), "qrtz_runs WHERE state = 'QUEUED'")).isOne();
	}

	@Test
	void scheduleThatItsJobStoppedIsLoggedAsStoppedAndCanBeStartedAgain(CapturedOutput log) throws SchedulerException {
		ConfigurableApplicationContext first = apps.app(Quitting.class).start();
		TriggerKey key = scheduleOf("quitting");
		soon().until(() -> Support.scheduler(first).getTriggerState(key) == Trigger.TriggerState.COMPLETE);
		first.close();
		int logged = log.length();
		Scheduler scheduler = Support.scheduler(apps.app(Quitting.class).start());
		assertThat(log.toString().substring(logged)).doesNotContain("next at")
			.contains("Job quitting does not run", "rescheduleJob");
		assertThat(log.toString().substring(0, logged)).contains("Job quitting has unscheduled");

		scheduler.rescheduleJob(key, scheduler.getTrigger(key).getTriggerBuilder().startNow().build());
		soon().until(() -> events.size() > 2);
	}

	@Test
	void methodInvokingJobIsRefusedOnTheDatabaseWithTheFixNamed() throws Exception {
		assertThat(apps.app(Invoking.class).refusal()).hasMessageContaining("MethodInvokingJobDetailFactoryBean");
		ApplicationContext inMemory = apps.withoutDatabase(Invoking.class).with(Support.MEMORY).start();
		assertThat(resultOf(Support.jobs(inMemory).trigger("invoking")).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThatThrownBy(() -> Support.scheduler(apps.app().start()).addJob(inMemory.getBean(JobDetail.class), true))
			.hasMessageContaining("@QuartzJob");
	}

	@Test
	void customTriggerPersistenceDelegatesAreRefusedWithTheFixNamed() {
		String store = "spring.quartz.properties.org.quartz.jobStore.";
		for (String setting : List.of("driverDelegateClass=" + AddingDriverDelegate.class.getName(),
				"driverDelegateInitString=triggerPersistenceDelegateClasses=" + OwnDelegate.class.getName())) {
			assertThat(apps.app().with(store + setting).refusal()).hasMessageContainingAll(OwnDelegate.class.getName(),
					"Serializable");
		}
		assertThat(Support
			.scheduler(apps.app().with(store + "driverDelegateClass=" + PlainDriverDelegate.class.getName()).start()))
			.isNotNull();
	}

	private Scheduler scheduler(String kind, String... settings) throws SchedulerException {
		if (kind.equals("quartet")) {
			return Support.scheduler(apps.app()
				.with(Stream.of(settings).map("spring.quartz.properties."::concat).toArray(String[]::new))
				.start());
		}
		Properties properties = new Properties();
		properties.setProperty("org.quartz.scheduler.instanceName", "stock");
		properties.setProperty("org.quartz.threadPool.threadCount", "2");
		Stream.of(settings)
			.forEach((setting) -> properties.setProperty(setting.split("=", 2)[0], setting.split("=", 2)[1]));
		stock = new StdSchedulerFactory(properties).getScheduler();
		stock.start();
		return stock;
	}

	private static void listenToTriggers(Scheduler scheduler) throws SchedulerException {
		scheduler.getListenerManager().addSchedulerListener(new SchedulerListenerSupport() {
			@Override
			public void triggerFinalized(Trigger trigger) {
				events.add(trigger.getKey().getName() + " finalized");
			}
		});
		scheduler.getListenerManager().addTriggerListener(new TriggerListenerSupport() {
			@Override
			public String getName() {
				return "completions";
			}

			@Override
			public void triggerComplete(Trigger trigger, JobExecutionContext context,
					Trigger.CompletedExecutionInstruction instruction) {
				events.add(trigger.getKey().getName() + " " + instruction);
			}
		});
	}

	private static ConditionFactory soon() {
		return patiently().atMost(Duration.ofSeconds(15));
	}

	private static JobDetail job(Class<? extends Job> type) {
		return JobBuilder.newJob(type).withIdentity("job").requestRecovery().build();
	}

	private static Trigger hourly(String name) {
		return TriggerBuilder.newTrigger()
			.withIdentity(name)
			.withSchedule(SimpleScheduleBuilder.repeatHourlyForever())
			.build();
	}

	public static class Failing implements Job {

		@Override
		public void execute(JobExecutionContext context) {
			events.add("refire " + context.getRefireCount());
			throw new IllegalStateException("broken");
		}

	}

	@DisallowConcurrentExecution
	public static class Waiting implements InterruptableJob {

		@Override
		public void execute(JobExecutionContext context) {
			events.add("started");
			try {
				release.await();
				events.add("finished");
			}
			catch (InterruptedException ex) {
				events.add("thread interrupted");
			}
		}

		@Override
		public void interrupt() {
			events.add("interrupt()");
		}

	}

	static class BrokenTrigger extends SimpleTriggerImpl {

		@Override
		public boolean hasAdditionalProperties() {
			return true;
		}

		@Override
		public Trigger.CompletedExecutionInstruction executionComplete(JobExecutionContext context,
				JobExecutionException failure) {
			throw new IllegalStateException("broken trigger");
		}

	}

	public static class OwnDelegate extends SimpleTriggerPersistenceDelegate {

	}

	public static class PlainDriverDelegate extends PostgreSQLDelegate {

	}

	public static class AddingDriverDelegate extends PostgreSQLDelegate {

		@Override
		protected void addDefaultTriggerPersistenceDelegates() {
			super.addDefaultTriggerPersistenceDelegates();
			addTriggerPersistenceDelegate(new OwnDelegate());
		}

	}

	static class Flaky {

		@QuartzJob(name = "flaky", backoff = "10ms")
		void flaky(JobContext run) {
			Assert.state(run.attempt() > 1, "first attempt");
		}

	}

	static class Quitting {

		@QuartzJob(name = "quitting", cron = "* * * * * *")
		void quit() throws JobExecutionException {
			events.add("ran");
			if (events.size() == 1) {
				JobExecutionException failure = new JobExecutionException("no more");
				failure.setUnscheduleFiringTrigger(true);
				throw failure;
			}
		}

	}

	static class Invoking {

		@Bean
		MethodInvokingJobDetailFactoryBean invoking() {
			MethodInvokingJobDetailFactoryBean job = new MethodInvokingJobDetailFactoryBean();
			job.setTargetObject(new AtomicInteger());
			job.setTargetMethod("incrementAndGet");
			return job;
		}

	}

}
