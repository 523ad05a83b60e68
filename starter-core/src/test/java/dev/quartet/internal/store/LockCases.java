package dev.quartet.internal.store;

import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.SerializedBlobs;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.migration.Schema;
import dev.quartet.internal.run.Lane;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunIds;
import org.junit.jupiter.api.Test;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.Trigger.TriggerState;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.OperableTrigger;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What an application's open transaction holds up, and what it does not. Each dialect
 * gets this from locks of another kind.
 */
interface LockCases extends Cases {

	@Test
	default void transactionThatHasEnqueuedHoldsUpNobody() throws Exception {
		TestNode node = cluster().startedNode();
		Scheduler scheduler = node.scheduler();
		// With this prefix, no other test's job sorts between the neighbours.
		String prefix = scheduler.getSchedulerName();
		JobDetail job = statefulJob(prefix + "b");
		scheduler.addJob(job, false);
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> {
				enqueue(node, job);
				node.enqueueUnique(run(job), "b");
				scheduler.scheduleJob(once("b", job));
			});

			enqueue(node, job);
			scheduler.addJob(job(prefix + "c"), false);
			// MariaDB also locks the gap before the job's entry in a secondary index.
			if (!cluster().database().isMariaDb()) {
				scheduler.addJob(job(prefix + "a"), false);
			}
			for (String neighbour : List.of("a", "c")) {
				scheduler.scheduleJob(once(neighbour, job));
				node.enqueueUnique(run(job), neighbour);
			}
			awaitNoTriggers();
			assertThat(ledger().entries()).hasSize(5);
			scheduler.addJob(job, true);
			scheduler.pauseJob(job.getKey());
			scheduler.pauseAll();
			scheduler.resumeAll();

			open.commit();
		}
		ledger().awaitRuns(8);
	}

	/** An eviction locks the check-in, and then the node's row. */
	@Test
	default void checkInThatWaitsDoesNotLockItsNodesRow() throws Exception {
		cluster().node();
		JdbcTemplate sql = cluster().database().sql();
		String ofNode = " WHERE sched_name = ? AND instance_name = 'node-1' FOR UPDATE";
		try (Connection eviction = cluster().database().pool().getConnection()) {
			eviction.setAutoCommit(false);
			new JdbcTemplate(new SingleConnectionDataSource(eviction, true))
				.queryForList("SELECT instance_name FROM QRTZ_SCHEDULER_STATE" + ofNode, cluster().name());
			eventually().pollDelay(cluster().checkIn.multipliedBy(3))
				.atMost(Duration.ofSeconds(10))
				.until(() -> !sql
					.queryForList("SELECT token FROM QRTZ_NODES" + ofNode + " SKIP LOCKED", cluster().name())
					.isEmpty());
		}
	}

	@Test
	default void lockedTriggersHoldUpOnlyThemselves() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().addJob(job, false);
		List<Trigger> first = IntStream.range(0, 50).mapToObj((number) -> once("locked-" + number, job)).toList();
		for (Trigger trigger : first) {
			node.scheduler().scheduleJob(trigger);
		}
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> node.scheduler().pauseTriggers(GroupMatcher.triggerGroupEquals(Scheduler.DEFAULT_GROUP)));
			QueuedRun free = enqueue(node, job);
			node.scheduler().start();
			eventually().until(() -> node.lookup().finished(List.of(free.id())).size() == 1);
			assertThat(ledger().entries()).hasSize(1);
		}
		awaitNoTriggers();
		assertThat(ledger().entries()).hasSize(51);
	}

	@Test
	default void claimLocksOnlyWhatItTakes() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler()
			.scheduleJob(job,
					IntStream.range(0, 2_000).mapToObj((number) -> once("t" + number, job)).collect(Collectors.toSet()),
					false);
		node.enqueue(IntStream.range(0, 2_000).mapToObj((number) -> run(job)).toList());
		Database database = new Database(cluster().database().connections(), cluster().name(), cluster().tablePrefix);
		DueTriggerRepository triggers = DueTriggerRepository.of(database.dialect(),
				new Schema(database).hasAscendingPriorities());
		assertDisjoint(database,
				(session) -> triggers
					.lockDue(session, new DueTriggerRepository.JobSelection(Set.of(), List.of(), Set.of()),
							Long.MIN_VALUE, Long.MAX_VALUE, 10)
					.stream()
					.map((due) -> due.trigger().key().getName())
					.toList());
		// Where stock Quartz has run, the runs of a plain job are triggers too.
		if (cluster().rows("LOCKS", "lock_name = 'STATE_ACCESS'") == 0) {
			RunRepository runs = RunRepository.of(database.dialect(),
					new SerializedBlobs(false, getClass().getClassLoader()));
			LaneRepository.Range ten = new LaneRepository.Range(RunState.QUEUED,
					new Lane(job.getKey(), Trigger.DEFAULT_PRIORITY), Lane.Position.START, Long.MAX_VALUE, 10, true);
			assertDisjoint(database,
					(session) -> runs.claim(session, ten, new RunRepository.Claim(1, "node-1", 1, true, null))
						.stream()
						.map(QueuedRun::id)
						.toList());
		}
	}

	private static void assertDisjoint(Database database, SqlWork<List<String>> claimTen) throws Exception {
		database.transaction(Timeouts.SHORT, SqlWork.of((first) -> {
			List<String> taken = claimTen.apply(first);
			assertThat(database.transaction(Timeouts.SHORT, claimTen)).hasSize(10).doesNotContainAnyElementsOf(taken);
		}));
	}

	@Test
	default void deletingAJobWaitsForATriggerThatIsBeingAdded() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report");
		scheduler.addJob(job, false);
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> scheduler.scheduleJob(once("late", job)));
			assertWaitsFor(open, () -> scheduler.deleteJob(job.getKey()));
		}
		assertThat(cluster().rows("JOB_DETAILS") + cluster().rows("TRIGGERS") + detailRows()).isZero();
	}

	@Test
	default void resumingAJobGroupWaitsForATriggerThatIsBeingStoredAsPaused() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report", "held");
		Trigger trigger = hourly("late", "any", job, tomorrow());
		node.scheduler().addJob(job, false);
		node.scheduler().pauseJobs(GroupMatcher.jobGroupEquals("held"));
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> node.scheduler().scheduleJob(trigger));
			assertWaitsFor(open, () -> node.scheduler().resumeJobs(GroupMatcher.jobGroupEquals("held")));
		}
		assertThat(node.state(trigger)).isEqualTo(TriggerState.NORMAL);
	}

	@Test
	default void resumingWaitsForATriggerThatIsBeingStoredAsPaused() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		Trigger trigger = hourly("late", "held", job, tomorrow());
		node.scheduler().pauseTriggers(GroupMatcher.triggerGroupEquals("held"));
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> node.scheduler().scheduleJob(job, trigger));
			assertWaitsFor(open, () -> node.scheduler().resumeTriggers(GroupMatcher.triggerGroupEquals("held")));
		}
		assertThat(node.state(trigger)).isEqualTo(TriggerState.NORMAL);
	}

	@Test
	default void triggerThatIsRescheduledBehindAPauseOfItsGroupStaysPaused() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().scheduleJob(job, hourly("fired", "held", job, tomorrow()));
		OperableTrigger changed = (OperableTrigger) hourly("fired", "held", job, tomorrow());
		changed.setPreviousFireTime(justNow());
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> node.scheduler().pauseTriggers(GroupMatcher.triggerGroupEquals("held")));
			assertWaitsFor(open, () -> node.scheduler().rescheduleJob(changed.getKey(), changed));
		}
		assertThat(node.state(changed)).isEqualTo(TriggerState.PAUSED);
	}

	static QueuedRun run(JobDetail job) {
		return new QueuedRun(RunIds.next(), job.getKey(), justNow().getTime(), Trigger.DEFAULT_PRIORITY,
				new JobDataMap());
	}

	static QueuedRun enqueue(TestNode node, JobDetail job) throws SchedulerException {
		QueuedRun run = run(job);
		node.enqueue(List.of(run));
		return run;
	}

	private static void assertWaitsFor(OpenTransaction open, OpenTransaction.Call call) throws Exception {
		FutureTask<Boolean> waiting = new FutureTask<>(() -> {
			call.run();
			return true;
		});
		new Thread(waiting).start();
		assertThatThrownBy(() -> waiting.get(300, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
		open.commit();
		waiting.get(30, TimeUnit.SECONDS);
	}

}
