package dev.quartet.internal.store;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.definition.MethodJob;
import dev.quartet.internal.run.QueuedRun;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.SchedulerException;
import org.quartz.Trigger;

import static dev.quartet.internal.store.LockCases.enqueue;
import static dev.quartet.internal.store.OnStockTables.makeRunnable;
import static dev.quartet.internal.store.Samples.once;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The recovery of attempts that {@code RUNS} owns, after their node has died.
 */
interface RunRecoveryCases extends Cases {

	@Test
	default void firingOfAnAnnotatedJobRunsAgainAndLeavesNoRows() throws Exception {
		TestNode victim = cluster().node();
		Trigger trigger = once("now", exclusiveJob(victim));
		victim.scheduler().scheduleJob(trigger);
		victim.fireOne();
		assertThat(cluster().rows("RUNS", "state = 'RUNNING'")).isOne();
		assertThat(cluster().rows("FIRED_TRIGGERS", "state = 'BLOCKING'")).isOne();
		assertThat(cluster().rows("TRIGGERS")).isOne();

		takeOverFrom(victim);

		awaitNoTriggers();
		assertThat(ledger().entries()).singleElement().satisfies((run) -> {
			assertThat(run.recovering()).isTrue();
			assertThat(run.scheduledAt()).isEqualTo(trigger.getStartTime().getTime());
		});
		assertThat(detailRows()).isZero();
	}

	@Test
	default void recoveredRunKeepsItsIdAndUnblocksItsJob() throws Exception {
		TestNode victim = cluster().node();
		JobDetail job = exclusiveJob(victim);
		QueuedRun lost = enqueue(victim, job);
		victim.fireOne();
		QueuedRun blocked = enqueue(victim, job);
		assertThat(victim.fire(5)).isEmpty();

		TestNode heir = takeOverFrom(victim);

		awaitNoTriggers();
		assertThat(heir.find(lost.id()).attempts()).map(Attempt::outcome)
			.containsExactly(Outcome.ABANDONED, Outcome.SUCCEEDED);
		assertThat(heir.find(blocked.id()).outcome()).contains(Outcome.SUCCEEDED);
	}

	@Test
	default void cancelOutlivesTheNodeOfItsRun() throws Exception {
		TestNode victim = cluster().node();
		QueuedRun run = enqueue(victim, exclusiveJob(victim));
		victim.fireOne();
		victim.crash();
		assertThat(cluster().node().runs().cancel(run.id())).isTrue();

		takeOverFrom(victim).awaitOutcome(run.id(), Outcome.CANCELLED);

		assertThat(ledger().entries()).isEmpty();
		assertThat(cluster().rows("RUNS") + cluster().rows("FIRED_TRIGGERS") + cluster().rows("RUN_NOTES")).isZero();
	}

	private TestNode takeOverFrom(TestNode victim) throws SchedulerException {
		cluster().kill(victim);
		TestNode heir = cluster().node();
		exclusiveJob(heir);
		makeRunnable(heir);
		heir.scheduler().start();
		return heir;
	}

	private static JobDetail exclusiveJob(TestNode node) throws SchedulerException {
		JobDefinition definition = JobDefinition.builder("annotated", "a test", MethodJob.class)
			.exclusive(true)
			.build();
		node.parts().catalog().add(definition);
		node.parts().catalog().add(definition.detail());
		node.scheduler().addJob(definition.detail(), true);
		return definition.detail();
	}

}
