package dev.quartet.internal.store;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.Scheduler;

import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class StandbyTests {

	@Test
	void startThatOverlapsAShutdownFiresNothing() throws Exception {
		try (TestDatabase database = new TestDatabase(
				new dev.quartet.testbed.Database("jdbc:h2:mem:late-start", "sa", ""));
				TestCluster cluster = new TestCluster(database)) {
			TestNode node = cluster.startedNode();
			JobDetail job = job("report");
			CountDownLatch gate = cluster.ledger().hold(job);
			node.scheduler().scheduleJob(job, once("running", job));
			cluster.ledger().awaitRuns(1);
			node.scheduler().shutdown(false);

			node.engine().store().schedulerResumed();
			cluster.node().scheduler().scheduleJob(once("later", job));

			eventually().during(Duration.ofSeconds(1)).until(() -> cluster.ledger().entries().size() == 1);
			gate.countDown();
		}
	}

	@Test
	void standbyThatBeginsWhileAllThreadsAreBusyFiresNothing() throws Exception {
		try (TestDatabase database = new TestDatabase(
				new dev.quartet.testbed.Database("jdbc:h2:mem:standby", "sa", ""));
				TestCluster cluster = new TestCluster(database)) {
			cluster.threads = 1;
			TestNode node = cluster.node();
			Scheduler scheduler = node.scheduler();
			JobDetail job = job("report");
			CountDownLatch gate = cluster.ledger().hold(job);
			scheduler.scheduleJob(job, Set.of(once("a", job), once("b", job)), false);
			scheduler.start();
			cluster.ledger().awaitRuns(1);

			scheduler.standby();
			gate.countDown();
			eventually().during(Duration.ofMillis(300)).until(() -> node.engine().activeRuns().all().isEmpty());

			assertThat(cluster.ledger().entries()).hasSize(1);
			scheduler.start();
			cluster.ledger().awaitRuns(2);
		}
	}

}
