package dev.quartet.internal.store;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.jdbc.Connections;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.TriggerKey;

import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.Assert;

import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.trigger;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Claiming beyond the free threads.
 */
class ClaimAheadTests {

	@AutoClose
	private static final TestDatabase database = new TestDatabase(TestPostgres.newDatabase());

	@AutoClose
	private final TestCluster cluster = new TestCluster(database);

	private final JobDetail job = job("report");

	@BeforeEach
	void useOneThread() {
		cluster.threads = 1;
	}

	@Test
	void atMostOnceRunIsMarkedAsStartedOnceItHasAThreadAndNoSooner() throws Exception {
		cluster.threads = 3;
		assertRunsStartMarked(nodeWhoseJobsTake(Duration.ofNanos(1_000)), () -> true);
	}

	@Test
	void atMostOnceRunWhoseMarkFailsReturnsToTheQueue() throws Exception {
		AtomicBoolean failed = new AtomicBoolean();
		Breakpoint pool = new Breakpoint(database.pool());
		pool.stopBefore((statement) -> {
			Assert.state(!statement.contains("SET state = 'EXECUTING'") || failed.getAndSet(true),
					"The first mark fails");
			return false;
		});
		cluster.connections = new Connections(pool, database.connections().poolSize(), null);

		assertRunsStartMarked(nodeWhoseJobsTake(Duration.ofNanos(1_000)), failed::get);
	}

	/** A row that stayed would be listed as abandoned, though its run never started. */
	@Test
	void rowIsDeletedEvenIfItsMarkCommitsDuringTheDeletion() throws Exception {
		TestNode node = nodeWhoseJobsTake(Duration.ofSeconds(1));
		schedule(node, 1, job);
		ActiveRun run = eventually().until(() -> node.parts().claimNow(1), (runs) -> !runs.isEmpty()).get(0);
		Database store = new Database(database.connections(), cluster.name(), cluster.tablePrefix);

		try (OpenTransaction mark = new OpenTransaction(cluster);
				OpenTransaction thread = new OpenTransaction(cluster)) {
			mark.run(() -> cluster.update("FIRED_TRIGGERS", "state = 'EXECUTING'", "TRUE"));
			Future<Set<String>> deleted = thread.start(() -> store.transaction(Timeouts.LONG,
					(session) -> FiredTriggerRepository.delete(session, List.of(run.claim()))));
			eventually().until(() -> !database.sql()
				.queryForList(
						"SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'")
				.isEmpty());
			mark.commit();

			assertThat(deleted.get()).containsExactly(run.claim().id());
		}
		run.handBack();
	}

	/** Five of these runs make a batch of 25 ms. */
	@Test
	void nodeHoldsAtMostTwoBatchesAhead() throws Exception {
		TestNode node = nodeWhoseJobsTake(Duration.ofMillis(5));
		schedule(node, 60, job);
		List<Long> held = new ArrayList<>();
		eventually().until(() -> {
			for (ActiveRun run : node.parts().claimNow(1)) {
				node.complete(run.bundle(), CompletedExecutionInstruction.NOOP);
				held.add(node.engine().activeRuns().all().stream().filter((other) -> !other.hasEnded()).count());
			}
			return held.size() >= 20;
		});
		assertThat(Collections.max(held)).isBetween(1L, 10L);
	}

	@Test
	void standbyHandsBackAPrefetchThatIsUnderWayAndClaimsNothingMore() throws Exception {
		TestNode node = nodeWhoseJobsTake(Duration.ofNanos(1_000));

		node.scheduler()
			.scheduleJob(trigger("first", job, in(Duration.ofDays(-1)))
				.withSchedule(SimpleScheduleBuilder.simpleSchedule().withMisfireHandlingInstructionIgnoreMisfires())
				.build());
		node.scheduler().scheduleJob(ClaimGate.bait(job));
		try (ClaimGate gate = new ClaimGate(node)) {
			node.scheduler().start();
			eventually().until(gate::isReached);
			node.scheduler().scheduleJob(once("later", job));
			node.scheduler().standby();
		}

		eventually().until(() -> cluster.rows("FIRED_TRIGGERS") == 0);
		assertThat(cluster.rows("TRIGGERS", "trigger_state = 'WAITING'") + cluster.rows("RUNS", "state = 'QUEUED'")
				+ cluster.ledger().entries().size())
			.isEqualTo(3);
		assertThat(cluster.ledger().entries()).as("only the first run may have started").hasSizeLessThan(2);
		assertThat(node.scheduler().checkExists(new TriggerKey("later"))).as("never claimed").isTrue();
	}

	/**
	 * Runs rounds of triggers until some run has started while others were prefetched,
	 * and the condition holds.
	 */
	private void assertRunsStartMarked(TestNode node, BooleanSupplier done) throws SchedulerException {
		Queue<Start> starts = new ConcurrentLinkedQueue<>();
		cluster.ledger().when(job, (context) -> {
			List<String> reserved = attemptsInState("RESERVED");
			long marked = attemptsInState("EXECUTING").stream()
				.map(node.engine().activeRuns()::get)
				.filter((run) -> run != null && !run.hasEnded())
				.count();
			starts.add(new Start(reserved.contains(context.getFireInstanceId()), reserved.size(), marked));
			expect(node, Duration.ofNanos(1_000));
		});

		eventually().until(() -> {
			int before = starts.size();
			node.scheduler().standby();
			schedule(node, 30, job);
			node.scheduler().start();
			eventually()
				.until(() -> cluster.rows("TRIGGERS") + cluster.rows("RUNS") + cluster.rows("FIRED_TRIGGERS") == 0);
			assertThat(starts).hasSize(before + 30);
			return starts.stream().anyMatch((start) -> start.reservedRuns() > 0) && done.getAsBoolean();
		});

		assertThat(starts).noneMatch(Start::wasReserved).allMatch((start) -> start.markedRuns() <= cluster.threads);
	}

	private List<String> attemptsInState(String state) {
		return database.sql()
			.queryForList("SELECT entry_id FROM qrtz_fired_triggers WHERE sched_name = ? AND state = ?", String.class,
					cluster.name(), state);
	}

	private TestNode nodeWhoseJobsTake(Duration time) throws SchedulerException {
		TestNode node = cluster.node();
		expect(node, time);
		node.scheduler().addJob(job, false);
		return node;
	}

	/** Replaces what the node has measured, since a busy machine makes any job slow. */
	private void expect(TestNode node, Duration time) {
		Object durations = ReflectionTestUtils.getField(node.parts().runner(), "durations");
		for (int i = 0; i < 200; i++) {
			ReflectionTestUtils.invokeMethod(durations, "record", job, time.toNanos());
		}
	}

	private static void schedule(TestNode node, int runs, JobDetail job) throws SchedulerException {
		long start = justNow().getTime();
		for (int i = 0; i < runs; i++) {
			node.scheduler().scheduleJob(trigger("run-" + i, job, new Date(start + i)).build());
		}
	}

	/** What a job saw in the tables at its start. */
	private record Start(boolean wasReserved, int reservedRuns, long markedRuns) {
	}

}
