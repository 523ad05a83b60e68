package dev.quartet.internal.store;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

import dev.quartet.JobContext;
import dev.quartet.Outcome;
import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.definition.RetryPolicy;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunIds;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.JobExecutionException;
import org.quartz.SchedulerException;
import org.quartz.Trigger.CompletedExecutionInstruction;

import static dev.quartet.internal.store.LockCases.run;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/**
 * Unique keys: who has a key, and the follower that waits for a run which must not absorb
 * new work. The job here is a class, so the scheduler must be one that stock Quartz has
 * never run.
 */
interface KeyCases extends Cases {

	String KEY = "invoice";

	@Test
	default void retryIsRefusedWhileAnotherRunHasTheKey() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = declare(node);
		String failed = node.enqueueUnique(run(job), KEY);
		node.complete(node.fireOne(), CompletedExecutionInstruction.SET_TRIGGER_ERROR);
		node.awaitOutcome(failed, Outcome.FAILED);
		String holder = node.enqueueUnique(run(job), KEY);

		assertThatIllegalStateException().isThrownBy(() -> node.retry(failed)).withMessageContaining(holder);
		assertThat(node.find(failed).outcome()).contains(Outcome.FAILED);

		node.runs().cancel(holder);
		assertThat(node.retry(failed)).hasValue(2);
		assertThat(node.enqueueUnique(run(job), KEY)).isEqualTo(failed);
	}

	@Test
	default void runningRunAbsorbsNewWorkUntilItIsCancelled() throws Exception {
		TestNode node = cluster().startedNode();
		JobDetail job = declare(node);
		CountDownLatch gate = ledger().holdThroughCancel(job);
		String holder = node.enqueueUnique(run(job), KEY);
		ledger().awaitRuns(1);
		assertThat(node.enqueueUnique(run(job), KEY)).isEqualTo(holder);

		String follower = cancelAndFollow(node, job, holder);
		assertThat(node.enqueueUnique(run(job), KEY)).isEqualTo(follower);
		assertThat(cluster().rows("RUNS", "state = 'FOLLOWING'")).isOne();

		node.scheduler().pauseJob(job.getKey());
		gate.countDown();
		eventually().until(() -> node.find(holder).outcome().isPresent());
		assertThat(node.enqueueUnique(run(job), KEY)).isEqualTo(follower);
		node.scheduler().resumeJob(job.getKey());
		node.awaitOutcome(follower, Outcome.SUCCEEDED);
		assertThat(cluster().queuedRuns() + cluster().rows("RUN_KEYS")).isZero();
	}

	@Test
	default void successorWaitsThroughTheRetriesOfTheRunThatEnqueuedIt() throws Exception {
		TestNode node = cluster().startedNode();
		JobDetail job = declare(node);
		QueuedRun first = run(job);
		List<String> started = new CopyOnWriteArrayList<>();
		List<String> successors = new CopyOnWriteArrayList<>();
		ledger().when(job, (context) -> {
			JobContext own = JobContext.of(context);
			started.add(own.runId());
			if (own.runId().equals(first.id())) {
				successors.add(enqueueFromJob(node, job));
				if (own.attempt() == 1) {
					throw new JobExecutionException("Out of paper");
				}
			}
		});

		node.enqueueUnique(first, KEY);

		awaitNoTriggers();
		assertThat(successors).hasSize(2).containsOnly(successors.get(0)).doesNotContain(first.id());
		assertThat(started).containsExactly(first.id(), first.id(), successors.get(0));
		assertThat(cluster().rows("RUN_KEYS")).isZero();
	}

	@Test
	default void successorWaitsForTheRecoveryOfTheRunThatEnqueuedIt() throws Exception {
		TestNode victim = cluster().startedNode();
		JobDetail job = declare(victim);
		CompletableFuture<String> successor = new CompletableFuture<>();
		CompletableFuture<Boolean> recovered = new CompletableFuture<>();
		List<String> started = new CopyOnWriteArrayList<>();
		ledger().when(job, (context) -> {
			started.add(JobContext.of(context).runId());
			if (!successor.isDone()) {
				successor.complete(enqueueFromJob(victim, job));
				recovered.join();
			}
		});
		String holder = victim.enqueueUnique(run(job), KEY);
		try {
			String follower = successor.get(30, TimeUnit.SECONDS);
			cluster().kill(victim);

			TestNode heir = cluster().node();
			declare(heir);
			heir.scheduler().start();

			awaitNoTriggers();
			assertThat(started).containsExactly(holder, holder, follower);
			assertThat(cluster().rows("RUN_KEYS")).isZero();
		}
		finally {
			recovered.complete(true);
		}
	}

	@Test
	default void followerStartsWhenTheNodeOfACancelledRunDies() throws Exception {
		TestNode victim = cluster().node();
		JobDetail job = declare(victim);
		String holder = victim.enqueueUnique(run(job), KEY);
		victim.fireOne();
		victim.crash();
		String follower = cancelAndFollow(cluster().node(), job, holder);

		cluster().kill(victim);
		TestNode heir = cluster().startedNode();

		heir.awaitOutcome(follower, Outcome.SUCCEEDED);
		assertThat(heir.find(holder).outcome()).contains(Outcome.CANCELLED);
		assertThat(ledger().entries()).hasSize(1);
	}

	@Test
	default void followerGetsTheKeyOfARunThatIsCancelledBetweenAttempts() throws Exception {
		TestNode node = cluster().startedNode();
		JobDetail job = declare(node, Duration.ofDays(1));
		CompletableFuture<String> successor = new CompletableFuture<>();
		ledger().when(job, (context) -> {
			if (!successor.isDone()) {
				successor.complete(enqueueFromJob(node, job));
				throw new JobExecutionException("Out of paper");
			}
		});
		String holder = node.enqueueUnique(run(job), KEY);
		eventually().until(() -> cluster().rows("HISTORY") == 1);

		assertThat(node.runs().cancel(holder)).isTrue();

		node.awaitOutcome(successor.get(), Outcome.SUCCEEDED);
		assertThat(cluster().queuedRuns() + cluster().rows("RUN_KEYS")).isZero();
	}

	@Test
	default void cancelledFollowerLeavesTheKeyToItsHolderAndMakesRoomForAnother() throws Exception {
		TestNode node = cluster().startedNode();
		JobDetail job = declare(node);
		CountDownLatch gate = ledger().holdThroughCancel(job);
		String holder = node.enqueueUnique(run(job), KEY);
		ledger().awaitRuns(1);
		String first = cancelAndFollow(node, job, holder);

		assertThat(node.runs().cancel(first)).isTrue();
		assertThatIllegalStateException().isThrownBy(() -> node.retry(first)).withMessageContaining(holder);
		String second = node.enqueueUnique(run(job), KEY);
		assertThat(second).isNotIn(holder, first);
		assertThat(cluster().rows("RUNS", "state = 'FOLLOWING'")).isOne();

		assertThat(node.runs().cancel(second)).isTrue();
		gate.countDown();
		awaitNoTriggers();
		assertThat(cluster().rows("RUN_KEYS")).isZero();
	}

	@Test
	default void deletedJobLosesItsFollowerAndFreesTheKeyEvenIfTheRunningNodeDies() throws Exception {
		TestNode victim = cluster().node();
		JobDetail job = declare(victim);
		String holder = victim.enqueueUnique(run(job), KEY);
		victim.fireOne();
		String plain = victim.enqueueUnique(run(job), "other");
		victim.fireOne();
		victim.crash();
		String follower = cancelAndFollow(cluster().node(), job, holder);

		TestNode heir = cluster().startedNode();
		heir.scheduler().deleteJob(job.getKey());
		assertThat(heir.find(follower).outcome()).contains(Outcome.CANCELLED);
		cluster().kill(victim);

		awaitNoTriggers();
		assertThat(cluster().rows("RUN_KEYS")).isZero();
		assertThat(heir.lookup().finished(List.of(holder, plain))).hasSize(2);
		assertThat(ledger().entries()).isEmpty();
	}

	@Test
	default void keyWhoseRunIsGoneGoesToTheNextEnqueueOrRetry() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = declare(node);
		String cancelled = node.enqueueUnique(run(job), "retried");
		node.runs().cancel(cancelled);
		for (String key : List.of("retried", "enqueued")) {
			cluster().database()
				.sql()
				.update("INSERT INTO QRTZ_RUN_KEYS (sched_name, job_name, unique_key, run_id) VALUES (?, 'report', ?, '"
						+ RunIds.next() + "')", cluster().name(), key);
		}

		QueuedRun fresh = run(job);
		assertThat(node.enqueueUnique(fresh, "enqueued")).isEqualTo(fresh.id());
		assertThat(node.retry(cancelled)).isPresent();

		assertThat(node.enqueueUnique(run(job), "enqueued")).isEqualTo(fresh.id());
		assertThat(node.enqueueUnique(run(job), "retried")).isEqualTo(cancelled);
	}

	@Test
	default void transactionGetsANewRunForAKeyThatItHasFreed() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = declare(node);
		String former = node.enqueueUnique(run(job), KEY);
		QueuedRun fresh = run(job);

		try (OpenTransaction open = new OpenTransaction(cluster())) {
			assertThat(open.get(() -> node.enqueueUnique(run(job), KEY))).isEqualTo(former);
			open.run(() -> node.runs().cancel(former));
			assertThat(open.get(() -> node.enqueueUnique(fresh, KEY))).isEqualTo(fresh.id());
			assertThat(open.get(() -> node.enqueueUnique(run(job), KEY))).isEqualTo(fresh.id());
			open.commit();
		}

		assertThat(cluster().queuedRuns()).isOne();
	}

	/** Declares and stores an annotated class that is retried once, at once. */
	static JobDetail declare(TestNode node) throws SchedulerException {
		return declare(node, Duration.ZERO);
	}

	static String enqueueFromJob(TestNode node, JobDetail job) throws JobExecutionException {
		try {
			return node.enqueueUnique(run(job), KEY);
		}
		catch (SchedulerException ex) {
			throw new JobExecutionException(ex);
		}
	}

	private static JobDetail declare(TestNode node, Duration backoff) throws SchedulerException {
		JobDefinition definition = JobDefinition.builder("report", "a test", Ledger.PlainJob.class)
			.retry(new RetryPolicy(1, backoff, backoff))
			.build();
		node.parts().catalog().add(definition);
		node.scheduler().addJob(definition.detail(), true);
		return definition.detail();
	}

	private static String cancelAndFollow(TestNode node, JobDetail job, String holder) throws SchedulerException {
		assertThat(node.runs().cancel(holder)).isTrue();
		QueuedRun follower = run(job);
		assertThat(node.enqueueUnique(follower, KEY)).isEqualTo(follower.id());
		return follower.id();
	}

}
