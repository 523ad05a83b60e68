package dev.quartet.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.Outcome;
import dev.quartet.faults.Ledger.Visit;
import dev.quartet.faults.Workload.Serial;
import dev.quartet.faults.Workload.Task;
import dev.quartet.testbed.CommitTrap;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.FaultProxy;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.PostgresServer;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.quartz.JobBuilder;
import org.quartz.JobKey;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;

import static dev.quartet.faults.TestCluster.eventually;
import static dev.quartet.faults.Workload.HELD;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class OutageTests {

	@AutoClose
	private final TestCluster cluster = TestCluster.withQuickTimings();

	private final Database database = TestPostgres.newDatabase();

	private final String[] direct = database.properties();

	private final FaultProxy proxy = cluster.own(FaultProxy.start(database));

	private final Observer observer = new Observer(database);

	@Scenario
	void databaseRestartEvictsNobodyAndIsLoggedOnce() throws Exception {
		PostgresServer server = cluster.own(PostgresServer.start());
		Database restarting = server.newDatabase();
		FaultProxy slower = cluster.own(FaultProxy.start(restarting));
		LocalNode late = cluster.embed("late", slower.database().properties(), TestCluster.CRONS);
		JavaProcess early = cluster.fork("early", restarting.properties(), TestCluster.CRONS);
		String run = late.enqueue(new Task(HELD));
		cluster.awaitVisit(run, 1);
		Observer watcher = new Observer(restarting);
		Map<String, Object> memberships = watcher.memberships();

		long from = System.currentTimeMillis();
		slower.cut();
		server.stop();
		Workload.sleep(TestCluster.TIMEOUT.toMillis() + 500);
		server.startAgain();
		watcher.awaitCheckIn("early", System.currentTimeMillis());
		slower.restore();
		Fault restart = new Fault(Fault.Kind.DATABASE_RESTART, "", from, System.currentTimeMillis());

		early.awaitOutput("answering again", TestCluster.PATIENCE);
		assertThat(watcher.memberships()).isEqualTo(memberships);
		assertThat(
				early.output().lines().filter((line) -> line.matches(".* (WARN|ERROR) .*") && !line.contains("hikari")))
			.singleElement()
			.asString()
			.contains("database is not answering");
		cluster.ledger().signal(Workload.RELEASE);
		assertThat(late.awaitOutcomes(run)).containsExactly(Outcome.SUCCEEDED);
		assertThat(watcher.check(cluster.ledger(), List.of(), restart)).isEmpty();
	}

	@Scenario
	void cutOffNodeInterruptsItsNoOverlapRunBeforeAPeerTakesIt() throws Exception {
		assertStopsInTime(proxy::cut);
	}

	@Scenario
	void nodeOnASilentNetworkInterruptsItsNoOverlapRunBeforeAPeerTakesIt() throws Exception {
		assertStopsInTime(proxy::silence);
	}

	@Scenario
	void runsOfAClaimWhoseCommitWasNotAcknowledgedStartExactlyOnce() throws Exception {
		assertRunsOnceDespite(TestCluster.IN_A_CLAIM);
	}

	@Scenario
	void triggersOfAClaimWhoseCommitWasNotAcknowledgedStartExactlyOnce() throws Exception {
		LocalNode node = nodeWithoutPeriodicLooks();
		List<String> triggers = new ArrayList<>(
				fire(node, node.add(JobBuilder.newJob(Workload.Plain.class), "plain"), 20));
		triggers.addAll(fire(node, new JobKey("tick-1"), 1));
		CommitTrap trap = proxy.loseCommitReply(TestCluster.IN_A_FIRING);

		node.resume();

		assertThat(observer.check(cluster.ledger(), List.of())).isEmpty();
		assertThat(trap.isSprung()).isTrue();
		assertThat(cluster.ledger().visits()).extracting(Visit::run)
			.containsExactlyInAnyOrderElementsOf(observer.runsOf(triggers));
	}

	@Scenario
	void runsWhoseCompletionWasNotAcknowledgedAreNeitherRepeatedNorStuck() throws Exception {
		assertRunsOnceDespite(TestCluster.IN_A_COMPLETION);
	}

	@Scenario
	void atMostOnceRunsThatANodeHadOnlyReservedStartElsewhere() throws Exception {
		LocalNode peer = cluster.embed("peer", direct).standBy();
		cluster.embed("victim", proxy.database().properties(), TestCluster.THREADS + "=2");
		JobKey job = peer.add(JobBuilder.newJob(Workload.Quick.class), Traffic.AT_MOST_ONCE);
		CommitTrap start = proxy.silenceBeforeCommit("SET state = 'EXECUTING'");
		List<String> triggers = new ArrayList<>();
		eventually().until(() -> {
			triggers.addAll(fire(peer, job, 50));
			return start.isSprung();
		});
		assertThat(observer.count("qrtz_fired_triggers WHERE state = 'RESERVED'")).isPositive();

		peer.resume();

		assertThat(observer.check(cluster.ledger(), List.of())).isEmpty();
		assertThat(cluster.ledger().visits()).extracting(Visit::run)
			.containsExactlyInAnyOrderElementsOf(observer.runsOf(triggers));
		proxy.restore();
	}

	@Scenario
	void checkInGoesOnWhileThePoolIsExhausted() throws Exception {
		LocalNode node = cluster.embed("starved", direct);
		String run = node.enqueue(new Serial(HELD));
		cluster.awaitVisit(run, 1);
		cluster.embed("peer", direct);
		Map<String, Object> memberships = observer.memberships();
		HikariDataSource pool = node.context()
			.getBeansOfType(HikariDataSource.class)
			.values()
			.stream()
			.filter((candidate) -> "quartet".equals(candidate.getPoolName()))
			.findFirst()
			.orElseThrow();

		// The node keeps two connections to itself: for check-ins and for listening.
		for (int taken = 2; taken < pool.getMaximumPoolSize(); taken++) {
			cluster.own(pool.getConnection());
		}
		observer.awaitTimeoutOf("starved");

		assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isEqualTo(pool.getMaximumPoolSize());
		assertThat(observer.memberships()).isEqualTo(memberships);
		assertThat(cluster.ledger().visits(run)).extracting(Visit::end).containsExactly((Long) null);
	}

	@Scenario
	void shutdownDoesNotWaitForADatabaseThatIsGone() {
		LocalNode node = cluster.embed("node", proxy.database().properties(), "quartet.cluster.grace=1m");

		proxy.cut();
		long start = System.nanoTime();
		node.context().close();

		// The pool alone would wait 30 s for a connection.
		assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Duration.ofSeconds(25));
	}

	private void assertStopsInTime(Runnable fault) throws Exception {
		LocalNode peer = cluster.embed("peer", direct).standBy();
		cluster.embed("victim", proxy.database().properties());
		Object membership = observer.memberships().get("victim");
		String serial = peer.enqueue(new Serial(HELD));
		String task = peer.enqueue(new Task(HELD));
		cluster.awaitVisit(serial, 1);
		cluster.awaitVisit(task, 1);
		peer.resume();

		fault.run();
		Visit takeover = cluster.awaitVisit(serial, 2);
		Visit first = cluster.awaitVisit(serial, 1);
		assertThat(first.interrupted()).isTrue();
		assertThat(first.end()).isLessThan(takeover.start());
		cluster.awaitVisit(task, 2);
		assertThat(cluster.awaitVisit(task, 1).end()).as("a run that may overlap goes on").isNull();

		proxy.restore();
		assertThat(cluster.awaitReturn(task, 1).interrupted()).isTrue();
		observer.awaitRejoin("victim", membership);
		assertThat(peer.awaitOutcomes(serial)).containsExactly(Outcome.ABANDONED, Outcome.SUCCEEDED);
		assertThat(peer.awaitOutcomes(task)).containsExactly(Outcome.ABANDONED, Outcome.SUCCEEDED);
	}

	private void assertRunsOnceDespite(String statement) throws Exception {
		LocalNode node = nodeWithoutPeriodicLooks();
		node.add(JobBuilder.newJob(Workload.PlainSerial.class), "plain-serial");
		List<String> runs = new ArrayList<>(
				List.of(node.jobs().trigger("plain-serial").id(), node.jobs().trigger("plain-serial").id()));
		node.jobs().enqueueAll(Collections.nCopies(140, new Task(0))).forEach((run) -> runs.add(run.id()));

		CommitTrap trap = proxy.loseCommitReply(statement);
		node.resume();

		assertThat(observer.check(cluster.ledger(), runs)).isEmpty();
		assertThat(trap.isSprung()).isTrue();
		assertThat(cluster.ledger().visits()).hasSameSizeAs(runs);
	}

	private LocalNode nodeWithoutPeriodicLooks() throws Exception {
		// With these settings, no periodic look can make up for one that was missed.
		return cluster
			.embed("node", proxy.database().properties(), TestCluster.THREADS + "=150", TestCluster.CHECK_IN + "=30s",
					"quartet.cluster.poll-interval=10m")
			.standBy();
	}

	/** Stores triggers that are due at once, and returns their names. */
	private static List<String> fire(LocalNode node, JobKey job, int count) throws SchedulerException {
		Set<Trigger> triggers = Stream.<Trigger>generate(() -> TriggerBuilder.newTrigger().build())
			.limit(count)
			.collect(Collectors.toSet());
		node.scheduler().scheduleJob(node.scheduler().getJobDetail(job), triggers, true);
		return triggers.stream().map((trigger) -> trigger.getKey().getName()).toList();
	}

}
