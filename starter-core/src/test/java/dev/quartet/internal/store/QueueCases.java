package dev.quartet.internal.store;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

import dev.quartet.Outcome;
import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.run.QueuedRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.TriggerFiredBundle;

import static dev.quartet.internal.store.LockCases.enqueue;
import static dev.quartet.internal.store.LockCases.run;
import static dev.quartet.internal.store.OnStockTables.annotatedJob;
import static dev.quartet.internal.store.OnStockTables.makeRunnable;
import static dev.quartet.internal.store.OnStockTables.runOf;
import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What becomes of queued runs when their job is paused, deleted or can't be read, and
 * when many are enqueued at once.
 */
interface QueueCases extends Cases {

	@Test
	default void clearListsQueuedRunsAsCancelled() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().addJob(job, false);
		String keyed = node.enqueueUnique(runOf(job, tomorrow()), "key");
		node.enqueue(Stream.generate(() -> run(job)).limit(Chunks.SIZE + 1).toList());

		node.scheduler().clear();

		assertThat(cluster().rows("HISTORY", "outcome = 'CANCELLED'")).isEqualTo(Chunks.SIZE + 2);
		assertThat(node.find(keyed).outcome()).contains(Outcome.CANCELLED);
		assertThat(cluster().queuedRuns() + cluster().rows("RUN_KEYS") + cluster().rows("JOB_DETAILS")).isZero();
	}

	/** A pause that wrote the locked run would wait for it. */
	@Test
	default void pauseAndResumeWriteNoRun() throws Exception {
		TestNode node = cluster().node();
		Scheduler scheduler = node.scheduler();
		JobDetail job = annotatedJob(node);
		QueuedRun run = enqueue(node, job);

		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> cluster().update("RUNS", "failures = 1", "run_id = '" + run.id() + "'"));
			scheduler.pauseAll();
			scheduler.pauseJobs(GroupMatcher.anyJobGroup());
			scheduler.resumeAll();
			scheduler.pauseJob(job.getKey());
		}

		assertThat(node.fire(5)).isEmpty();
		scheduler.resumeJob(job.getKey());
		assertThat(node.fireOne().getTrigger().getKey().getName()).isEqualTo(run.id());
	}

	@Test
	default void runThatIsEnqueuedAcrossAResumeStarts() throws Exception {
		TestNode node = cluster().startedNode();
		JobDetail job = annotatedJob(node);
		node.scheduler().pauseJob(job.getKey());

		try (OpenTransaction open = new OpenTransaction(cluster())) {
			QueuedRun run = open.get(() -> enqueue(node, job));
			makeRunnable(node);
			node.scheduler().resumeJob(job.getKey());
			open.commit();
			node.awaitOutcome(run.id(), Outcome.SUCCEEDED);
		}
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	default void jobThatIsResumedInsideAWiderPauseRunsUntilTheNextOne(boolean all) throws Exception {
		TestNode node = cluster().node();
		Scheduler scheduler = node.scheduler();
		JobDetail resumed = annotatedJob(node);
		JobDetail held = job("held");
		scheduler.addJob(held, false);
		OpenTransaction.Call pause = all ? scheduler::pauseAll : () -> scheduler.pauseJobs(GroupMatcher.anyJobGroup());
		enqueue(node, held);
		enqueue(node, resumed);
		pause.run();

		scheduler.resumeJob(resumed.getKey());
		enqueue(node, resumed);
		assertThat(List.of(node.fireOne(), node.fireOne())).allMatch((run) -> run.getJobDetail().equals(resumed));
		assertThat(node.fire(5)).isEmpty();

		pause.run();
		enqueue(node, resumed);
		assertThat(node.fire(5)).isEmpty();
		scheduler.resumeAll();
		assertThat(List.of(node.fireOne(), node.fireOne())).map(TriggerFiredBundle::getJobDetail)
			.containsExactlyInAnyOrder(resumed, held);
		assertThat(cluster().rows("RESUMED_JOBS")).isZero();
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	default void nonDurableJobGoesWithItsLastRun(boolean cancelled) throws Exception {
		TestNode node = cluster().node();
		Scheduler scheduler = node.scheduler();
		JobDetail job = job("report").getJobBuilder().storeDurably(false).build();
		Trigger trigger = hourly("hourly", "any", job, tomorrow());
		scheduler.scheduleJob(job, trigger);
		enqueue(node, job);
		TriggerFiredBundle first = node.fireOne();
		QueuedRun last = enqueue(node, job);

		scheduler.unscheduleJob(trigger.getKey());
		node.complete(first, CompletedExecutionInstruction.DELETE_TRIGGER);
		eventually().until(() -> cluster().rows("HISTORY") == 1);
		assertThat(scheduler.checkExists(job.getKey())).isTrue();

		if (cancelled) {
			node.runs().cancel(last.id());
		}
		else {
			scheduler.start();
		}
		node.awaitOutcome(last.id(), cancelled ? Outcome.CANCELLED : Outcome.SUCCEEDED);
		assertThat(scheduler.checkExists(job.getKey())).isFalse();
	}

	@Test
	default void runWithUnreadableDataFailsFreesItsKeyAndKeepsItsBytes() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = annotatedJob(node);
		String damaged = node.enqueueUnique(run(job), "key");
		QueuedRun behind = enqueue(node, job);
		cluster().damage(damaged);
		makeRunnable(node);

		node.scheduler().start();
		node.awaitOutcome(damaged, Outcome.FAILED);
		node.awaitOutcome(behind.id(), Outcome.SUCCEEDED);
		assertThat(ledger().entries()).hasSize(1);
		assertThat(cluster().queuedRuns() + cluster().rows("RUN_KEYS")).isZero();

		node.scheduler().pauseJob(job.getKey());
		assertThat(node.retry(damaged)).hasValue(2);
		assertThat(cluster().database()
			.sql()
			.queryForObject("SELECT job_data FROM QRTZ_RUNS WHERE sched_name = ?", byte[].class, cluster().name()))
			.containsExactly(1, 2, 3);
	}

	@Test
	default void runWhoseJobIsMissingFailsAndCanBeRetriedOnceItIsBack() throws Exception {
		TestNode node = cluster().node();
		QueuedRun run = enqueue(node, annotatedJob(node));
		cluster().update("RUNS", "job_name = 'gone'", "1 = 1");

		node.scheduler().start();
		node.awaitOutcome(run.id(), Outcome.FAILED);
		assertThatThrownBy(() -> node.retry(run.id())).hasMessageContaining("'gone' no longer exists");

		node.scheduler().addJob(job("gone"), false);
		assertThat(node.retry(run.id())).hasValue(2);
		node.awaitOutcome(run.id(), Outcome.SUCCEEDED);
	}

	@Test
	default void failedStatementReachesEveryCallerThatSharedIt() throws Exception {
		Breakpoint pool = new Breakpoint(cluster().database().pool());
		cluster().connections = new Connections(pool, cluster().database().connections().poolSize(), null);
		TestNode node = cluster().node();
		JobDetail job = annotatedJob(node);
		AtomicInteger statements = new AtomicInteger();
		pool.stopBefore((statement) -> {
			if (statement.matches("(?is)INSERT INTO \\S*QRTZ_RUNS.*") && statements.incrementAndGet() % 2 == 0) {
				throw new IllegalStateException("Disk full");
			}
			return false;
		});
		List<String> accepted = new CopyOnWriteArrayList<>();
		AtomicInteger refused = new AtomicInteger();
		Callable<Boolean> caller = () -> {
			try {
				return accepted.add(enqueue(node, job).id());
			}
			catch (SchedulerException | IllegalStateException ex) {
				assertThat(ex).hasMessageContaining("Disk full");
				refused.incrementAndGet();
				return false;
			}
		};

		eventually().until(() -> {
			Race.run(Collections.nCopies(16, caller));
			return Math.min(refused.get(), accepted.size()) > statements.get() / 2 + 1;
		});

		assertThat(cluster().database()
			.sql()
			.queryForList("SELECT run_id FROM QRTZ_RUNS WHERE sched_name = ?", String.class, cluster().name()))
			.containsExactlyInAnyOrderElementsOf(accepted);
	}

}
