package dev.quartet.autoconfigure;

import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.Executable;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.JobKey;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Scheduler;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.impl.matchers.GroupMatcher;

import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.ReflectionUtils;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.awaitility.Awaitility.await;

/**
 * What holds for scheduling in a transaction, whatever the transaction manager, the pool
 * and the place of the scheduler's tables. The tests of a subclass share an application.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionContract {

	static final Duration PATIENCE = Duration.ofSeconds(20);

	final TestApps apps = new TestApps();

	private final AtomicInteger ids = new AtomicInteger();

	ConfigurableApplicationContext app;

	Jobs jobs;

	Scheduler scheduler;

	JdbcTemplate jdbc;

	abstract TestApps.App configure(TestApps.App app);

	@BeforeAll
	void start() {
		apps.sql().execute("CREATE TABLE purchase (id int PRIMARY KEY)");
		// With so slow a poll, only a notification starts a run in time.
		app = configure(apps.app(Ledger.class).with("quartet.cluster.poll-interval=10m")).start();
		jobs = app.getBean(Jobs.class);
		scheduler = app.getBean(Scheduler.class);
		jdbc = app.getBean(JdbcTemplate.class);
	}

	@AfterAll
	void stop() {
		apps.close();
	}

	@Test
	void callsOutsideATransactionAreStored() {
		int id = newId();
		schedule(id);
		awaitRan(id);
	}

	@Test
	void refusedCallOutsideATransactionStoresNothing() throws Exception {
		int id = newId();
		scheduler.scheduleJob(job(id), later(id));
		JobDetail second = job(newId());
		assertThatExceptionOfType(ObjectAlreadyExistsException.class)
			.isThrownBy(() -> scheduler.scheduleJob(second, later(id)));
		assertThat(scheduler.checkExists(second.getKey())).isFalse();
	}

	@Test
	void rolledBackWorkNeverFires() {
		int id = newId();
		AtomicReference<RunHandle> run = new AtomicReference<>();
		rollBack(Propagation.REQUIRED, () -> {
			purchase(id);
			run.set(schedule(id));
			assertThat(scheduler.checkExists(job(id).getKey())).isTrue();
		});
		assertNeverRuns(id);
		assertThat(isPurchased(id)).isFalse();
		assertThat(jobs.find(run.get().id())).isEmpty();
		assertThat(run.get().completion()).isCompletedExceptionally();
	}

	@Test
	void openTransactionDelaysNothingElseAndItsWorkStartsWithItsCommit() {
		int id = newId();
		commit(Propagation.REQUIRED, () -> {
			purchase(id);
			schedule(id);
			scheduler.triggerJob(JobKey.jobKey("tick"));
			int other = newId();
			elsewhere(() -> commit(Propagation.REQUIRED, () -> schedule(other)));
			awaitRan(other);
			elsewhere(() -> jobs.trigger("tick").completion().get(PATIENCE.toSeconds(), TimeUnit.SECONDS));
			int beats = ledger().beats.get();
			await().atMost(PATIENCE).until(() -> ledger().beats.get() > beats);
			assertThat(ledger().ran).doesNotContain("enqueued " + id, "scheduled " + id);
		});
		awaitRan(id);
		assertThat(isPurchased(id)).isTrue();
	}

	@Test
	void runNowStartsRightAfterTheCommit() throws Exception {
		int id = newId();
		scheduler.addJob(job(id).getJobBuilder().storeDurably().build(), false);
		// The heartbeat would make the node look for work anyway.
		scheduler.pauseJob(JobKey.jobKey("heartbeat"));
		try {
			commit(Propagation.REQUIRED, () -> {
				scheduler.triggerJob(job(id).getKey());
				await().pollInterval(Duration.ofMillis(20))
					.during(Duration.ofMillis(300))
					.until(() -> !ledger().ran.contains("scheduled " + id));
			});
			await().atMost(PATIENCE).until(() -> ledger().ran.contains("scheduled " + id));
		}
		finally {
			scheduler.resumeJob(JobKey.jobKey("heartbeat"));
		}
	}

	@Test
	void duplicateKeyReachesTheCallerAndLeavesItsTransactionUsable() {
		int id = newId();
		int taken = newId();
		JobDetail refused = job(newId());
		commit(Propagation.REQUIRED, () -> {
			purchase(id);
			scheduler.scheduleJob(job(taken), later(taken));
			assertThatExceptionOfType(ObjectAlreadyExistsException.class)
				.isThrownBy(() -> scheduler.scheduleJob(refused, later(taken)));
			assertThat(isPurchased(id)).as("committed early").isFalse();
			schedule(id);
		});
		awaitRan(id);
		assertThat(isPurchased(id)).isTrue();
		assertThat(exists(job(taken))).isTrue();
		assertThat(exists(refused)).isFalse();
	}

	@Test
	void callersSqlErrorRollsItsSchedulingBack() {
		int id = newId();
		assertThatExceptionOfType(DuplicateKeyException.class).isThrownBy(() -> commit(Propagation.REQUIRED, () -> {
			schedule(id);
			purchase(id);
			purchase(id);
		}));
		assertNeverRuns(id);
	}

	@Test
	void newTransactionCommitsOrRollsBackOnItsOwn() {
		int kept = newId();
		int outer = newId();
		rollBack(Propagation.REQUIRED, () -> {
			schedule(outer);
			commit(Propagation.REQUIRES_NEW, () -> schedule(kept));
			awaitRan(kept);
		});
		assertNeverRuns(outer);
		int inner = newId();
		int before = newId();
		int after = newId();
		commit(Propagation.REQUIRED, () -> {
			schedule(before);
			rollBack(Propagation.REQUIRES_NEW, () -> schedule(inner));
			schedule(after);
		});
		awaitRan(before, after);
		assertNeverRuns(inner);
	}

	@Test
	void afterCommitCallbackCanSchedule() throws Exception {
		for (boolean usedBefore : List.of(false, true)) {
			int id = newId();
			AtomicReference<RunHandle> run = new AtomicReference<>();
			commit(Propagation.REQUIRED, () -> {
				afterCommit(() -> run.set(schedule(id)));
				purchase(id);
				if (usedBefore) {
					schedule(newId());
				}
			});
			awaitRan(id);
			assertThat(run.get().completion().get(PATIENCE.toSeconds(), TimeUnit.SECONDS).outcome())
				.isEqualTo(Outcome.SUCCEEDED);
		}
	}

	@Test
	void afterCommitCallbackThatThrowsLosesNothing() {
		int id = newId();
		assertThatExceptionOfType(ArithmeticException.class).isThrownBy(() -> commit(Propagation.REQUIRED, () -> {
			afterCommit(() -> {
				throw new ArithmeticException();
			});
			schedule(id);
		}));
		awaitRan(id);
	}

	@Test
	void transactionalEventListenersCanSchedule() {
		for (TransactionPhase phase : List.of(TransactionPhase.BEFORE_COMMIT, TransactionPhase.AFTER_COMMIT)) {
			int id = newId();
			commit(Propagation.REQUIRED, () -> {
				app.publishEvent(new Event(phase, () -> schedule(id)));
				schedule(newId());
			});
			awaitRan(id);
		}
	}

	@Test
	void listenerAfterARollbackCanScheduleTheSameKeysInANewTransaction() {
		int id = newId();
		rollBack(Propagation.REQUIRED, () -> {
			app.publishEvent(new Event(TransactionPhase.AFTER_ROLLBACK,
					() -> commit(Propagation.REQUIRES_NEW, () -> schedule(id))));
			schedule(id);
		});
		awaitRan(id);
	}

	@Test
	void callersConnectionKeepsItsSettings() {
		String settings = "SELECT name || '=' || setting FROM pg_settings ORDER BY name";
		commit(Propagation.REQUIRED, () -> {
			List<String> before = jdbc.queryForList(settings, String.class);
			schedule(newId());
			scheduler.getJobKeys(GroupMatcher.anyJobGroup());
			assertThat(jdbc.queryForList(settings, String.class)).isEqualTo(before);
		});
	}

	int newId() {
		return ids.incrementAndGet();
	}

	void purchase(int id) {
		jdbc.update("INSERT INTO purchase VALUES (?)", id);
	}

	boolean isPurchased(int id) {
		return !apps.sql().queryForList("SELECT 1 FROM purchase WHERE id = ?", id).isEmpty();
	}

	/** Schedules through both APIs. */
	RunHandle schedule(int id) {
		Assertions.assertDoesNotThrow(
				() -> scheduler.scheduleJob(job(id), TriggerBuilder.newTrigger().withIdentity("now" + id).build()));
		return jobs.enqueue(new Note(id));
	}

	void awaitRan(int... ids) {
		for (int id : ids) {
			await().atMost(PATIENCE)
				.pollInterval(Duration.ofMillis(10))
				.untilAsserted(() -> assertThat(ledger().ran).containsOnlyOnce("enqueued " + id, "scheduled " + id));
		}
	}

	/** Later work has run by then, so this would have. */
	void assertNeverRuns(int id) {
		int later = newId();
		schedule(later);
		awaitRan(later);
		assertThat(exists(job(id))).isFalse();
		assertThat(ledger().ran).doesNotContain("enqueued " + id, "scheduled " + id);
	}

	void commit(Propagation propagation, Executable work) {
		new TransactionTemplate(app.getBean(PlatformTransactionManager.class),
				new DefaultTransactionDefinition(propagation.value()))
			.executeWithoutResult((status) -> {
				try {
					work.execute();
				}
				catch (Throwable ex) {
					ReflectionUtils.rethrowRuntimeException(ex);
				}
			});
	}

	void rollBack(Propagation propagation, Executable work) {
		assertThatExceptionOfType(CancellationException.class).isThrownBy(() -> commit(propagation, () -> {
			work.execute();
			throw new CancellationException();
		}));
	}

	private boolean exists(JobDetail job) {
		return Assertions.assertDoesNotThrow(() -> scheduler.checkExists(job.getKey()));
	}

	private Ledger ledger() {
		return app.getBean(Ledger.class);
	}

	private static void elsewhere(Executable work) {
		Assertions.assertTimeoutPreemptively(PATIENCE, work);
	}

	private static void afterCommit(Runnable action) {
		TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
			@Override
			public void afterCommit() {
				action.run();
			}
		});
	}

	private static JobDetail job(int id) {
		return JobBuilder.newJob(Plain.class).withIdentity(String.valueOf(id)).build();
	}

	private static Trigger later(int id) {
		return TriggerBuilder.newTrigger()
			.withIdentity("later" + id)
			.startAt(Date.from(Instant.now().plusSeconds(3_600)))
			.build();
	}

	record Note(int id) {
	}

	record Event(TransactionPhase phase, Runnable action) {

		void runIn(TransactionPhase current) {
			if (phase == current) {
				action.run();
			}
		}

	}

	record Plain(Ledger ledger) implements Job {

		@Override
		public void execute(JobExecutionContext context) {
			ledger.ran.add("scheduled " + context.getJobDetail().getKey().getName());
		}

	}

	static class Ledger {

		final Queue<String> ran = new ConcurrentLinkedQueue<>();

		final AtomicInteger beats = new AtomicInteger();

		@QuartzJob
		void note(Note note) {
			ran.add("enqueued " + note.id());
		}

		@QuartzJob(name = "tick")
		void tick() {
		}

		@QuartzJob(name = "heartbeat", every = "1s")
		void heartbeat() {
			beats.incrementAndGet();
		}

		@TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
		void beforeCommit(Event event) {
			event.runIn(TransactionPhase.BEFORE_COMMIT);
		}

		@TransactionalEventListener
		void afterCommit(Event event) {
			event.runIn(TransactionPhase.AFTER_COMMIT);
		}

		@TransactionalEventListener(phase = TransactionPhase.AFTER_ROLLBACK)
		void afterRollback(Event event) {
			event.runIn(TransactionPhase.AFTER_ROLLBACK);
		}

	}

}
