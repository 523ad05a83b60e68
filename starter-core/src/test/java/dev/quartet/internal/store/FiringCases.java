package dev.quartet.internal.store;

import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.Trigger.TriggerState;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.TriggerFiredBundle;

import static dev.quartet.internal.store.Samples.everyType;
import static dev.quartet.internal.store.Samples.facts;
import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.timesOf;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.Samples.trigger;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Acquiring, firing and completing on one node.
 */
interface FiringCases extends Cases {

	@Test
	default void everyTriggerTypeFiresEachOfItsTimesOnceAndThenGoes() throws Exception {
		JobDetail job = job("report").getJobBuilder().storeDurably(false).build();
		Date start = justNow();
		List<OperableTrigger> triggers = everyType(job, start, new Date(start.getTime() + 3_500));
		cluster().startedNode().scheduler().scheduleJob(job, Set.copyOf(triggers), false);
		awaitNoTriggers();
		for (OperableTrigger trigger : triggers) {
			assertThat(ledger().timesOf(trigger)).as(trigger.getDescription())
				.hasSize(4)
				.isEqualTo(timesOf(trigger, null));
		}
		assertThat(detailRows() + cluster().rows("JOB_DETAILS")).isZero();
	}

	@Test
	default void firingIsStoredAsTheTriggerItselfCountsIt() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		for (OperableTrigger trigger : everyType(job, justNow(), null)) {
			node.scheduler().scheduleJob(job, trigger);
			node.complete(node.fireOne(), CompletedExecutionInstruction.NOOP);
			trigger.triggered(null);
			assertThat(facts(node.scheduler().getTrigger(trigger.getKey()))).isEqualTo(facts(trigger));
			node.scheduler().deleteJob(job.getKey());
		}
	}

	@Test
	default void triggerFiresAtItsTimeAndNotBefore() throws Exception {
		TestNode node = cluster().startedNode();
		JobDetail job = job("report");
		AtomicLong firedAt = new AtomicLong();
		ledger().when(job, (context) -> firedAt.set(context.getFireTime().getTime()));
		long due = node.lookup().now() + 300;
		node.scheduler().scheduleJob(job, trigger("soon", job, new Date(due)).build());
		awaitNoTriggers();
		assertThat(firedAt).hasValueGreaterThanOrEqualTo(due);
	}

	@Test
	default void earlierTimeGoesFirstAndThenHigherPriority() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		Date time = justNow();
		node.scheduler()
			.scheduleJob(job, Set.of(trigger("low", job, time).withPriority(-3).build(),
					trigger("high", job, time).withPriority(70_000).build(), trigger("middle", job, time).build(),
					trigger("earlier", job, new Date(time.getTime() - 1)).withPriority(-9).build()), false);
		assertThat(Stream.generate(node::fireOne).limit(4).map((run) -> run.getTrigger().getKey().getName()))
			.containsExactly("earlier", "high", "middle", "low");
	}

	@Test
	default void claimOfSeveralTakesTheHighestPrioritiesOfItsLastTime() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().addJob(job, false);
		Date time = justNow();
		node.scheduler().scheduleJob(trigger("earlier", job, new Date(time.getTime() - 1)).withPriority(0).build());
		node.scheduler().scheduleJob(trigger("later", job, new Date(time.getTime() + 1)).withPriority(9).build());
		for (int priority = 1; priority <= 6; priority++) {
			node.scheduler().scheduleJob(trigger("p" + priority, job, time).withPriority(priority).build());
		}
		assertThat(eventually().until(() -> node.fire(3), (fired) -> !fired.isEmpty()))
			.map((run) -> run.getTrigger().getKey().getName())
			.containsExactlyInAnyOrder("earlier", "p6", "p5");
		node.crash();
	}

	@Test
	default void noOverlapJobBlocksItsOtherTriggersUntilItsRunEnds() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = statefulJob("report");
		Trigger second = once("second", job);
		node.scheduler()
			.scheduleJob(job, Set.of(trigger("first", job, in(Duration.ofMinutes(-1))).build(), second), false);
		List<TriggerFiredBundle> running = eventually().until(() -> node.fire(5), (fired) -> !fired.isEmpty());
		assertThat(running).hasSize(1);
		assertThat(node.state(second)).isEqualTo(TriggerState.BLOCKED);
		assertThat(node.fire(5)).isEmpty();

		running.get(0).getJobDetail().getJobDataMap().put("seen", 1);
		node.complete(running.get(0), CompletedExecutionInstruction.DELETE_TRIGGER);
		assertThat(node.state(second)).isEqualTo(TriggerState.NORMAL);
		assertThat(node.fireOne().getJobDetail().getJobDataMap().getInt("seen")).isOne();
	}

	/** Claims that are this far apart each look at the queue from its beginning. */
	@Test
	default void claimThatIsFullOfLockedNoOverlapJobsStarvesNoOther() throws Exception {
		TestNode node = cluster().node();
		JobDetail locked = statefulJob("locked");
		JobDetail job = job("report");
		node.scheduler().scheduleJob(locked, trigger("first", locked, in(Duration.ofMinutes(-1))).build());
		node.scheduler().scheduleJob(job, once("second", job));
		try (OpenTransaction open = new OpenTransaction(cluster())) {
			open.run(() -> node.scheduler().addJob(locked, true));
			assertThat(eventually().pollInterval(Duration.ofMillis(150))
				.until(() -> node.fire(1), (fired) -> !fired.isEmpty())).map((run) -> run.getJobDetail().getKey())
				.containsExactly(job.getKey());
		}
		assertThat(node.fireOne().getJobDetail().getKey()).isEqualTo(locked.getKey());
	}

	@Test
	default void dataOfAJobWithoutTheAnnotationIsNotPersisted() throws Exception {
		Scheduler scheduler = cluster().startedNode().scheduler();
		JobDetail job = job("report");
		ledger().when(job, (context) -> context.getJobDetail().getJobDataMap().put("seen", 1));
		scheduler.scheduleJob(job, once("now", job));
		awaitNoTriggers();
		assertThat(scheduler.getJobDetail(job.getKey()).getJobDataMap().getWrappedMap()).isEmpty();
	}

	@ParameterizedTest
	@CsvSource({ "NOOP, NORMAL, NORMAL", "DELETE_TRIGGER, NONE, NORMAL", "SET_TRIGGER_COMPLETE, COMPLETE, NORMAL",
			"SET_TRIGGER_ERROR, ERROR, NORMAL", "SET_ALL_JOB_TRIGGERS_COMPLETE, COMPLETE, COMPLETE",
			"SET_ALL_JOB_TRIGGERS_ERROR, ERROR, ERROR" })
	default void instructionSetsTheStates(CompletedExecutionInstruction instruction, TriggerState ofFired,
			TriggerState ofSibling) throws Exception {
		TestNode node = cluster().node();
		JobDetail job = statefulJob("report");
		Trigger fired = hourly("fired", "any", job, justNow());
		Trigger sibling = hourly("sibling", "any", job, tomorrow());
		node.scheduler().scheduleJob(job, Set.of(fired, sibling), false);
		node.complete(node.fireOne(), instruction);
		assertThat(List.of(node.state(fired), node.state(sibling))).containsExactly(ofFired, ofSibling);
		assertThat(cluster().rows("FIRED_TRIGGERS")).isZero();
	}

	@Test
	default void triggerThatIsScheduledAnewDuringItsLastRunStays() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report").getJobBuilder().storeDurably(false).build();
		Trigger again = trigger("same", job, tomorrow()).build();
		node.scheduler().scheduleJob(job, once("same", job));
		TriggerFiredBundle running = node.fireOne();
		node.scheduler().rescheduleJob(again.getKey(), again);
		node.complete(running, CompletedExecutionInstruction.DELETE_TRIGGER);
		assertThat(facts(node.scheduler().getTrigger(again.getKey()))).isEqualTo(facts(again));
	}

	@Test
	default void jobGoesWithItsLastTriggerIfItIsNotDurableByThen() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().scheduleJob(job, once("now", job));
		TriggerFiredBundle running = node.fireOne();
		node.store().storeJob(job.getJobBuilder().storeDurably(false).build(), true);
		node.complete(running, CompletedExecutionInstruction.DELETE_TRIGGER);
		assertThat(node.scheduler().checkExists(job.getKey())).isFalse();
	}

	@Test
	default void jobThatIsStoredAnewDuringItsLastRunAwaitsItsTrigger() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report").getJobBuilder().storeDurably(false).build();
		node.scheduler().scheduleJob(job, once("now", job));
		TriggerFiredBundle running = node.fireOne();
		node.scheduler().deleteJob(job.getKey());
		node.scheduler().addJob(job, false, true);
		node.complete(running, CompletedExecutionInstruction.DELETE_TRIGGER);
		assertThat(node.scheduler().checkExists(job.getKey())).isTrue();
	}

	@Test
	default void poolWithAnotherIsolationLevelWorksTheSame() throws Exception {
		try (TestDatabase serializable = cluster().database().withIsolation("TRANSACTION_SERIALIZABLE");
				TestCluster strict = new TestCluster(serializable)) {
			JobDetail job = statefulJob("report");
			strict.startedNode();
			strict.startedNode()
				.scheduler()
				.scheduleJob(job, Set.of(once("a", job), once("b", job), once("c", job)), false);
			eventually().until(() -> strict.rows("HISTORY", "outcome = 'SUCCEEDED'") == 3);
		}
	}

	@Test
	default void releasedTriggerFiresAgainForTheSameTime() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		Trigger trigger = hourly("hourly", "any", job, justNow());
		node.scheduler().scheduleJob(job, trigger);
		node.store().releaseAcquiredTrigger(eventually().until(() -> node.acquire(1), (got) -> !got.isEmpty()).get(0));
		TriggerFiredBundle again = node.fireOne();
		assertThat(again.getTrigger().getKey()).isEqualTo(trigger.getKey());
		assertThat(again.getScheduledFireTime()).isEqualTo(trigger.getStartTime());
		assertThat(node.fire(1)).isEmpty();
	}

	@Test
	default void unreadableTriggerGoesToErrorAloneAndFiresOnceItIsMended() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		Trigger broken = once("broken", job);
		node.scheduler().scheduleJob(job, Set.of(broken, once("sound", job)), false);
		cluster().update("TRIGGERS", "calendar_name = 'missing'", "trigger_name = 'broken'");
		node.scheduler().start();
		assertThat(ledger().awaitRuns(1).get(0).trigger().getName()).isEqualTo("sound");
		eventually().until(() -> node.state(broken) == TriggerState.ERROR);

		node.scheduler().addCalendar("missing", new BaseCalendar(), false, false);
		node.scheduler().resetTriggerFromErrorState(broken.getKey());
		awaitNoTriggers();
		assertThat(ledger().timesOf(broken)).hasSize(1);
	}

	@Test
	default void jobWhoseClassIsMissingIsLeftForOtherNodes() throws Exception {
		TestNode node = cluster().node();
		JobDetail foreign = job("foreign");
		JobDetail job = job("report");
		Trigger left = trigger("left", foreign, in(Duration.ofMinutes(-1))).build();
		node.scheduler().scheduleJob(foreign, left);
		node.scheduler().scheduleJob(job, once("now", job));
		cluster().update("JOB_DETAILS", "job_class_name = 'com.example.Elsewhere'", "job_name = 'foreign'");
		assertThat(node.fireOne().getJobDetail().getKey()).isEqualTo(job.getKey());
		assertThat(node.state(left)).isEqualTo(TriggerState.NORMAL);
	}

	@Test
	default void triggerWhoseJobIsMissingGoesToErrorAndHoldsUpNoOther() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		Trigger stray = trigger("stray", job, in(Duration.ofMinutes(-1))).build();
		node.scheduler().scheduleJob(job, Set.of(stray, once("now", job)), false);
		cluster().update("TRIGGERS", "job_name = 'gone'", "trigger_name = 'stray'");
		assertThat(node.fireOne().getTrigger().getKey().getName()).isEqualTo("now");
		assertThat(node.state(stray)).isEqualTo(TriggerState.ERROR);
	}

	@Test
	default void triggerWhoseJobIsMissingGoesToErrorOnANodeThatLacksAClass() throws Exception {
		TestNode node = cluster().node();
		JobDetail foreign = job("foreign");
		JobDetail job = job("report");
		Trigger stray = trigger("stray", job, in(Duration.ofMinutes(-1))).build();
		node.scheduler().scheduleJob(foreign, trigger("left", foreign, in(Duration.ofMinutes(-2))).build());
		node.scheduler().scheduleJob(job, Set.of(stray, once("now", job)), false);
		cluster().update("JOB_DETAILS", "job_class_name = 'com.example.Elsewhere'", "job_name = 'foreign'");
		cluster().update("TRIGGERS", "job_name = 'gone'", "trigger_name = 'stray'");
		assertThat(node.fireOne().getTrigger().getKey().getName()).isEqualTo("now");
		assertThat(node.state(stray)).isEqualTo(TriggerState.ERROR);
	}

}
