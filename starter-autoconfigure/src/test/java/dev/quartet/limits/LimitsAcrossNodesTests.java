package dev.quartet.limits;

import java.util.List;
import java.util.Map;

import dev.quartet.LimitType;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.SchedulerException;

import static org.assertj.core.api.Assertions.assertThat;

/** Limits with several nodes, and through deploys. */
@Tag("extended")
class LimitsAcrossNodesTests {

	private final Work work = new Work();

	@RegisterExtension
	final TestApps apps = new TestApps();

	@AfterEach
	void endAllRuns() {
		work.open();
	}

	@Test
	void concurrencyIsTheClustersAndNodeConcurrencyEachNodes() {
		Node node = start("quartet.jobs.free.node-concurrency=1");
		start("quartet.jobs.free.node-concurrency=1");
		node.enqueue(5, (i) -> new Work.Two("two" + i));
		node.enqueue(5, (i) -> new Work.Free("free" + i));
		node.assertStarted("two0", "two1", "free0", "free1");
		assertThat(apps.sql()
			.queryForList("SELECT DISTINCT instance_name FROM QRTZ_RUNS WHERE job_name = 'free' AND state = 'RUNNING'"))
			.hasSize(2);
	}

	@Test
	void changeSurvivesADeployUnlessThatChangesTheSameLimit() {
		Node first = start();
		first.jobs.limits("two").set(LimitType.CONCURRENCY, "7");
		first.jobs.limits("two").set(LimitType.RATE, "100 per minute");
		first.jobs.limits("tenant", "gold").set(LimitType.CONCURRENCY, "9");
		first.context.close();

		Node second = start("quartet.jobs.two.rate=5/s", "quartet.jobs.tenant.partition-concurrency=3");
		assertThat(second.jobs.limits("two").inForce())
			.isEqualTo(Map.of(LimitType.CONCURRENCY, "7", LimitType.RATE, "5/s"));
		assertThat(second.jobs.limits("tenant", "gold").inForce()).isEqualTo(Map.of(LimitType.CONCURRENCY, "9"));
	}

	@Test
	void backlogGetsThePartitionsThatADeployAdds() {
		Node old = start("quartet.node.runs-jobs=false");
		old.enqueue(4, (i) -> new Work.Free("name" + i / 2));
		old.context.close();

		start("quartet.jobs.free.partition-by=name", "quartet.jobs.free.partition-concurrency=1").assertStarted("name0",
				"name1");
	}

	@Test
	void backlogStillRunsWhenADeployRemovesPartitionsAndSequences() {
		Node old = start("quartet.node.runs-jobs=false", "quartet.jobs.free.partition-by=name",
				"quartet.jobs.two.sequence-by=name");
		old.jobs.enqueueAll(
				List.of(new Work.Free("free"), new Work.Free("free"), new Work.Two("two"), new Work.Two("two")));
		old.context.close();

		Node node = start();
		node.assertStarted("free", "free", "two");
		assertThat(node.startAfter("two")).isEqualTo("two");
	}

	@Test
	void scheduleBehindALimitDoesNotPileUp() throws SchedulerException {
		Node node = start("quartet.jobs.tick.every=50ms", "spring.quartz.auto-startup=false");
		node.jobs.queueLimits("partner").set(LimitType.CONCURRENCY, "0");
		node.scheduler.start();
		Node.patiently().until(() -> node.count("QRTZ_HISTORY WHERE outcome = 'SKIPPED'") >= 3);
		assertThat(node.count("QRTZ_RUNS")).isOne();

		node.jobs.queueLimits("partner").reset(LimitType.CONCURRENCY);
		node.assertStarted("tick");
	}

	private Node start(String... properties) {
		return new Node(apps.app().with(properties), work);
	}

}
