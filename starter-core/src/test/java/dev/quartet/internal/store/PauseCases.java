package dev.quartet.internal.store;

import java.util.List;
import java.util.Set;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.JobDetail;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.Trigger.TriggerState;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.TriggerFiredBundle;

import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.tomorrow;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Pausing and resuming triggers, jobs, groups and everything.
 */
interface PauseCases extends Cases {

	@Test
	default void pausedTriggerFiresOnlyOnceItIsResumed() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		Trigger trigger = once("now", job);
		node.scheduler().scheduleJob(job, trigger);
		node.scheduler().pauseTrigger(trigger.getKey());
		assertThat(node.state(trigger)).isEqualTo(TriggerState.PAUSED);
		assertThat(node.fire(1)).isEmpty();
		node.scheduler().start();
		node.scheduler().resumeTrigger(trigger.getKey());
		ledger().awaitRuns(1);
		assertThat(ledger().timesOf(trigger)).containsExactly(trigger.getStartTime().getTime());
	}

	@Test
	default void pausedJobHoldsItsTriggersAndNewRunsButNoOtherJob() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		JobDetail other = job("other");
		node.scheduler().scheduleJob(job, once("held", job));
		node.scheduler().scheduleJob(other, once("free", other));
		node.scheduler().pauseJob(job.getKey());
		node.engine().jobs().trigger("report");
		assertThat(node.fireOne().getJobDetail().getKey()).isEqualTo(other.getKey());
		assertThat(node.fire(5)).isEmpty();
		node.scheduler().resumeJob(job.getKey());
		assertThat(List.of(node.fireOne(), node.fireOne())).allMatch((run) -> run.getJobDetail().equals(job));
	}

	@Test
	default void pausedTriggerGroupAlsoHoldsTriggersThatJoinItLater() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		Trigger early = hourly("early", "night-1", job, tomorrow());
		Trigger late = hourly("late", "night-1", job, tomorrow());
		Trigger outside = hourly("outside", "day", job, tomorrow());
		node.scheduler().scheduleJob(job, Set.of(early, outside), false);
		assertThat(node.store().pauseTriggers(GroupMatcher.triggerGroupStartsWith("night"))).containsExactly("night-1");
		node.scheduler().scheduleJob(late);
		assertThat(List.of(node.state(early), node.state(late))).containsOnly(TriggerState.PAUSED);
		assertThat(node.state(outside)).isEqualTo(TriggerState.NORMAL);
		assertThat(node.scheduler().getPausedTriggerGroups()).containsExactly("night-1");

		assertThat(node.store().resumeTriggers(GroupMatcher.triggerGroupEndsWith("1"))).containsExactly("night-1");
		assertThat(List.of(node.state(early), node.state(late))).containsOnly(TriggerState.NORMAL);
		assertThat(node.scheduler().getPausedTriggerGroups()).isEmpty();
	}

	@Test
	default void pausedJobGroupAlsoHoldsJobsThatJoinItLater() throws Exception {
		TestNode node = cluster().node();
		assertThat(node.store().pauseJobs(GroupMatcher.jobGroupEquals("billing"))).containsExactly("billing");
		JobDetail job = job("report", "billing");
		Trigger trigger = once("now", job);
		node.scheduler().scheduleJob(job, trigger);
		node.scheduler().resumeTriggers(GroupMatcher.anyTriggerGroup());
		assertThat(node.state(trigger)).isEqualTo(TriggerState.PAUSED);
		assertThat(node.store().resumeJobs(GroupMatcher.anyJobGroup())).containsExactly("billing");
		assertThat(node.state(trigger)).isEqualTo(TriggerState.NORMAL);
	}

	@Test
	default void pauseAllHoldsNewGroupsAndRunsUntilResumeAll() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().scheduleJob(job, hourly("a", "old", job, justNow()));
		node.scheduler().pauseAll();
		node.scheduler().scheduleJob(hourly("b", "new", job, justNow()));
		assertThat(node.scheduler().getPausedTriggerGroups()).containsExactlyInAnyOrder("old", "new");
		node.engine().jobs().trigger("report");
		assertThat(node.fire(5)).isEmpty();
		node.scheduler().start();
		node.scheduler().resumeAll();
		assertThat(ledger().awaitRuns(3)).hasSize(3);
		assertThat(cluster().rows("PAUSED_TRIGGER_GRPS")).isZero();
	}

	@ParameterizedTest
	@ValueSource(strings = { "trigger groups", "job group", "all" })
	default void pauseHoldsWhatAnOpenTransactionHasStored(String paused) throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report", "billing");
		node.scheduler().addJob(job, false);
		Trigger held = hourly("held", "night", job, justNow());
		Trigger excepted = hourly("excepted", "night", job, justNow());
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> {
				node.scheduler().scheduleJob(held);
				node.scheduler().scheduleJob(excepted);
				LockCases.enqueue(node, job);
			});
			switch (paused) {
				case "all" -> node.scheduler().pauseAll();
				case "job group" -> node.scheduler().pauseJobs(GroupMatcher.jobGroupEquals("billing"));
				default -> {
					node.scheduler().pauseTriggers(GroupMatcher.triggerGroupEquals("night"));
					node.scheduler().pauseTriggers(GroupMatcher.triggerGroupEquals("QUARTET_RUNS"));
				}
			}
			open.commit();
		}
		assertThat(node.fire(5)).isEmpty();
		assertThat(node.state(held)).isEqualTo(TriggerState.PAUSED);
		node.scheduler().resumeTrigger(excepted.getKey());
		assertThat(node.fireOne().getTrigger().getKey()).isEqualTo(excepted.getKey());
		assertThat(node.fire(5)).isEmpty();
		node.scheduler().resumeAll();
		assertThat(List.of(node.fireOne(), node.fireOne())).allMatch((run) -> run.getJobDetail().equals(job));
	}

	@Test
	default void pauseDuringARunOutlastsIt() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = statefulJob("report");
		Trigger trigger = hourly("hourly", "any", job, justNow());
		node.scheduler().scheduleJob(job, trigger);
		TriggerFiredBundle running = node.fireOne();
		node.scheduler().pauseTrigger(trigger.getKey());
		node.complete(running, CompletedExecutionInstruction.NOOP);
		assertThat(node.state(trigger)).isEqualTo(TriggerState.PAUSED);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	default void triggerThatIsResetFromErrorIsPausedIfItsGroupOrJobIs(boolean byJob) throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		Trigger trigger = hourly("hourly", "night", job, justNow());
		node.scheduler().scheduleJob(job, trigger);
		node.complete(node.fireOne(), CompletedExecutionInstruction.SET_TRIGGER_ERROR);
		if (byJob) {
			node.scheduler().pauseJob(job.getKey());
		}
		else {
			node.scheduler().pauseTriggers(GroupMatcher.triggerGroupEquals("night"));
		}
		assertThat(node.state(trigger)).isEqualTo(TriggerState.ERROR);
		node.scheduler().resetTriggerFromErrorState(trigger.getKey());
		assertThat(node.state(trigger)).isEqualTo(TriggerState.PAUSED);
	}

}
