package dev.quartet.faults;

import java.time.Instant;
import java.util.List;
import java.util.Map;

import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.faults.Ledger.Visit;
import dev.quartet.faults.Workload.Serial;
import dev.quartet.faults.Workload.Stubborn;
import dev.quartet.faults.Workload.Task;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.quartz.JobBuilder;
import org.quartz.JobKey;

import static dev.quartet.faults.Workload.HELD;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class DefaultTimingTests {

	@AutoClose
	private final TestCluster cluster = TestCluster.withDefaultTimings();

	private final Database database = TestPostgres.newDatabase();

	private final String[] direct = database.properties();

	private final Observer observer = new Observer(database);

	@Scenario
	void pauseOfSevenSecondsEvictsNobodyAndADeathIsRecoveredWithinTen() throws Exception {
		LocalNode peer = cluster.embed("peer", direct).standBy();
		JavaProcess victim = cluster.fork("victim", direct);
		String run = peer.enqueue(new Serial(HELD));
		cluster.awaitVisit(run, 1);
		peer.resume();
		Map<String, Object> memberships = observer.memberships();

		victim.freeze();
		Workload.sleep(7_000);
		victim.thaw();
		observer.awaitCheckIn("victim", System.currentTimeMillis() + 1_000);
		assertThat(observer.memberships()).isEqualTo(memberships);
		assertThat(cluster.ledger().visits(run)).extracting(Visit::end).containsExactly((Long) null);

		victim.kill();
		long killedAt = System.currentTimeMillis();
		assertThat(cluster.awaitVisit(run, 2).start() - killedAt).isLessThan(10_000);
	}

	@Scenario
	void triggerThatComesDueAfterANodeFrozeIsOnTimeElsewhere() throws Exception {
		LocalNode peer = cluster.embed("peer", direct).standBy();
		JavaProcess victim = cluster.fork("victim", direct);
		String run = peer.jobs().schedule(new Task(0), Instant.now().plusSeconds(6)).id();
		// The victim has now looked at the queue with that run in it.
		peer.awaitEnd(peer.enqueue(new Task(0)));

		victim.freeze();
		peer.resume();

		Visit visit = cluster.awaitVisit(run, 1);
		assertThat(visit.node()).isEqualTo("peer");
		assertThat(visit.lateness()).isBetween(0L, 2_000L);
	}

	@Scenario
	void sigtermDrainsBeforeBeansCloseAndThenHandsOverAtOnce() throws Exception {
		LocalNode peer = cluster.embed("peer", direct).standBy();
		JavaProcess victim = cluster.fork("victim", direct, "spring.lifecycle.timeout-per-shutdown-phase=6s");
		String finishing = peer.enqueue(new Stubborn("draining"));
		String endless = peer.enqueue(new Serial(HELD));
		cluster.awaitVisit(finishing, 1);
		cluster.awaitVisit(endless, 1);

		victim.terminate();
		victim.awaitOutput("paused.", TestCluster.PATIENCE);
		long drainingAt = System.currentTimeMillis();
		cluster.ledger().signal("draining");
		victim.awaitExit(TestCluster.PATIENCE);

		Visit interrupted = cluster.awaitReturn(endless, 1);
		assertThat(interrupted.interrupted()).isTrue();
		assertThat(interrupted.end() - drainingAt).isLessThan(6_000);
		assertThat(Long.parseLong(cluster.ledger().notes("closed").get(0))).isGreaterThanOrEqualTo(interrupted.end());
		assertThat(peer.awaitOutcomes(finishing)).containsExactly(Outcome.SUCCEEDED);
		assertThat(observer.memberships()).containsOnlyKeys("peer");
		String enqueuedWhileDraining = cluster.ledger().notes("accepted").get(0);
		for (String run : List.of(endless, enqueuedWhileDraining)) {
			assertThat(peer.jobs().find(run).orElseThrow().state()).isEqualTo(Run.State.QUEUED);
		}
		peer.resume();
		assertThat(peer.awaitOutcomes(endless)).containsExactly(Outcome.ABANDONED, Outcome.SUCCEEDED);
		assertThat(cluster.awaitVisit(enqueuedWhileDraining, 1).node()).isEqualTo("peer");
	}

	@Scenario
	void runNowFromANodeThatRunsNoJobsStartsWithoutWaitingForAPoll() throws Exception {
		cluster.embed("worker", direct);
		LocalNode caller = cluster.embed("caller", direct, TestCluster.IDLE);
		JobKey job = caller.add(JobBuilder.newJob(Workload.Plain.class), "report");

		for (int call = 1; call <= 11; call++) {
			caller.scheduler().triggerJob(job);
			cluster.awaitReturn("report", call);
		}

		List<Visit> visits = cluster.ledger().visits();
		assertThat(visits).extracting(Visit::node).containsOnly("worker");
		List<Long> lateness = visits.stream().map(Visit::lateness).sorted().toList();
		System.out.println("Milliseconds from call to start: " + lateness);
		assertThat(lateness.get(5)).isLessThan(500);
	}

}
