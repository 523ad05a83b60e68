package dev.quartet.jobs;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.quartet.Attempt;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.RunResult;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.quartz.JobBuilder;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.SchedulingException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.quartet.jobs.Support.lookUp;
import static dev.quartet.jobs.Support.patiently;
import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** What the {@link Jobs} bean does on every store. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class JobsContract implements RunOptionsContract, BulkEnqueueContract, PayloadTextContract {

	final TestApps apps = new TestApps();

	Jobs jobs;

	Work work;

	Scheduler scheduler;

	private TransactionTemplate transaction;

	/** Describes an application with {@link Work} and a transaction manager. */
	abstract TestApps.App app(TestApps apps);

	@BeforeAll
	void start() {
		ApplicationContext app = app(apps).with(Support.NODE + "only").start();
		jobs = Support.jobs(app);
		work = app.getBean(Work.class);
		scheduler = Support.scheduler(app);
		transaction = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
	}

	@AfterAll
	void stop() {
		apps.close();
	}

	@Override
	public Jobs jobs() {
		return jobs;
	}

	@Override
	public Work work() {
		return work;
	}

	@Override
	public Scheduler scheduler() {
		return scheduler;
	}

	@Override
	public TransactionTemplate transaction() {
		return transaction;
	}

	@Test
	void completionGivesTheReturnValueAndHistoryTheAttempt() {
		RunHandle run = jobs.enqueue(new Work.Sum(1, 2));
		assertThat(resultOf(run).value(int.class)).isEqualTo(3);
		assertThat(resultOf(run).outcome()).isEqualTo(Outcome.SUCCEEDED);
		Run found = jobs.find(" " + run.id().toUpperCase(Locale.ROOT)).orElseThrow();
		assertThat(found.job()).isEqualTo("sum");
		assertThat(found.attempts()).singleElement().satisfies((attempt) -> {
			assertThat(attempt.node()).isEqualTo("only");
			assertThat(attempt.startedAt()).isBetween(attempt.scheduledAt(), attempt.endedAt());
			assertThat(attempt.error()).isNull();
		});
	}

	@Test
	void returnedFutureIsAwaited() {
		assertThat(resultOf(jobs.trigger(" Later ")).value(String.class)).isEqualTo("done");
	}

	@Test
	void contextAndLogsCarryJobAndRunId() {
		RunHandle run = jobs.trigger("context");
		assertThat(resultOf(run).value(Work.Seen.class))
			.isEqualTo(new Work.Seen(run.id(), "context", 1, run.id(), "context"));
	}

	@Test
	void scheduledRunIsNeverEarly() {
		Instant time = Instant.now().plusMillis(300);
		RunHandle run = jobs.schedule(new Work.Sum(1, 1), time);
		resultOf(run);
		assertThat(lookUp(jobs, run).attempts().get(0).startedAt()).isAfterOrEqualTo(time);
		assertThat(resultOf(jobs.schedule(new Work.Sum(1, 1), Instant.MIN)).outcome()).isEqualTo(Outcome.SUCCEEDED);
	}

	@Test
	void payloadsThatCannotArriveAreRefusedAtTheCall() {
		Work.Loop loop = new Work.Loop();
		loop.members.add(loop);
		assertThatIllegalArgumentException().isThrownBy(() -> jobs.enqueue(loop))
			.withMessageContaining("can't be written as JSON");
		assertThatIllegalArgumentException().isThrownBy(() -> jobs.enqueue(new Work.Square(1)))
			.withMessageContaining("Shape");
		assertThatIllegalArgumentException().isThrownBy(() -> jobs.enqueue(new Work.Words("é".repeat(512 * 1024), 0)))
			.withMessageContaining("over 1 MiB");
		assertThatIllegalArgumentException().isThrownBy(() -> jobs.trigger("sum")).withMessageContaining("enqueue one");
		assertThatIllegalArgumentException().isThrownBy(() -> jobs.trigger("nothing"))
			.withMessageContaining("stubborn");
	}

	@Test
	void resultOverTheLimitIsNoReasonToRunAgain() {
		RunResult result = resultOf(jobs.enqueue(new Work.Words("x", 2 * 1024 * 1024)));
		assertThat(result.outcome()).isEqualTo(Outcome.SUCCEEDED);
		assertThatIllegalStateException().isThrownBy(() -> result.value(String.class))
			.withMessageContaining("over 1 MiB");
	}

	@Test
	void failedRunIsTriedThreeMoreTimesWithGrowingWaits() {
		RunHandle run = jobs.enqueue(new Work.Flaky(9, "never"));
		RunResult result = resultOf(run);
		assertThat(result.outcome()).isEqualTo(Outcome.FAILED);
		assertThat(result.error()).startsWith("java.io.IOException: Attempt 4 broke");
		List<Attempt> attempts = lookUp(jobs, run).attempts();
		assertThat(attempts).extracting(Attempt::number).containsExactly(1, 2, 3, 4);
		assertThat(attempts).extracting(Attempt::scheduledAt).containsOnly(attempts.get(0).scheduledAt());
		for (int i = 0; i < 3; i++) {
			assertThat(attempts.get(i + 1).startedAt())
				.isAfterOrEqualTo(attempts.get(i).endedAt().plusMillis(40L << i));
		}
	}

	@Test
	void runThatFailedForGoodIsRetriedWithItsPayloadAndAFreshAllowance() {
		RunHandle run = jobs.enqueue(new Work.Flaky(5, "kept"));
		assertThat(resultOf(run).outcome()).isEqualTo(Outcome.FAILED);
		assertThat(resultOf(jobs.retry(run.id())).value(String.class)).isEqualTo("kept");
		assertThat(lookUp(jobs, run).attempts()).hasSize(6);
		assertThatIllegalStateException().isThrownBy(() -> jobs.retry(run.id()))
			.withMessageEndingWith("it is SUCCEEDED");
	}

	@Test
	void waitingRetriesHoldNoThreadAndCanBeCancelled() {
		List<RunHandle> runs = jobs.enqueueAll(Collections.nCopies(15, new Work.Doomed()));
		patiently().until(() -> runs.stream()
			.map((run) -> lookUp(jobs, run))
			.allMatch((run) -> run.attempts().size() == 1 && run.state() == Run.State.QUEUED));
		assertThat(resultOf(jobs.enqueue(new Work.Sum(2, 2))).value(int.class)).isEqualTo(4);
		for (RunHandle run : runs) {
			assertThat(lookUp(jobs, run).dueAt()).isAfter(Instant.now().plus(Duration.ofMinutes(55)));
			assertThatIllegalStateException().isThrownBy(() -> jobs.retry(run.id()))
				.withMessageEndingWith("it is QUEUED");
			assertThat(jobs.cancel(run.id())).isTrue();
			assertThat(lookUp(jobs, run).attempts()).extracting(Attempt::outcome)
				.containsExactly(Outcome.FAILED, Outcome.CANCELLED);
		}
	}

	@Test
	void plainJobHasHistoryAndIsNotRetried() throws SchedulerException {
		scheduler.addJob(JobBuilder.newJob(Work.Broken.class).withIdentity("broken", "plain").storeDurably().build(),
				true);
		RunHandle run = jobs.trigger("plain.broken");
		assertThat(resultOf(run).error()).contains("Plainly broken");
		assertThat(lookUp(jobs, run).attempts()).extracting(Attempt::outcome).containsExactly(Outcome.FAILED);
	}

	@Test
	void plainJobThatCannotBeCreatedFailsEachOfItsRuns() throws SchedulerException {
		scheduler.addJob(JobBuilder.newJob(Work.Unborn.class).withIdentity("unborn").storeDurably().build(), true);
		List<RunHandle> runs = transaction
			.execute((status) -> List.of(jobs.trigger("unborn"), jobs.trigger("unborn"), jobs.trigger("unborn")));
		assertThat(runs).allSatisfy((run) -> assertThat(resultOf(run).error()).contains("Not today"));
	}

	@Test
	void cancelInterruptsARunningRunAndNoRetryFollows() {
		RunHandle run = jobs.enqueue(new Work.Nap());
		patiently().until(() -> new Run.Progress(40, "Asleep").equals(lookUp(jobs, run).progress()));
		assertThat(lookUp(jobs, run).node()).isEqualTo("only");
		assertThat(jobs.cancel(run.id())).isTrue();
		assertThat(resultOf(run).outcome()).isEqualTo(Outcome.CANCELLED);
		assertThat(lookUp(jobs, run).attempts()).hasSize(1);
		assertThat(jobs.cancel(run.id())).isFalse();
	}

	@Test
	void unknownRunsAreSaidToBeUnknown() {
		for (String id : List.of(UUID.randomUUID().toString(), "'; --", "")) {
			assertThat(jobs.find(id)).isEmpty();
			assertThat(jobs.cancel(id)).isFalse();
			assertThatIllegalStateException().isThrownBy(() -> jobs.retry(id)).withMessageEndingWith("it is unknown");
		}
	}

	@Test
	void timedOutJobThatIgnoresItsInterruptDoesNotOverlapItself() {
		for (RunHandle run : List.of(jobs.trigger("stubborn"), jobs.trigger("stubborn"))) {
			assertThat(resultOf(run).outcome()).isEqualTo(Outcome.TIMED_OUT);
			assertThat(lookUp(jobs, run).attempts()).hasSize(2);
		}
		assertThat(work.mostStubbornAtOnce).hasValue(1);
	}

	@Test
	void uniqueKeyReturnsThePendingRunUntilThatHasEnded() {
		RunHandle first = jobs.schedule(new Work.Sum(1, 1), tomorrow(), "key");
		RunHandle other = transaction.execute((status) -> {
			assertThat(jobs.enqueue(new Work.Sum(2, 2), "key").id()).isEqualTo(first.id());
			return jobs.enqueue(new Work.Words("another job", 1), "key");
		});
		assertThat(resultOf(other).value(String.class)).isEqualTo("another job");
		assertThat(lookUp(jobs, first).state()).isEqualTo(Run.State.QUEUED);
		jobs.cancel(first.id());
		assertThat(resultOf(jobs.enqueue(new Work.Sum(3, 3), "key")).value(int.class)).isEqualTo(6);
		assertThat(resultOf(jobs.enqueue(new Work.Sum(4, 4), "key")).value(int.class)).isEqualTo(8);
	}

	@Test
	void racingCallersOfOneKeyGetOneRun() {
		ExecutorService callers = Executors.newFixedThreadPool(6);
		List<String> ids = Stream
			.generate(() -> CompletableFuture
				.supplyAsync(() -> jobs.schedule(new Work.Sum(1, 1), tomorrow(), "race").id(), callers))
			.limit(24)
			.toList()
			.stream()
			.map(CompletableFuture::join)
			.distinct()
			.toList();
		callers.shutdown();
		assertThat(ids).hasSize(1);
	}

	@Test
	void rollbackUndoesEnqueueCancelAndRetry() {
		RunHandle queued = jobs.schedule(new Work.Sum(1, 1), tomorrow());
		RunHandle cancelled = jobs.schedule(new Work.Sum(1, 1), tomorrow());
		jobs.cancel(cancelled.id());
		List<RunHandle> undone = transaction.execute((status) -> {
			status.setRollbackOnly();
			assertThat(jobs.cancel(queued.id())).isTrue();
			return List.of(jobs.enqueue(new Work.Sum(1, 1), "undone"), jobs.enqueue(new Work.Sum(1, 1), "undone"),
					jobs.retry(cancelled.id()));
		});
		for (RunHandle run : undone) {
			assertThatThrownBy(() -> resultOf(run)).hasCauseInstanceOf(SchedulingException.class);
		}
		assertThat(jobs.find(undone.get(0).id())).isEmpty();
		assertThat(lookUp(jobs, queued).state()).isEqualTo(Run.State.QUEUED);
		assertThat(lookUp(jobs, cancelled).outcome()).contains(Outcome.CANCELLED);
		assertThat(resultOf(jobs.enqueue(new Work.Sum(5, 5), "undone")).value(int.class)).isEqualTo(10);
	}

	@Test
	void runThatIsCancelledInItsOwnTransactionNeverStarts() {
		RunHandle run = transaction.execute((status) -> {
			RunHandle enqueued = jobs.enqueue(new Work.Sum(1, 1));
			assertThat(jobs.cancel(enqueued.id())).isTrue();
			return enqueued;
		});
		assertThat(resultOf(run).outcome()).isEqualTo(Outcome.CANCELLED);
	}

	@Test
	void runsOfAPausedJobWaitAndThenGoInTheOrderOfTheirTimes() throws SchedulerException {
		work.turns.clear();
		scheduler.pauseJob(new JobKey("turn"));
		Instant now = Instant.now();
		List<RunHandle> runs = IntStream.range(0, 40)
			.mapToObj((i) -> jobs.schedule(new Work.Turn(i), now.minusSeconds(i)))
			.toList();
		assertThat(jobs.cancel(runs.get(1).id())).isTrue();
		assertThat(jobs.cancel(runs.get(39).id())).isTrue();
		resultOf(jobs.enqueue(new Work.Sum(1, 1)));
		assertThat(work.turns).isEmpty();
		scheduler.resumeJob(new JobKey("turn"));
		resultOf(runs.get(0));
		assertThat(work.turns).hasSize(38).doesNotContain(1, 39).isSortedAccordingTo(Comparator.reverseOrder());
	}

	@Test
	void deletingAJobCancelsItsQueue() throws SchedulerException {
		List<RunHandle> runs = IntStream.range(0, 30)
			.mapToObj((i) -> jobs.schedule(new Work.Turn(i), tomorrow()))
			.toList();
		scheduler.deleteJob(new JobKey("turn"));
		assertThat(runs).allSatisfy((run) -> assertThat(lookUp(jobs, run).outcome()).contains(Outcome.CANCELLED));
		assertThat(resultOf(jobs.enqueue(new Work.Turn(0))).outcome()).isEqualTo(Outcome.SUCCEEDED);
	}

	@Test
	void successesAreForgottenSoonerThanFailures() {
		TestApps own = new TestApps();
		try {
			Jobs brief = Support.jobs(app(own).with("quartet.history.keep-successes=1s").start());
			RunHandle failed = brief.enqueue(new Work.Flaky(9, ""));
			resultOf(failed);
			RunHandle succeededAtLast = brief.enqueue(new Work.Flaky(1, ""));
			patiently().until(() -> brief.find(succeededAtLast.id()).isEmpty());
			assertThat(lookUp(brief, failed).attempts()).hasSize(4);
		}
		finally {
			own.close();
		}
	}

	static Instant tomorrow() {
		return Instant.now().plus(Duration.ofDays(1));
	}

}
