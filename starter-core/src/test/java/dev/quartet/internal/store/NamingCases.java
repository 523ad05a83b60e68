package dev.quartet.internal.store;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.Trigger.TriggerState;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.TriggerFiredBundle;

import static dev.quartet.internal.store.Samples.AWKWARD_NAMES;
import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.Samples.trigger;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Names are exact text, and keep schedulers, groups and keys apart.
 */
interface NamingCases extends Cases {

	@Test
	default void awkwardNamesStayApartFromStoringToHistory() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		Set<TriggerKey> keys = new HashSet<>();
		for (String name : AWKWARD_NAMES) {
			scheduler.addCalendar(name, new BaseCalendar(), false, false);
			for (JobDetail job : List.of(statefulJob(name), job("same", name))) {
				TriggerKey key = new TriggerKey(job.getKey().getName(), job.getKey().getGroup());
				keys.add(key);
				scheduler.scheduleJob(job,
						trigger(name, job, justNow()).withIdentity(key).modifiedByCalendar(name).build());
			}
		}
		assertThat(scheduler.getCalendarNames()).containsExactlyInAnyOrderElementsOf(AWKWARD_NAMES);
		assertThat(scheduler.getJobGroupNames()).hasSize(AWKWARD_NAMES.size() + 1).containsAll(AWKWARD_NAMES);
		assertThat(scheduler.getTriggerGroupNames()).hasSize(AWKWARD_NAMES.size() + 1).containsAll(AWKWARD_NAMES);
		assertThat(scheduler.getTriggerKeys(GroupMatcher.anyTriggerGroup())).isEqualTo(keys);

		scheduler.start();
		awaitNoTriggers();
		assertThat(ledger().entries()).map(Ledger.Entry::trigger).containsExactlyInAnyOrderElementsOf(keys);
		assertThat(cluster().rows("HISTORY", "outcome = 'SUCCEEDED'")).isEqualTo(keys.size());
	}

	@Test
	default void groupMatchersTakeEveryCharacterLiterally() throws Exception {
		TestNode node = cluster().node();
		Scheduler scheduler = node.scheduler();
		for (String group : AWKWARD_NAMES) {
			JobDetail job = job("same", group);
			scheduler.scheduleJob(job, hourly("same", group, job, tomorrow()));
		}
		for (String group : AWKWARD_NAMES) {
			assertThat(scheduler.getJobKeys(GroupMatcher.jobGroupEquals(group)))
				.containsExactly(new JobKey("same", group));
		}
		assertThat(scheduler.getJobKeys(GroupMatcher.jobGroupContains("%"))).containsExactly(new JobKey("same", "a%"));
		assertThat(node.store()
			.getTriggersByJobAndTriggerGroup(GroupMatcher.jobGroupStartsWith("a"),
					GroupMatcher.triggerGroupEndsWith("_")))
			.map(Trigger::getKey)
			.containsExactly(new TriggerKey("same", "a_"));
		scheduler.pauseTriggers(GroupMatcher.triggerGroupEquals("a"));
		assertThat(cluster().rows("TRIGGERS", "trigger_state = 'PAUSED'")).isOne();
		assertThat(scheduler.deleteJob(new JobKey("same", "a"))).isTrue();
		assertThat(node.store().getNumberOfTriggers()).isEqualTo(AWKWARD_NAMES.size() - 1);
	}

	@Test
	default void namesOfTheGreatestLengthFit() throws Exception {
		String name = "é".repeat(200);
		JobDetail job = job(name, name).getJobBuilder().withDescription("é".repeat(250)).build();
		cluster().startedNode()
			.scheduler()
			.scheduleJob(job, trigger(name, job, justNow()).withIdentity(name, name).build());
		awaitNoTriggers();
		assertThat(ledger().entries()).map(Ledger.Entry::job).containsExactly(job.getKey());
	}

	@Test
	default void schedulerNamesThatDifferOnlyInCaseShareNothing() throws Exception {
		try (TestCluster twin = new TestCluster(cluster().database(), cluster().name().toUpperCase(Locale.ROOT))) {
			JobDetail job = statefulJob("report");
			TestNode mine = cluster().node();
			TestNode theirs = twin.node();
			mine.scheduler().scheduleJob(job, once("now", job));
			theirs.scheduler().scheduleJob(job, once("now", job));
			TriggerFiredBundle running = mine.fireOne();
			mine.scheduler().pauseAll();
			assertThat(theirs.scheduler().getTriggerState(new TriggerKey("now"))).isEqualTo(TriggerState.NORMAL);

			theirs.complete(theirs.fireOne(), CompletedExecutionInstruction.DELETE_TRIGGER);
			theirs.scheduler().clear();
			assertThat(mine.scheduler().checkExists(running.getTrigger().getKey())).isTrue();
			assertThat(mine.scheduler().getPausedTriggerGroups()).containsExactly(Scheduler.DEFAULT_GROUP);
			assertThat(cluster().rows("FIRED_TRIGGERS")).isOne();
		}
	}

	@Test
	default void tablePrefixGivesASchedulerTablesOfItsOwn() throws Exception {
		Scheduler standard = cluster().node().scheduler();
		cluster().tablePrefix = "OTHER_";
		JobDetail job = job("report");
		cluster().startedNode().scheduler().scheduleJob(job, once("now", job));
		awaitNoTriggers();
		assertThat(ledger().entries()).hasSize(1);
		assertThat(cluster().rows("JOB_DETAILS")).isOne();
		assertThat(standard.checkExists(job.getKey())).isFalse();
	}

}
