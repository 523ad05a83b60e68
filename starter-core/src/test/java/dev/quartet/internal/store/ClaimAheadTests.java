package dev.quartet.internal.store;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.function.IntFunction;

import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.TriggerKey;

import org.springframework.test.util.ReflectionTestUtils;

import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.trigger;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Claiming beyond the free threads. The tests stand in for Quartz's loop, while the node
 * refills its reserve in the background.
 */
class ClaimAheadTests {

	@AutoClose
	private static final TestDatabase database = new TestDatabase(TestPostgres.newDatabase());

	@AutoClose
	private final TestCluster cluster = new TestCluster(database);

	private final JobDetail job = job("report");

	@Test
	void atMostOnceRunIsMarkedAsStartedOnlyForAFreeThread() throws Exception {
		TestNode node = nodeWhoseJobsTake(Duration.ofNanos(1_000));
		JobDetail recoverable = job("recoverable").getJobBuilder().requestRecovery().build();
		node.scheduler().addJob(recoverable, false);
		schedule(node, 40, (i) -> (i % 4 == 3) ? job : recoverable);
		List<List<ActiveRun>> batches = new ArrayList<>();
		eventually().until(() -> {
			batches.add(node.parts().claimNow(1));
			return batches.stream().flatMap(List::stream).map((run) -> run.claim().origin()).distinct().count() == 40;
		});
		assertThat(batches).anyMatch((batch) -> batch.size() > 1);
		assertThat(batches.stream().flatMap((batch) -> batch.stream().skip(1))).as("runs that wait for the thread")
			.map(ActiveRun::job)
			.containsOnly("recoverable");
	}

	/** Five of these runs make a batch of 25 ms. */
	@Test
	void nodeHoldsAtMostTwoBatchesAhead() throws Exception {
		TestNode node = nodeWhoseJobsTake(Duration.ofMillis(5));
		schedule(node, 60, (i) -> job);
		List<Long> held = new ArrayList<>();
		eventually().until(() -> {
			for (ActiveRun run : node.parts().claimNow(1)) {
				node.complete(run.bundle(), CompletedExecutionInstruction.NOOP);
				held.add(node.engine().activeRuns().all().stream().filter((other) -> !other.hasEnded()).count());
			}
			return held.size() == 20;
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

	private TestNode nodeWhoseJobsTake(Duration time) throws SchedulerException {
		cluster.threads = 1;
		TestNode node = cluster.node();
		ReflectionTestUtils.invokeMethod(ReflectionTestUtils.getField(node.parts().runner(), "durations"), "record",
				job, time.toNanos());
		node.scheduler().addJob(job, false);

		return node;
	}

	private static void schedule(TestNode node, int runs, IntFunction<JobDetail> jobs) throws SchedulerException {
		long start = justNow().getTime();
		for (int i = 0; i < runs; i++) {
			node.scheduler().scheduleJob(trigger("run-" + i, jobs.apply(i), new Date(start + i)).build());
		}
	}

}
