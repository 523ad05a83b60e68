package dev.quartet.store;

import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.Scheduler;

import static dev.quartet.store.Samples.job;
import static dev.quartet.store.Samples.once;
import static dev.quartet.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

class MemoryStandbyTests {

	/** Quartz's loop forgets a signal that came while it was waiting for a thread. */
	@Test
	void firesNothingDuringAStandbyThatTheLoopHasMissed() throws Exception {
		try (TestCluster cluster = new TestCluster(null)) {
			cluster.threads = 1;
			TestNode node = cluster.nodeInMemory();
			Scheduler scheduler = node.scheduler();
			JobDetail job = job("report");
			CountDownLatch gate = cluster.ledger().hold(job);
			scheduler.scheduleJob(job, Set.of(once("a", job), once("b", job)), false);
			scheduler.start();
			cluster.ledger().awaitRuns(1);
			Thread loop = loopOf(cluster);
			eventually().until(() -> isIn(loop, "blockForAvailableThreads"));

			scheduler.standby();
			gate.countDown();
			eventually().until(() -> isIn(loop, "wait") && node.engine().execution().runs().all().isEmpty());
			assertThat(cluster.ledger().entries()).hasSize(1);

			scheduler.start();
			cluster.ledger().awaitRuns(2);
		}
	}

	private static Thread loopOf(TestCluster cluster) {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> thread.getName().equals(cluster.name() + "_QuartzSchedulerThread"))
			.findAny()
			.orElseThrow();
	}

	private static boolean isIn(Thread thread, String method) {
		return Stream.of(thread.getStackTrace()).anyMatch((frame) -> frame.getMethodName().equals(method));
	}

}
