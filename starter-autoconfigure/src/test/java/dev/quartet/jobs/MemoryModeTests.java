package dev.quartet.jobs;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;

import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.Overlap;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.JavaProcess;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.quartz.Calendar;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.impl.triggers.SimpleTriggerImpl;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.OverridingClassLoader;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.quartet.jobs.Support.PATIENCE;
import static dev.quartet.jobs.Support.patiently;
import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** What memory mode does that a database does not. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(OutputCaptureExtension.class)
@Tag("extended")
class MemoryModeTests {

	private static final Duration LATER = Duration.ofDays(1);

	private final TestApps apps = new TestApps();

	private final PlatformTransactionManager transactions = new JobsInMemoryTests.Transactions();

	@AutoClose("shutdownNow")
	private final ExecutorService threads = Executors.newCachedThreadPool();

	private Scheduler scheduler;

	private Jobs jobs;

	private Tasks tasks;

	@BeforeAll
	void start() {
		ApplicationContext app = apps.withoutDatabase(Tasks.class).with(Support.MEMORY).start();
		scheduler = Support.scheduler(app);
		jobs = Support.jobs(app);
		tasks = app.getBean(Tasks.class);
	}

	@AfterAll
	void close() {
		apps.close();
	}

	@Test
	void showsNoSignOfAClusterOrADatabase(CapturedOutput output) throws SchedulerException {
		int logged = output.length();
		try (var app = apps.withoutDatabase(Tasks.class).with(Support.MEMORY).start()) {
			resultOf(Support.jobs(app).enqueue(new Noop()));
			assertThat(Support.scheduler(app).getMetaData().isJobStoreClustered()).isFalse();
			assertThat(Support.scheduler(app).getMetaData().isJobStoreSupportsPersistence()).isFalse();
		}
		assertThat(output.toString().substring(logged)).doesNotContain("WARN", "ERROR", "Flyway", "Hikari", "jdbc:");
	}

	@Test
	void jobDataIsSharedWithTheCaller() throws Exception {
		Inbox inbox = new Inbox();
		List<String> serializable = new ArrayList<>();
		JobDataMap data = new JobDataMap(Map.of("shared", serializable, "number", 7L, "text", "\0\uD800é", "", ""));
		data.put("nothing", (Object) null);

		scheduler.scheduleJob(inbox.job(), TriggerBuilder.newTrigger().usingJobData(data).build());

		JobDataMap arrived = inbox.next().getTrigger().getJobDataMap();
		assertThat(arrived.getWrappedMap()).isEqualTo(data.getWrappedMap());
		assertThat(arrived.get("shared")).isSameAs(serializable);
	}

	@Test
	void calendarsAndCustomTriggersNeedNotBeSerializable() throws Exception {
		Inbox inbox = new Inbox();
		OpeningHours hours = new OpeningHours();
		scheduler.addCalendar("hours", hours, false, false);
		hours.setDescription("changed after it was stored");
		OwnTrigger trigger = new OwnTrigger("own");
		trigger.setCalendarName("hours");

		scheduler.scheduleJob(inbox.job(), trigger);

		for (int time = 1; time <= 2; time++) {
			JobExecutionContext run = inbox.next();
			assertThat(((OwnTrigger) run.getTrigger()).service).isSameAs(trigger.service);
			assertThat(((OpeningHours) run.getCalendar()).open).isSameAs(hours.open);
			assertThat(run.getCalendar().getDescription()).isNull();
		}
		assertThat(trigger.getTimesTriggered()).isZero();
	}

	@Test
	void beansThatCannotBeSerializedAreDeclared() throws Exception {
		try (var app = apps.withoutDatabase(Declared.class).with(Support.MEMORY).start()) {
			JobExecutionContext run = app.getBean(Declared.class).inbox.next();
			assertThat(run.getTrigger()).isInstanceOf(OwnTrigger.class);
			assertThat(run.getCalendar()).isInstanceOf(OpeningHours.class);
		}
	}

	@Test
	void jobClassMayComeFromAnotherClassLoader() throws Exception {
		OverridingClassLoader scripts = new OverridingClassLoader(getClass().getClassLoader());
		scripts.excludePackage("org.quartz.");
		Class<? extends Job> type = scripts.loadClass(Scripted.class.getName()).asSubclass(Job.class);
		JobDetail job = JobBuilder.newJob(type).storeDurably().build();

		scheduler.addJob(job, false);

		assertThat(scheduler.getJobDetail(job.getKey()).getJobClass()).isSameAs(type).isNotSameAs(Scripted.class);
	}

	@Test
	void objectsAreReleasedWithTheirRows() throws Exception {
		Inbox kept = new Inbox();
		JobDetail lasting = kept.job();
		Trigger later = TriggerBuilder.newTrigger().startAt(Date.from(Instant.now().plus(LATER))).build();
		scheduler.scheduleJob(lasting, later);

		WeakReference<Inbox> finished = runAndForget();
		patiently().pollInterval(Duration.ofMillis(500)).until(() -> {
			System.gc();
			return finished.get() == null;
		});

		assertThat(scheduler.getJobDetail(lasting.getKey()).getJobDataMap().get("inbox")).isSameAs(kept);
	}

	@Test
	void callsToTheSchedulerFollowTheTransaction() throws SchedulerException {
		JobDetail job = new Inbox().job();
		TransactionStatus transaction = transactions.getTransaction(TransactionDefinition.withDefaults());
		scheduler.scheduleJob(job, TriggerBuilder.newTrigger().build());
		assertThat(scheduler.checkExists(job.getKey())).isTrue();

		transactions.rollback(transaction);

		assertThat(scheduler.checkExists(job.getKey())).isFalse();
	}

	@Test
	void namesThatNoDatabaseCouldHoldAreRefused() {
		JobDetail job = JobBuilder.newJob(Scripted.class).withIdentity("n".repeat(201)).storeDurably().build();
		assertThatThrownBy(() -> scheduler.addJob(job, false)).hasMessageContainingAll("A job's name", "200");
	}

	@Test
	void hundredsOfOpenTransactionsScheduleWithoutWaitingForEachOther() throws Exception {
		int count = 200;
		CountDownLatch open = new CountDownLatch(count);
		Callable<RunHandle> enqueue = () -> new TransactionTemplate(transactions).execute((status) -> {
			RunHandle run = jobs.enqueue(new Noop());
			open.countDown();
			patiently().pollInSameThread().pollInterval(Duration.ofMillis(200)).until(() -> open.getCount() == 0);
			return run;
		});

		for (Future<RunHandle> run : threads.invokeAll(Collections.nCopies(count, enqueue))) {
			assertThat(resultOf(run.get()).outcome()).isEqualTo(Outcome.SUCCEEDED);
		}
	}

	@Test
	void deletingAJobWaitsForTheTransactionThatAddsATriggerToIt() throws Exception {
		JobDetail job = JobBuilder.newJob(Scripted.class).storeDurably().build();
		scheduler.addJob(job, false);
		Trigger trigger = TriggerBuilder.newTrigger().forJob(job).startAt(Date.from(Instant.now().plus(LATER))).build();
		TransactionStatus transaction = transactions.getTransaction(TransactionDefinition.withDefaults());
		scheduler.scheduleJob(trigger);

		CompletableFuture<Thread> deleter = new CompletableFuture<>();
		Future<Boolean> deleted = threads
			.submit(() -> deleter.complete(Thread.currentThread()) && scheduler.deleteJob(job.getKey()));
		patiently().until(() -> deleted.isDone() || deleter.join().getState() == Thread.State.TIMED_WAITING);
		transactions.commit(transaction);

		assertThat(deleted.get()).isTrue();
		assertThat(scheduler.checkExists(trigger.getKey())).isFalse();
	}

	@Test
	void jobsThatAreCancelledInsideTheStoreSeeTheirInterruptAndLoseNothing() {
		for (int round = 0; round < 5; round++) {
			tasks.spawned.clear();
			List<RunHandle> spawners = jobs.enqueueAll(Collections.nCopies(8, new Spawn()));
			patiently().until(() -> tasks.spawned.size() >= 100);

			spawners.forEach((run) -> jobs.cancel(run.id()));

			assertThat(spawners).allMatch((run) -> resultOf(run).outcome() == Outcome.CANCELLED);
			assertThat(tasks.spawned).allMatch((run) -> jobs.find(run.id()).isPresent());
		}
	}

	@Test
	@Tag("slow")
	void longNoOverlapQueueCostsNoMorePerRunAndHoldsUpNoOtherJob() throws Exception {
		long ofShortQueue = dispatchTimeWith(0);
		long ofLongQueue = dispatchTimeWith(10_000);
		assertThat(ofLongQueue).isLessThan(4 * ofShortQueue);

		assertThat(resultOf(jobs.enqueue(new Noop())).outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThat(resultOf(jobs.schedule(new Noop(), Instant.now().plusMillis(100))).outcome())
			.isEqualTo(Outcome.SUCCEEDED);
		scheduler.deleteJob(new JobKey("step"));
		tasks.mayStep.release();
	}

	@Test
	@Tag("slow")
	void pausedProcessKeepsItsRunAndItsTransaction() {
		try (JavaProcess process = Support.process(Paused.class)
			.lean()
			.properties(Support.MEMORY, Support.QUICK_CHECK_INS, "quartet.cluster.grace=500ms")
			.start()) {
			process.awaitOutput("Running", PATIENCE);
			process.freeze();
			Instant thaw = Instant.now().plus(Paused.PAUSE).plusMillis(500);
			patiently().until(() -> Instant.now().isAfter(thaw));
			process.thaw();

			process.awaitOutput("Ended", PATIENCE);
			assertThat(process.output()).contains("Ended SUCCEEDED in attempt 1").doesNotContain("WARN", "ERROR");
		}
	}

	private WeakReference<Inbox> runAndForget() throws Exception {
		Inbox inbox = new Inbox();
		scheduler.scheduleJob(inbox.job(), TriggerBuilder.newTrigger().build());
		inbox.next();
		return new WeakReference<>(inbox);
	}

	/** Returns the processor time for claiming 200 runs that have others behind them. */
	private long dispatchTimeWith(int behind) {
		List<RunHandle> runs = jobs.enqueueAll(Collections.nCopies(200 + behind, new Step()));
		long before = dispatchTime();
		tasks.mayStep.release(200);
		resultOf(runs.get(199));
		return dispatchTime() - before;
	}

	private static long dispatchTime() {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> thread.getName().equals("quartet-dispatcher"))
			.mapToLong((thread) -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
			.sum();
	}

	record Noop() {
	}

	record Spawn() {
	}

	record Step() {
	}

	static class Tasks {

		final Queue<RunHandle> spawned = new ConcurrentLinkedQueue<>();

		final Semaphore mayStep = new Semaphore(0);

		private final Jobs jobs;

		Tasks(Jobs jobs) {
			this.jobs = jobs;
		}

		@QuartzJob(name = "noop")
		void noop(Noop noop) {
		}

		@QuartzJob(name = "spawn")
		void spawn(Spawn spawn) throws InterruptedException {
			while (!Thread.interrupted()) {
				spawned.add(jobs.schedule(new Noop(), Instant.now().plus(LATER)));
			}
			throw new InterruptedException();
		}

		@QuartzJob(name = "step", overlap = Overlap.FORBID)
		void step(Step step) throws InterruptedException {
			mayStep.acquire();
		}

	}

	static class Paused {

		static final Duration PAUSE = Duration.ofSeconds(2);

		private final Jobs jobs;

		Paused(Jobs jobs) {
			this.jobs = jobs;
		}

		@Bean
		ApplicationRunner report() {
			return (arguments) -> {
				RunHandle run = jobs.enqueue(new Step());
				System.out.println("Ended " + resultOf(run).outcome() + " in attempt "
						+ Support.lookUp(jobs, run).attempts().size());
			};
		}

		@QuartzJob(name = "noop")
		void noop(Noop noop) {
		}

		@QuartzJob(name = "step", overlap = Overlap.FORBID)
		void step(Step step, JobContext run) {
			resultOf(new TransactionTemplate(new JobsInMemoryTests.Transactions()).execute((status) -> {
				RunHandle inner = jobs.enqueue(new Noop());
				long last = System.nanoTime();
				System.out.println("Running");
				for (long now = last; now - last < PAUSE.toNanos(); now = System.nanoTime()) {
					last = now;
					assertThat(run.isCancelled()).isFalse();
				}
				assertThat(run.isCancelled()).isFalse();
				return inner;
			}));
		}

	}

	static class Declared {

		final Inbox inbox = new Inbox();

		@Bean
		JobDetail job() {
			return inbox.job().getJobBuilder().withIdentity("declared").storeDurably().build();
		}

		@Bean
		Calendar hours() {
			return new OpeningHours();
		}

		@Bean
		Trigger trigger() {
			OwnTrigger trigger = new OwnTrigger("declared");
			trigger.setJobKey(new JobKey("declared"));
			trigger.setCalendarName("hours");
			return trigger;
		}

	}

	/** A value of job data that can't be serialized. */
	static final class Inbox {

		private final BlockingQueue<JobExecutionContext> runs = new LinkedBlockingQueue<>();

		JobDetail job() {
			return JobBuilder.newJob(Reporting.class).usingJobData(new JobDataMap(Map.of("inbox", this))).build();
		}

		JobExecutionContext next() throws InterruptedException {
			return runs.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
		}

	}

	public static class Reporting implements Job {

		@Override
		public void execute(JobExecutionContext run) {
			((Inbox) run.getMergedJobDataMap().get("inbox")).runs.add(run);
		}

	}

	public static class Scripted implements Job {

		@Override
		public void execute(JobExecutionContext run) {
		}

	}

	@SuppressWarnings("serial")
	static class OpeningHours extends BaseCalendar {

		final LongPredicate open = (time) -> true;

		@Override
		public boolean isTimeIncluded(long time) {
			return open.test(time);
		}

	}

	@SuppressWarnings("serial")
	static class OwnTrigger extends SimpleTriggerImpl {

		final Object service = new Object();

		OwnTrigger(String name) {
			setKey(new TriggerKey(name));
			setStartTime(new Date());
			setRepeatCount(1);
			setRepeatInterval(10);
			setMisfireInstruction(MISFIRE_INSTRUCTION_IGNORE_MISFIRE_POLICY);
		}

	}

}
