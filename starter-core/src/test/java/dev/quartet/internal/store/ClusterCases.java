package dev.quartet.internal.store;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

import dev.quartet.internal.definition.Declarations;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Scheduler;
import org.quartz.Trigger;
import org.quartz.spi.OperableTrigger;

import static dev.quartet.internal.store.Samples.everyType;
import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.timesOf;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.Samples.trigger;
import static dev.quartet.internal.store.Samples.withoutOddSeconds;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Several nodes on one schedule.
 */
interface ClusterCases extends Cases {

	@Test
	default void threeRacingNodesRunEachTimeOnce() throws Exception {
		List<TestNode> nodes = List.of(cluster().startedNode(), cluster().startedNode(), cluster().startedNode());
		Date start = in(Duration.ofMinutes(-1));
		List<OperableTrigger> triggers = new ArrayList<>();
		for (int i = 0; i < 6; i++) {
			JobDetail job = job("job-" + i);
			List<OperableTrigger> ofJob = everyType(job, start, new Date(start.getTime() + 9_500));
			nodes.get(i % 3).scheduler().scheduleJob(job, Set.copyOf(ofJob), false);
			triggers.addAll(ofJob);
		}
		awaitNoTriggers();
		for (OperableTrigger trigger : triggers) {
			assertThat(ledger().timesOf(trigger)).hasSize(10).isEqualTo(timesOf(trigger, null));
		}
		assertThat(cluster().rows("HISTORY", "outcome = 'SUCCEEDED'")).isEqualTo(300);
	}

	@Test
	default void workThatOneNodeHasNoThreadForGoesToTheOthers() throws Exception {
		cluster().threads = 1;
		List<TestNode> nodes = List.of(cluster().startedNode(), cluster().startedNode(), cluster().startedNode());
		JobDetail job = job("report");
		ledger().hold(job);
		nodes.get(0).scheduler().scheduleJob(job, Set.of(once("a", job), once("b", job), once("c", job)), false);
		assertThat(ledger().awaitRuns(3)).map(Ledger.Entry::node)
			.containsExactlyInAnyOrder("node-1", "node-2", "node-3");
	}

	@Test
	default void noOverlapJobLosesNoUpdateAcrossNodes() throws Exception {
		List<TestNode> nodes = List.of(cluster().startedNode(), cluster().startedNode(), cluster().startedNode());
		JobDetail job = statefulJob("counter").getJobBuilder().usingJobData("count", 0).build();
		ledger().when(job,
				(context) -> context.getJobDetail()
					.getJobDataMap()
					.put("count", context.getJobDetail().getJobDataMap().getInt("count") + 1));
		Date start = justNow();
		nodes.get(0)
			.scheduler()
			.scheduleJob(job, Set.copyOf(everyType(job, start, new Date(start.getTime() + 5_500))), false);
		awaitNoTriggers();
		assertThat(ledger().entries()).map((run) -> run.data().get("count"))
			.containsExactlyElementsOf(IntStream.range(0, 30).boxed().toList());
	}

	@Test
	default void onlyOneOfThreeNodesStoresTheSameNewJob() throws Exception {
		JobDetail job = job("report");
		List<Callable<Boolean>> attempts = new ArrayList<>();
		for (int i = 0; i < 3; i++) {
			Scheduler scheduler = cluster().node().scheduler();
			attempts.add(() -> {
				try {
					return scheduler.scheduleJob(job, once("now", job)) != null;
				}
				catch (ObjectAlreadyExistsException lost) {
					return false;
				}
			});
		}
		assertThat(Race.run(attempts)).containsExactlyInAnyOrder(true, false, false);
	}

	@Test
	default void deadNodesRunIsRecoveredOnlyIfItsJobAsks() throws Exception {
		TestNode victim = cluster().node();
		JobDetail recoverable = statefulJob("recoverable").getJobBuilder().requestRecovery().build();
		JobDetail plain = job("plain");
		Trigger trigger = trigger("a", recoverable, justNow()).usingJobData("key", "value").build();
		victim.scheduler().scheduleJob(recoverable, trigger);
		victim.scheduler().scheduleJob(plain, once("b", plain));
		victim.fireOne();
		victim.fireOne();
		victim.crash();
		cluster().update("NODES", "timeout = 1", "instance_name = 'node-1'");

		cluster().startedNode();
		awaitNoTriggers();
		assertThat(ledger().entries()).singleElement().satisfies((run) -> {
			assertThat(run.recovering()).isTrue();
			assertThat(run.scheduledAt()).isEqualTo(trigger.getStartTime().getTime());
			assertThat(run.data()).containsEntry("key", "value")
				.containsEntry(Scheduler.FAILED_JOB_ORIGINAL_TRIGGER_NAME, "a");
		});
		assertThat(cluster().rows("HISTORY", "outcome = 'ABANDONED'")).isEqualTo(2);
		assertThat(cluster().rows("SCHEDULER_STATE")).isOne();
	}

	/** Recovery reads a hundred rows at a time, and passes over those of such a claim. */
	@Test
	default void deadNodesRunIsRecoveredWhileALargeClaimIsUnderWay() throws Exception {
		TestNode busy = cluster().node();
		JobDetail job = job("report");
		Set<Trigger> backlog = new HashSet<>(Set.of(ClaimGate.bait(job)));
		IntStream.range(0, 100).forEach((i) -> backlog.add(once("own-" + i, job)));
		busy.scheduler().scheduleJob(job, backlog, false);
		try (ClaimGate gate = new ClaimGate(busy)) {
			new Thread(() -> eventually().until(() -> !busy.acquire(backlog.size()).isEmpty())).start();
			eventually().until(gate::isReached);
			TestNode victim = cluster().node();
			victim.scheduler().scheduleJob(once("lost", job));
			victim.fireOne();
			victim.crash();
			cluster().update("FIRED_TRIGGERS", "fired_time = fired_time - 60000", "instance_name = 'node-2'");
			cluster().update("NODES", "timeout = 1", "instance_name = 'node-2'");
			eventually().until(() -> cluster().rows("HISTORY", "outcome = 'ABANDONED'") == 1);
			assertThat(cluster().rows("FIRED_TRIGGERS")).isEqualTo(backlog.size());
		}
	}

	@Test
	default void triggersThatNobodyOwnsAreFreedOrDeleted() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler()
			.scheduleJob(job, Set.of(once("ACQUIRED", job), once("BLOCKED", job), once("COMPLETE", job)), false);
		cluster().update("TRIGGERS", "trigger_state = trigger_name", "1 = 1");
		cluster().update("TRIGGERS", "next_fire_time = NULL", "trigger_name = 'COMPLETE'");
		node.scheduler().start();
		awaitNoTriggers();
		assertThat(ledger().entries()).map((run) -> run.trigger().getName())
			.containsExactlyInAnyOrder("ACQUIRED", "BLOCKED");
	}

	@Test
	default void nodeThatShutsDownLeavesNoRows() throws Exception {
		cluster().startedNode().scheduler().shutdown();
		assertThat(cluster().rows("SCHEDULER_STATE") + cluster().rows("NODES")).isZero();
	}

	@Test
	default void declarationIsStoredOnceAndRemovedWhenNoNodeDeclaresIt() throws Exception {
		JobDetail job = job("report");
		Declarations declared = new Declarations(List.of(job), List.of(hourly("hourly", "any", job, tomorrow())),
				Map.of("even", withoutOddSeconds()));
		List<TestNode> old = List.of(cluster().node(), cluster().node());
		for (TestNode node : old) {
			node.engine().declare(declared);
			node.scheduler().start();
		}
		assertThat(cluster().rows("DECLARATIONS")).isEqualTo(3);
		assertThat(cluster().rows("TRIGGERS")).isOne();
		for (TestNode node : old) {
			node.scheduler().shutdown();
		}

		cluster().keepOrphans = Duration.ZERO;
		// One deploy finds the orphans, and the next removes them.
		for (String remaining : List.of("next_fire_time IS NOT NULL", "1 = 1")) {
			TestNode node = cluster().node();
			node.engine().declare(new Declarations(List.of(job), List.of(), Map.of()));
			node.scheduler().start();
			eventually().until(() -> cluster().rows("TRIGGERS", remaining) == 0);
		}
		assertThat(cluster().rows("JOB_DETAILS")).isOne();
	}

	@Test
	default void deployCannotMoveATriggerToAJobThatDoesNotExist() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		Trigger stored = hourly("hourly", "any", job, tomorrow());
		node.scheduler().scheduleJob(job, stored);
		Trigger moved = hourly("hourly", "any", job("misspelt"), tomorrow());
		assertThatThrownBy(() -> node.engine().declare(new Declarations(List.of(), List.of(moved), Map.of())))
			.hasMessageContainingAll("misspelt", "does not exist");
		assertThat(node.scheduler().getTrigger(stored.getKey()).getJobKey()).isEqualTo(job.getKey());
	}

}
