package dev.quartet.jobs;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.RunResult;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobKey;
import org.quartz.SchedulerException;

import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;

import static dev.quartet.jobs.Support.lookUp;
import static dev.quartet.jobs.Support.patiently;
import static dev.quartet.jobs.Support.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class JobsInMemoryTests extends JobsContract {

	@Override
	TestApps.App app(TestApps apps) {
		return apps.withoutDatabase(Work.class, Transactions.class).with(Support.MEMORY);
	}

	@Test
	@Tag("slow")
	void longQueueIsHeldWholeAndDrainsInOrder() throws SchedulerException {
		work.turns.clear();
		scheduler.pauseJob(new JobKey("turn"));
		List<RunHandle> runs = jobs.enqueueAll(IntStream.range(0, 5_000).mapToObj(Work.Turn::new).toList());
		assertThat(runs).hasSize(5_000).allMatch((run) -> lookUp(jobs, run).state() == Run.State.QUEUED);
		scheduler.resumeJob(new JobKey("turn"));
		resultOf(runs.get(runs.size() - 1));
		assertThat(work.turns).hasSize(5_000).isSorted();
	}

	@Test
	@Tag("slow")
	void historyIsBoundedAndSuccessesDoNotPushOutFailures() {
		RunHandle failed = jobs.enqueue(new Work.Flaky(9, ""));
		RunHandle early = jobs.enqueue(new Work.Sum(1, 1));
		resultOf(failed);
		resultOf(early);
		List<CompletableFuture<RunResult>> waiting = jobs.enqueueAll(Collections.nCopies(12_000, new Work.Count(0)))
			.stream()
			.skip(11_000)
			.map(RunHandle::completion)
			.toList();
		patiently().until(() -> waiting.stream().allMatch(CompletableFuture::isDone));
		assertThat(waiting).allMatch((run) -> run.join().outcome() == Outcome.SUCCEEDED);
		assertThat(jobs.find(early.id())).isEmpty();
		assertThatThrownBy(() -> resultOf(early)).hasMessageContaining("no longer in the history");
		assertThat(lookUp(jobs, failed).attempts()).hasSize(4);
	}

	@Test
	void historyIsBoundedInSizeToo() {
		List<RunHandle> runs = jobs.enqueueAll(Collections.nCopies(20, new Work.Words("x", 1_000_000)));
		patiently().until(() -> runs.stream()
			.allMatch((run) -> jobs.find(run.id()).map((found) -> found.outcome().isPresent()).orElse(true)));
		assertThat(runs.stream().filter((run) -> jobs.find(run.id()).isPresent())).hasSize(16);
	}

	/** Transactions of something that is not a database. */
	@SuppressWarnings("serial")
	static class Transactions extends AbstractPlatformTransactionManager {

		@Override
		protected Object doGetTransaction() {
			return new Object();
		}

		@Override
		protected void doBegin(Object transaction, TransactionDefinition definition) {
		}

		@Override
		protected void doCommit(DefaultTransactionStatus status) {
		}

		@Override
		protected void doRollback(DefaultTransactionStatus status) {
		}

	}

}
