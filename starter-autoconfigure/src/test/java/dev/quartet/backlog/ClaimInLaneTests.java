package dev.quartet.backlog;

import java.time.Duration;
import java.util.List;

import dev.quartet.Attempt;
import dev.quartet.LimitType;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.RunFilter;
import dev.quartet.RunHandle;
import dev.quartet.spi.Backlog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A run that a claim has left in its lane, and that turns out to be slow, is a running
 * run like any other.
 */
@Tag("extended")
class ClaimInLaneTests {

	private static final int BACKLOG = 2_000;

	private static final RunFilter QUICK = RunFilter.all().job("quick");

	@RegisterExtension
	final Node node = new Node();

	private RunHandle held;

	/**
	 * A busy machine may make the job look slow, and so this may take several backlogs.
	 */
	@BeforeEach
	void holdTheLastRunOfABacklog() {
		node.start(Store.POSTGRESQL, 10, "spring.quartz.properties.org.quartz.jobStore.clusterCheckinInterval=200");
		Node.patiently().pollInSameThread().until(() -> {
			if (held != null) {
				node.jobs.cancel(held.id());
				held.completion().join();
			}
			int before = node.work.starts().size();
			held = node.enqueue(BACKLOG, (i) -> new Work.Quick((i == BACKLOG - 1) ? Work.Quick.HELD : 0))
				.get(BACKLOG - 1);
			node.awaitStarts(before + 1);
			Node.patiently().until(() -> node.count("QRTZ_RUNS") == 1);
			return node.count("QRTZ_RUNS WHERE state = 'RUNNING' AND index_state = 'QUEUED'") == 1;
		});
	}

	@Test
	void itIsListedAndCountedAsRunningUntilItEnds() throws Exception {
		assertThat(node.jobs.find(held.id()).orElseThrow().state()).isEqualTo(Run.State.RUNNING);
		assertThat(idsOf(QUICK.state(Run.State.RUNNING))).containsExactly(held.id());
		assertThat(idsOf(QUICK.state(Run.State.RUNNING, Run.State.QUEUED))).containsExactly(held.id());
		assertThat(idsOf(QUICK.state(Run.State.QUEUED))).isEmpty();
		assertThat(node.local.cluster().backlog()).extracting(Backlog::due, Backlog::running).containsExactly(0, 1);

		node.work.endAll();
		assertThat(outcomes()).containsExactly(Outcome.SUCCEEDED);
		Node.patiently().until(() -> node.count("QRTZ_CLAIMS") == 0);
	}

	@Test
	void aCancelOfRunningRunsStopsIt() {
		assertThat(node.jobs.cancelAll(QUICK.state(Run.State.QUEUED))).isZero();
		assertThat(node.jobs.cancelAll(QUICK.state(Run.State.RUNNING))).isOne();
		assertThat(outcomes()).containsExactly(Outcome.CANCELLED);
	}

	@Test
	void itHoldsAPermitOfALimitThatIsSetLater() {
		node.jobs.limits("quick").set(LimitType.CONCURRENCY, "1");
		RunHandle next = node.jobs.enqueue(new Work.Quick(0));
		node.jobs.trigger("tick").completion().join();
		node.jobs.trigger("tick").completion().join();
		assertThat(node.jobs.find(next.id()).orElseThrow().state()).isEqualTo(Run.State.QUEUED);

		node.work.endAll();
		assertThat(next.completion()).succeedsWithin(Duration.ofMinutes(1));
	}

	@Test
	void itRunsAgainAfterItsNodeIsEvicted() {
		int before = node.work.starts().size();
		node.sql().update("DELETE FROM QRTZ_SCHEDULER_STATE");
		node.awaitStarts(before + 1);

		node.work.endAll();
		assertThat(outcomes()).containsExactly(Outcome.ABANDONED, Outcome.SUCCEEDED);
		Node.patiently().until(() -> node.count("QRTZ_CLAIMS") == 0);
	}

	@Test
	void aClaimThatNobodyHasDeletedGoesInTheEnd() {
		node.sql().update("UPDATE QRTZ_RUNS SET stays_in_lane = FALSE");
		Node.patiently().until(() -> node.count("QRTZ_CLAIMS") == 0);
		assertThat(idsOf(QUICK.state(Run.State.RUNNING))).containsExactly(held.id());
	}

	private List<String> idsOf(RunFilter filter) {
		return node.jobs.findAll(filter).runs().stream().map(Run::id).toList();
	}

	private List<Outcome> outcomes() {
		assertThat(held.completion()).succeedsWithin(Duration.ofMinutes(1));
		return node.jobs.find(held.id()).orElseThrow().attempts().stream().map(Attempt::outcome).toList();
	}

}
