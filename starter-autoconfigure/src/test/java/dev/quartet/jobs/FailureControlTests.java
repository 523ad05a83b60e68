package dev.quartet.jobs;

import java.io.FileNotFoundException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;

import dev.quartet.Attempt;
import dev.quartet.JobContext;
import dev.quartet.Jobs;
import dev.quartet.NoRetryException;
import dev.quartet.Outcome;
import dev.quartet.RetryLaterException;
import dev.quartet.Run;
import dev.quartet.RunFailed;
import dev.quartet.RunFilter;
import dev.quartet.RunHandle;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestMySql;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobExecutionContext;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.TriggerBuilder;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;

import static dev.quartet.jobs.Support.lookUp;
import static dev.quartet.jobs.Support.patiently;
import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/** What a job's exceptions decide, and who hears of its failure, on every store. */
class FailureControlTests {

	@Nested
	class OnPostgres extends Contract {

		@Override
		TestApps.App app() {
			return apps.app(Failures.class);
		}

	}

	@Nested
	@Tag("extended")
	class OnMySql extends Contract {

		@Override
		TestApps.App app() {
			return apps.withoutDatabase(Failures.class).with(TestMySql.newDatabase().properties());
		}

	}

	@Nested
	@Tag("extended")
	class OnMariaDb extends Contract {

		@Override
		TestApps.App app() {
			return apps.withoutDatabase(Failures.class).with(TestMariaDb.newDatabase().properties());
		}

	}

	@Nested
	@Tag("extended")
	class OnH2 extends Contract {

		@Override
		TestApps.App app() {
			return apps.withoutDatabase(Failures.class, JobsOnH2Tests.H2.class);
		}

	}

	@Nested
	@Tag("extended")
	class InMemory extends Contract {

		@Override
		TestApps.App app() {
			return apps.withoutDatabase(Failures.class).with(Support.MEMORY);
		}

	}

	@TestInstance(TestInstance.Lifecycle.PER_CLASS)
	abstract static class Contract {

		final TestApps apps = new TestApps();

		private Jobs jobs;

		private Scheduler scheduler;

		private Failures failures;

		abstract TestApps.App app();

		@BeforeAll
		void start() {
			ApplicationContext app = app().start();
			jobs = Support.jobs(app);
			scheduler = Support.scheduler(app);
			failures = app.getBean(Failures.class);
		}

		@AfterAll
		void stop() {
			apps.close();
		}

		@Test
		void listedExceptionsTheirSubclassesAndCausesAreNotRetried() {
			assertThat(List.of(new NoRetryException("no"), new IllegalStateException(new NoRetryException("no")),
					new NoRetryException("no", new RetryLaterException(Duration.ZERO)), new FileNotFoundException(),
					new IllegalStateException(new FileNotFoundException())))
				.allSatisfy((thrown) -> assertThat(outcomesOf(throwing(thrown))).containsExactly(Outcome.FAILED));
		}

		@Test
		void otherExceptionIsRetriedEvenIfItsCausesFormACircle() {
			Exception first = new Exception();
			first.initCause(new Exception(first));
			assertThat(outcomesOf(throwing(first))).hasSize(3).containsOnly(Outcome.FAILED);
		}

		@Test
		void retryLaterSpendsNoRetryAndOnlyTheLastAttemptIsTheLast() {
			List<Boolean> last = new CopyOnWriteArrayList<>();
			RunHandle run = jobs.enqueue(new Failures.Task(step((context) -> {
				last.add(context.isLastAttempt());
				throw (context.attempt() % 2 == 1) ? new RetryLaterException(Duration.ofSeconds(-1))
						: new IllegalStateException();
			})));
			assertThat(outcomesOf(run)).containsExactly(Outcome.SKIPPED, Outcome.FAILED, Outcome.SKIPPED,
					Outcome.FAILED, Outcome.SKIPPED, Outcome.FAILED);
			assertThat(last).containsExactly(false, false, false, false, true, true);
			assertThat(alertOf(run.id()).attempts()).isEqualTo(6);
		}

		@Test
		@ExtendWith(OutputCaptureExtension.class)
		void retryLaterInAFutureWaitsAndLogsNothing(CapturedOutput output) {
			RunHandle run = jobs.enqueue(new Failures.InFuture(step((context) -> {
				if (context.attempt() == 1) {
					throw new RetryLaterException(Duration.ofMillis(150), "Quota used up");
				}
			})));
			assertThat(outcomesOf(run)).containsExactly(Outcome.SKIPPED, Outcome.SUCCEEDED);
			List<Attempt> attempts = lookUp(jobs, run).attempts();
			assertThat(attempts.get(0).error()).isEqualTo("The job asked to run again in 150ms: Quota used up");
			assertThat(attempts.get(1).startedAt()).isAfterOrEqualTo(attempts.get(0).endedAt().plusMillis(150));
			assertThat(output).doesNotContain("Quota used up", "job future");
		}

		@Test
		void endlessDelayIsCutAndTheRunCanBeCancelled() {
			RunHandle run = throwing(new RetryLaterException(Duration.ofSeconds(Long.MAX_VALUE, 999_999_999)));
			patiently().until(() -> lookUp(jobs, run).attempts().size() == 1);
			Run waiting = lookUp(jobs, run);
			assertThat(waiting.dueAt()).isEqualTo(waiting.attempts().get(0).endedAt().plus(Duration.ofDays(36_500)));
			jobs.cancel(run.id());
			assertThat(outcomesOf(run)).containsExactly(Outcome.SKIPPED, Outcome.CANCELLED);
		}

		@Test
		void cancelOverrulesRetryLaterAndIsNoFailure() {
			CountDownLatch started = new CountDownLatch(1);
			RunHandle run = jobs.enqueue(new Failures.Task(step(laterWhenInterrupted(started))));
			patiently().until(() -> started.getCount() == 0);
			jobs.cancel(run.id());
			assertThat(outcomesOf(run)).containsExactly(Outcome.CANCELLED);
			awaitAlerts();
			assertThat(failures.mailed).noneMatch((alert) -> alert.runId().equals(run.id()));
		}

		@Test
		void timeoutOverrulesRetryLaterAndEachAlertJobHearsOfItOnce() {
			RunHandle run = jobs.enqueue(new Failures.Timed(step(laterWhenInterrupted(new CountDownLatch(1))), "acme"),
					"order-7");
			assertThat(outcomesOf(run)).containsExactly(Outcome.TIMED_OUT);
			Attempt attempt = lookUp(jobs, run).attempts().get(0);
			awaitAlerts();
			assertThat(List.of(failures.paged, failures.mailed))
				.allSatisfy((alerts) -> assertThat(alerts).containsOnlyOnce(new RunFailed(run.id(), "timed",
						Outcome.TIMED_OUT, attempt.error(), 1, "order-7", "acme", attempt.endedAt())));
		}

		@Test
		void failureOfAnAlertJobIsNotReported() {
			failures.pagerIsBroken = true;
			try {
				resultOf(throwing(new NoRetryException("no")));
				awaitAlerts();
			}
			finally {
				failures.pagerIsBroken = false;
			}
			assertThat(jobs.findAll(RunFilter.all().job("page").outcome(Outcome.FAILED)).runs()).isNotEmpty();
			assertThat(failures.mailed).isNotEmpty().noneMatch((alert) -> alert.job().equals("page"));
		}

		@Test
		void deletedAlertJobIsStoredAgain() throws SchedulerException {
			awaitAlerts();
			assertThat(scheduler.deleteJob(new JobKey("mail"))).isTrue();
			assertThat(alertOf(throwing(new NoRetryException("Card declined")).id()).error()).contains("Card declined");
		}

		@Test
		void waitingAlertKeepsNothingOfAnErasedRun() throws SchedulerException {
			scheduler.pauseJob(new JobKey("mail"));
			RunHandle run = jobs.enqueue(new Failures.Task(step((context) -> {
				throw new NoRetryException("alice@example.com");
			})), "alice");
			resultOf(run);
			jobs.erase(RunFilter.all().key("alice"));
			scheduler.resumeJob(new JobKey("mail"));
			assertThat(alertOf(run.id()).toString()).contains("erased").doesNotContain("alice");
		}

		@Test
		void plainQuartzJobIsNeverRetriedButIsReported() throws SchedulerException {
			scheduler.scheduleJob(JobBuilder.newJob(Plain.class).withIdentity("plain", "old").build(),
					TriggerBuilder.newTrigger().build());
			patiently()
				.untilAsserted(() -> assertThat(failures.mailed).anyMatch((alert) -> alert.job().equals("old.plain")
						&& alert.outcome() == Outcome.FAILED && alert.error().contains("last: true")));
		}

		@Test
		void failureThatFitsSeveralJobsCannotBeEnqueued() {
			assertThatIllegalArgumentException().isThrownBy(
					() -> jobs.enqueue(new RunFailed("id", "job", Outcome.FAILED, "x", 1, null, null, Instant.EPOCH)))
				.withMessageContaining("[mail, page]");
		}

		private static Failures.Step laterWhenInterrupted(CountDownLatch started) {
			return (context) -> {
				try {
					started.countDown();
					Failures.hang();
				}
				catch (InterruptedException ex) {
					throw new RetryLaterException(Duration.ZERO);
				}
			};
		}

		private String step(Failures.Step step) {
			String name = UUID.randomUUID().toString();
			failures.steps.put(name, step);
			return name;
		}

		private RunHandle throwing(Exception thrown) {
			return jobs.enqueue(new Failures.Task(step((context) -> {
				throw thrown;
			})));
		}

		private List<Outcome> outcomesOf(RunHandle run) {
			resultOf(run);
			return lookUp(jobs, run).attempts().stream().map(Attempt::outcome).toList();
		}

		private RunFailed alertOf(String runId) {
			return patiently()
				.until(() -> failures.mailed.stream().filter((alert) -> alert.runId().equals(runId)).toList(),
						(alerts) -> !alerts.isEmpty())
				.get(0);
		}

		/** An alert is stored with its failure, so none is missed by this. */
		private void awaitAlerts() {
			for (String job : List.of("page", "mail")) {
				patiently().until(() -> jobs.findAll(RunFilter.all().job(job))
					.runs()
					.stream()
					.allMatch((run) -> run.state() == Run.State.FINISHED));
			}
		}

	}

	static class Plain implements Job {

		@Override
		public void execute(JobExecutionContext context) {
			throw new RetryLaterException(Duration.ZERO, "last: " + JobContext.of(context).isLastAttempt());
		}

	}

}
