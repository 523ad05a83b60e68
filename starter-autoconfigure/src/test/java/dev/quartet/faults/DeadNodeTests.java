package dev.quartet.faults;

import java.util.List;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.faults.Ledger.Visit;
import dev.quartet.faults.Workload.Fatal;
import dev.quartet.faults.Workload.Serial;
import dev.quartet.faults.Workload.Stubborn;
import dev.quartet.faults.Workload.Task;
import dev.quartet.testbed.CommitTrap;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.FaultProxy;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.quartz.JobBuilder;

import static dev.quartet.faults.TestCluster.eventually;
import static dev.quartet.faults.Workload.HELD;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class DeadNodeTests {

	@AutoClose
	private final TestCluster cluster = TestCluster.withQuickTimings();

	private final Database database = TestPostgres.newDatabase();

	private final String[] direct = database.properties();

	private final Observer observer = new Observer(database);

	@Scenario
	void killedNodesRunsStartAgainOrAreListedAsAbandoned() throws Exception {
		LocalNode peer = cluster.embed("peer", direct).standBy();
		JavaProcess victim = cluster.fork("victim", direct);
		peer.add(held(), "default");
		peer.add(held().requestRecovery(), "recoverable");
		String atMostOnce = peer.jobs().trigger("default").id();
		List<String> recoverable = List.of(peer.jobs().trigger("recoverable").id(), peer.enqueue(new Task(HELD)));
		eventually().until(() -> cluster.ledger().visits().size() == 3);

		victim.kill();
		peer.resume();

		for (String run : recoverable) {
			assertThat(peer.awaitOutcomes(run)).containsExactly(Outcome.ABANDONED, Outcome.SUCCEEDED);
			assertThat(cluster.ledger().visits(run)).extracting(Visit::node).containsExactly("victim", "peer");
		}
		assertThat(peer.awaitOutcomes(atMostOnce)).containsExactly(Outcome.ABANDONED);
		assertThat(cluster.ledger().visits(atMostOnce)).hasSize(1);
	}

	@Scenario
	void frozenNodeThatWakesAfterATakeoverChangesNothingAndRejoins() throws Exception {
		LocalNode peer = cluster.embed("peer", direct, TestCluster.CRONS).standBy();
		JavaProcess victim = cluster.fork("victim", direct, TestCluster.CRONS);
		Object membership = observer.memberships().get("victim");
		String serial = peer.enqueue(new Serial(HELD));
		String task = peer.enqueue(new Task(HELD));
		String stubborn = peer.enqueue(new Stubborn("rejoined"));
		List<String> lost = List.of(serial, task, stubborn);
		lost.forEach((run) -> cluster.awaitVisit(run, 1));

		long frozenAt = System.currentTimeMillis();
		victim.freeze();
		peer.resume();
		lost.forEach(peer::awaitEnd);
		cluster.awaitVisit(peer.enqueue(new Serial(HELD)), 1);
		String blocked = peer.enqueue(new Serial(0));
		victim.thaw();
		Fault freeze = new Fault(Fault.Kind.FREEZE, "victim", frozenAt, System.currentTimeMillis());

		assertThat(cluster.awaitReturn(serial, 1).interrupted()).isTrue();
		assertThat(cluster.awaitReturn(task, 1).interrupted()).isTrue();
		observer.awaitRejoin("victim", membership);
		cluster.ledger().signal("rejoined");
		cluster.awaitReturn(stubborn, 1);
		assertThat(cluster.ledger().notes("refused")).hasSize(1);
		assertThat(cluster.ledger().notes("accepted")).isEmpty();
		victim.awaitOutput(stubborn, TestCluster.PATIENCE);

		peer.standBy();
		assertThat(cluster.awaitReturn(peer.enqueue(new Task(0)), 1).node()).isEqualTo("victim");
		assertThat(cluster.ledger().visits(blocked)).isEmpty();
		cluster.ledger().signal(Workload.RELEASE);
		assertThat(observer.check(cluster.ledger(), List.of(blocked), freeze)).isEmpty();
		lost.forEach(
				(run) -> assertThat(peer.awaitOutcomes(run)).containsExactly(Outcome.ABANDONED, Outcome.SUCCEEDED));
	}

	@Scenario
	void nodeFrozenInsideAClaimHoldsOnlyItsOwnRowsAndOnlyUntilTheTakeover() throws Exception {
		FaultProxy proxy = cluster.own(FaultProxy.start(database));
		LocalNode peer = cluster.embed("peer", direct).standBy();
		JavaProcess victim = cluster.fork("victim", proxy.database().properties());
		CommitTrap claim = proxy.silenceBeforeCommit(TestCluster.IN_A_CLAIM);
		String locked = peer.enqueue(new Serial(0));
		claim.awaitSprung(TestCluster.PATIENCE);
		victim.freeze();
		long frozenAt = System.currentTimeMillis();
		peer.resume();

		Visit other = cluster.awaitVisit(peer.enqueue(new Task(0)), 1);
		Visit freed = cluster.awaitVisit(locked, 1);

		assertThat(other.start()).isLessThan(freed.start());
		// Without the eviction, the server would end the transaction only after 8 s.
		assertThat(freed.start() - frozenAt).isLessThan(7_500);
		assertThat(peer.awaitOutcomes(locked)).containsExactly(Outcome.SUCCEEDED);
	}

	@Scenario
	void jobThatHaltsItsNodeIsGivenUp() throws Exception {
		assertIsGivenUp(new Fatal(false));
	}

	@Scenario
	void jobThatCallsSystemExitIsGivenUp() throws Exception {
		assertIsGivenUp(new Fatal(true));
	}

	private void assertIsGivenUp(Fatal fatal) throws Exception {
		String[] settings = { "quartet.cluster.max-recoveries=1", "spring.lifecycle.timeout-per-shutdown-phase=1s" };
		LocalNode peer = cluster.embed("peer", direct, settings).standBy();
		String run = peer.enqueue(fatal);

		for (String victim : List.of("first", "second")) {
			cluster.own(cluster.process(victim, direct, settings).start()).awaitExit(TestCluster.PATIENCE);
		}

		List<Attempt> attempts = peer.awaitEnd(run);
		assertThat(attempts).extracting(Attempt::outcome).containsExactly(Outcome.ABANDONED, Outcome.ABANDONED);
		assertThat(attempts.get(1).error()).contains("given up after 1 recoveries");
		assertThat(cluster.ledger().visits(run)).extracting(Visit::node).containsExactly("first", "second");
	}

	private static JobBuilder held() {
		return JobBuilder.newJob(Workload.Plain.class).usingJobData(Workload.MILLIS, HELD);
	}

}
