package dev.quartet.logs;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

import dev.quartet.JobContext;
import dev.quartet.LogLine;
import dev.quartet.RunHandle;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.spi.FormerNode;
import dev.quartet.testbed.CommitTrap;
import dev.quartet.testbed.FaultProxy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.Logger;

import static dev.quartet.logs.LoggingNode.patiently;
import static dev.quartet.logs.LoggingNode.succeeded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

/** Logs and the records of nodes through outages, deaths and shutdowns. */
@Tag("extended")
class LogFaultTests {

	private static final String ID = "spring.quartz.properties.org.quartz.scheduler.instanceId=";

	private static final String[] QUICK = { "spring.quartz.properties.org.quartz.jobStore.clusterCheckinInterval=100",
			"quartet.cluster.grace=2s" };

	@RegisterExtension
	final TestApps apps = new TestApps();

	@AutoClose
	private final FaultProxy proxy = FaultProxy.start(apps.database());

	private final CompletableFuture<Logger> logger = new CompletableFuture<>();

	private final Semaphore done = new Semaphore(0);

	@Test
	void loggingGoesOnInAnOutageAndItsEndIsStoredAfterwards() throws Exception {
		LoggingNode node = new LoggingNode(behindProxy().with("quartet.cluster.grace=5m"));
		RunHandle handle = node.start(this::hold);
		Logger log = logger.get(1, TimeUnit.MINUTES);
		proxy.cut();
		IntStream.rangeClosed(1, 50_000).forEach((i) -> log.info("{}", i));
		proxy.restore();
		done.release();
		patiently().ignoreExceptions().until(() -> node.count("QRTZ_LOGS WHERE last_line = 50000") == 1);
		assertThat(node.awaitMessages(succeeded(handle), 50_000)).hasSize(2_000).startsWith("1").endsWith("50000");
	}

	@Test
	void writeWhoseCommitWasNotConfirmedIsStoredOnce() {
		LoggingNode node = new LoggingNode(behindProxy());
		CommitTrap trap = proxy.loseCommitReply("LOG_LINES (run_id");
		String id = node.run((run) -> run.logger().info("once"));
		trap.awaitSprung(Duration.ofMinutes(1));
		node.awaitWriter();
		assertThat(node.awaitMessages(id, 1)).containsExactly("once");
	}

	@Test
	void linesThatTheDatabaseRefusesLeaveAGap() {
		LoggingNode node = new LoggingNode(apps.app());
		node.sql.execute("ALTER TABLE QRTZ_LOG_LINES ADD CHECK (message <> 'refused')");
		String id = node.run((run) -> run.logger().info("refused"));
		node.awaitWriter();
		assertThat(node.awaitLines(id, 1)).isEmpty();
		assertThat(node.log(id).droppedAfter()).isEqualTo(1);
	}

	@Test
	void deadNodeStoresNoLinesAndIsListedWithItsRun() throws Exception {
		LoggingNode victim = new LoggingNode(behindProxy().with(QUICK)
			.with(ID + "victim", "spring.application.version=4.2")
			.customized((builder) -> builder.main(LogFaultTests.class)));
		String id = victim.start(this::hold).id();
		Logger log = logger.get(1, TimeUnit.MINUTES);
		log.info("alive");
		LoggingNode peer = new LoggingNode(apps.app().with(QUICK).with("quartet.node.runs-jobs=false"));
		peer.awaitLines(id, 1);
		proxy.cut();
		log.info("cut off");
		FormerNode dead = patiently().until(peer.local.nodeRecords()::former, (former) -> !former.isEmpty()).get(0);
		assertThat(dead).extracting(FormerNode::id, FormerNode::died, FormerNode::running)
			.containsExactly("victim", true, 1);
		assertThat(dead.profile().applicationVersion()).isEqualTo("4.2");
		assertThat(dead.attempts()).extracting(FormerNode.LostAttempt::runId).containsExactly(id);

		proxy.restore();
		done.release(2);
		patiently().until(() -> peer.local.nodeRecords().profiles().containsKey("victim"));
		peer.awaitWriter();
		assertThat(peer.awaitMessages(id, 1)).containsExactly("alive");
	}

	@Test
	void shutdownStoresTheLastLinesAndIsNoDeath() throws Exception {
		LoggingNode node = new LoggingNode(apps.app().with(ID + "leaver"));
		LoggingNode peer = new LoggingNode(apps.app().with("quartet.node.runs-jobs=false"));
		String id = node.run((run) -> {
			run.logger().info("first");
			// The writer pauses after each write.
			peer.awaitLines(run.runId(), 1);
			run.logger().info("last");
		});
		node.context.close();
		assertThat(peer.log(id).lines()).extracting(LogLine::message).containsExactly("first", "last");
		assertThat(peer.local.nodeRecords().former()).extracting(FormerNode::id, FormerNode::died)
			.containsExactly(tuple("leaver", false));
	}

	@Test
	void logWithoutAHistoryIsPrunedAfterTheLongestRetention() {
		LoggingNode node = new LoggingNode(
				apps.app().with("quartet.history.keep-failures=1s", "quartet.history.keep-successes=1s"));
		String waiting = node.start((run) -> {
			run.logger().info("waits");
			run.sleep("day", Duration.ofDays(1));
		}).id();
		String lost = node.start((run) -> {
			run.logger().info("lost");
			run.sleep("day", Duration.ofDays(1));
		}).id();
		patiently().until(() -> node.count("QRTZ_LOG_LINES") + node.count("QRTZ_RUNS WHERE state <> 'RUNNING'") == 4);
		node.sql.update("DELETE FROM QRTZ_RUNS WHERE run_id = ?::uuid", lost);
		patiently().until(() -> node.count("QRTZ_LOGS") == 1);
		assertThat(node.storedLines(lost)).isZero();
		assertThat(node.storedLines(waiting)).isEqualTo(1);
	}

	@Test
	void logThatIsLockedWhileItsAttemptIsPrunedGoesAfterwards() {
		LoggingNode node = new LoggingNode(apps.app().with("quartet.history.keep-successes=1s"));
		RunHandle handle = node.start((run) -> {
			run.logger().info("line");
			hold(run);
		});
		node.awaitLines(handle.id(), 1);
		node.transaction().executeWithoutResult((status) -> {
			node.sql.queryForList("SELECT 1 FROM QRTZ_LOGS FOR UPDATE");
			done.release();
			patiently().until(() -> node.count("QRTZ_RUNS") == 0 && node.count("QRTZ_HISTORY") == 0);
		});
		patiently().until(() -> node.count("QRTZ_LOGS") + node.count("QRTZ_LOG_LINES") == 0);
	}

	@Test
	void largeLogThatIsLockedHoldsUpNoOther() throws Exception {
		LoggingNode node = new LoggingNode(apps.app().with("quartet.logs.max-size=4MB"));
		String id = node.start(this::hold).id();
		Logger log = logger.get(1, TimeUnit.MINUTES);
		log.info("first");
		node.awaitLines(id, 1);
		String line = "x".repeat(8_000);
		node.transaction().executeWithoutResult((status) -> {
			node.sql.queryForList("SELECT 1 FROM QRTZ_LOGS FOR UPDATE");
			// Well within the writer's pause, so that they make one segment.
			IntStream.range(0, 200).forEach((i) -> log.info(line));
			CompletableFuture.runAsync(node::awaitWriter).join();
		});
		done.release();
		assertThat(node.awaitLines(id, 201)).hasSize(201);
	}

	@Test
	void formerNodesAreBoundedAndStopsPushOutNoDeath() throws Exception {
		LoggingNode node = new LoggingNode(apps.app());
		node.sql.update("""
				INSERT INTO QRTZ_MEMBERSHIPS (sched_name, token, instance_name, ended_at, has_died)
				SELECT 'quartzScheduler', i, i, ? - i * 60000, i > 150 FROM (
				  SELECT generate_series(1, 151) UNION SELECT 8 * 24 * 60) t (i)""", System.currentTimeMillis());
		node.sql.update(
				"INSERT INTO QRTZ_MEMBERSHIPS (sched_name, token, instance_name) VALUES ('quartzScheduler', 't', 'removed')");
		new LoggingNode(apps.app());
		assertThat(node.count("QRTZ_MEMBERSHIPS")).isEqualTo(2 + 100 + 2);
		assertThat(node.local.nodeRecords().former()).filteredOn(FormerNode::died)
			.extracting(FormerNode::id)
			.containsExactly("removed", "151");
	}

	private TestApps.App behindProxy() {
		return apps.withoutDatabase().with(proxy.database().properties());
	}

	private void hold(JobContext run) {
		logger.complete(run.logger());
		done.acquireUninterruptibly();
	}

}
