package dev.quartet.internal.store;

import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.quartz.Calendar;
import org.quartz.CronScheduleBuilder;
import org.quartz.DailyTimeIntervalScheduleBuilder;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Scheduler;
import org.quartz.TimeOfDay;
import org.quartz.Trigger;
import org.quartz.Trigger.TriggerState;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.OperableTrigger;

import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.quartet.internal.store.Samples.everyType;
import static dev.quartet.internal.store.Samples.facts;
import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.Samples.trigger;
import static dev.quartet.internal.store.Samples.withoutOddSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Storing, reading and removing jobs and triggers.
 */
interface StorageCases extends Cases {

	@Test
	default void jobComesBackAsItWasStoredOrReplaced() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = statefulJob("report").getJobBuilder().withDescription("Monthly").requestRecovery().build();
		job.getJobDataMap().put("since", LocalDate.of(2020, 2, 29));
		scheduler.addJob(job, false);
		assertThat(facts(scheduler.getJobDetail(job.getKey()))).isEqualTo(facts(job));

		JobDetail other = job("report");
		assertThatThrownBy(() -> scheduler.addJob(other, false)).isInstanceOf(ObjectAlreadyExistsException.class);
		scheduler.addJob(other, true);
		assertThat(scheduler.getJobDetails(GroupMatcher.anyJobGroup())).map(Samples::facts)
			.containsExactly(facts(other));
		assertThat(scheduler.getJobDetail(new JobKey("absent"))).isNull();
	}

	@Test
	default void everyTriggerTypeComesBackAsItWasStored() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		List<Trigger> triggers = new ArrayList<>(everyType(job, tomorrow(), in(Duration.ofDays(2))));
		triggers.add(
				trigger("office hours", job, tomorrow())
					.withSchedule(DailyTimeIntervalScheduleBuilder.dailyTimeIntervalSchedule()
						.onMondayThroughFriday()
						.startingDailyAt(TimeOfDay.hourAndMinuteOfDay(9, 15))
						.endingDailyAt(TimeOfDay.hourMinuteAndSecondOfDay(17, 30, 5))
						.withIntervalInMinutes(20)
						.withRepeatCount(9)
						.withMisfireHandlingInstructionDoNothing())
					.build());
		node.scheduler().scheduleJob(job, Set.copyOf(triggers), false);

		for (Trigger trigger : triggers) {
			assertThat(facts(node.scheduler().getTrigger(trigger.getKey()))).isEqualTo(facts(trigger));
			assertThat(node.state(trigger)).isEqualTo(TriggerState.NORMAL);
		}
		assertThat(node.scheduler().getTriggersOfJob(job.getKey())).hasSameSizeAs(triggers);
		assertThat(node.store().getNumberOfTriggers()).isEqualTo(triggers.size());
		assertThat(node.scheduler().deleteJob(job.getKey())).isTrue();
		assertThat(cluster().rows("TRIGGERS") + detailRows() + node.store().getNumberOfJobs()).isZero();
	}

	@Test
	default void triggerCanBeReplacedByOneOfAnyType() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report");
		Trigger first = once("same", job);
		scheduler.scheduleJob(job, first);
		List<OperableTrigger> types = everyType(job, tomorrow(), null);
		for (int index : new int[] { 0, 1, 1, 2, 3, 3, 4, 4, 0 }) {
			OperableTrigger next = types.get(index);
			next.setKey(first.getKey());
			next.setPriority(next.getPriority() + 1);
			assertThat(scheduler.rescheduleJob(first.getKey(), next)).isNotNull();
			assertThat(facts(scheduler.getTrigger(first.getKey()))).isEqualTo(facts(next));
			assertThat(detailRows()).isOne();
		}
	}

	@Test
	default void reschedulingUnderAnotherKeyKeepsANonDurableJob() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report").getJobBuilder().storeDurably(false).build();
		scheduler.scheduleJob(job, once("old", job));
		scheduler.rescheduleJob(new TriggerKey("old"), once("new", job));
		assertThat(scheduler.getTriggerKeys(GroupMatcher.anyTriggerGroup())).containsExactly(new TriggerKey("new"));
		assertThat(scheduler.rescheduleJob(new TriggerKey("old"), once("newer", job))).isNull();
	}

	@Test
	default void nonDurableJobGoesWithItsLastTrigger() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report").getJobBuilder().storeDurably(false).build();
		scheduler.scheduleJob(job, Set.of(once("a", job), once("b", job)), false);
		assertThat(scheduler.unscheduleJob(new TriggerKey("a"))).isTrue();
		assertThat(scheduler.checkExists(job.getKey())).isTrue();
		assertThat(scheduler.unscheduleJobs(List.of(new TriggerKey("a"), new TriggerKey("b")))).isFalse();
		assertThat(scheduler.checkExists(job.getKey())).isFalse();
	}

	@Test
	default void refusedCallStoresNothingEvenIfTheCallerCommits() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report");
		JobDetail other = job("other");
		scheduler.scheduleJob(job, once("taken", job));
		transaction().executeWithoutResult((status) -> {
			assertThatThrownBy(
					() -> scheduler.scheduleJob(other, Set.of(once("free", other), once("taken", other)), false))
				.isInstanceOf(ObjectAlreadyExistsException.class);
			assertThatThrownBy(() -> scheduler.scheduleJob(once("jobless", other)))
				.hasMessageContaining("does not exist");
			assertThatThrownBy(() -> scheduler.addJob(job("x".repeat(201)), false)).hasMessageContaining("200");
		});
		assertThat(scheduler.getJobKeys(GroupMatcher.anyJobGroup())).containsExactly(job.getKey());
		assertThat(scheduler.getTriggerKeys(GroupMatcher.anyTriggerGroup())).containsExactly(new TriggerKey("taken"));
	}

	@Test
	default void schedulingRollsBackWithTheCallersTransaction() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report");
		transaction().executeWithoutResult((status) -> {
			assertThatCode(() -> {
				scheduler.scheduleJob(job, once("now", job));
				assertThat(scheduler.checkExists(new TriggerKey("now"))).isTrue();
			}).doesNotThrowAnyException();
			status.setRollbackOnly();
		});
		assertThat(cluster().rows("JOB_DETAILS") + cluster().rows("TRIGGERS") + detailRows()).isZero();
	}

	@Test
	default void dataOver64KilobytesSurvivesInJobsTriggersAndCalendars() throws Exception {
		Scheduler scheduler = cluster().startedNode().scheduler();
		String large = "🎻".repeat(50_000);
		Calendar calendar = new BaseCalendar();
		calendar.setDescription(large);
		scheduler.addCalendar("large", calendar, false, false);
		JobDetail job = job("report").getJobBuilder().usingJobData("job", large).build();
		Trigger custom = everyType(job, justNow(), null).get(4);
		((OperableTrigger) custom).setEndTime(new Date(custom.getStartTime().getTime() + 500));
		custom.getJobDataMap().put("trigger", large);
		scheduler.scheduleJob(job,
				Set.of(custom, trigger("plain", job, justNow()).usingJobData("trigger", large).build()), false);

		assertThat(ledger().awaitRuns(2))
			.allMatch((run) -> large.equals(run.data().get("job")) && large.equals(run.data().get("trigger")));
		assertThat(scheduler.getCalendar("large").getDescription()).isEqualTo(large);
	}

	@Test
	default void usePropertiesStoresTextAndRefusesAnythingElseByKey() throws Exception {
		cluster().useProperties = true;
		Scheduler scheduler = cluster().startedNode().scheduler();
		JobDetail job = job("report").getJobBuilder().usingJobData("a b=", "ü\n🎻").build();
		scheduler.scheduleJob(job, trigger("now", job, justNow()).usingJobData("#", " ").build());
		assertThat(ledger().awaitRuns(1).get(0).data()).isEqualTo(Map.of("a b=", "ü\n🎻", "#", " "));

		Properties stored = new Properties();
		stored.load(new ByteArrayInputStream(cluster().database()
			.sql()
			.queryForObject("SELECT job_data FROM QRTZ_JOB_DETAILS WHERE sched_name = ?", byte[].class,
					cluster().name())));
		assertThat(stored).containsEntry("a b=", "ü\n🎻");
		assertThatThrownBy(() -> scheduler.addJob(job.getJobBuilder().usingJobData("count", 1).build(), true))
			.hasMessageContaining("'count'");
	}

	@Test
	default void moreTriggersThanFitOneStatementAreStoredPausedAndRemoved() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report");
		Set<Trigger> triggers = IntStream.range(0, 1_100)
			.mapToObj((i) -> once("t" + i, job))
			.collect(Collectors.toSet());
		scheduler.scheduleJob(job, triggers, false);
		scheduler.pauseJob(job.getKey());
		assertThat(cluster().rows("TRIGGERS", "trigger_state = 'PAUSED'")).isEqualTo(1_100);
		assertThat(scheduler.unscheduleJobs(triggers.stream().map(Trigger::getKey).toList())).isTrue();
		assertThat(cluster().rows("TRIGGERS") + detailRows()).isZero();
	}

	@Test
	default void clearRemovesJobsTriggersCalendarsAndPauses() throws Exception {
		TestNode node = cluster().node();
		JobDetail job = job("report");
		node.scheduler().addCalendar("even", withoutOddSeconds(), false, false);
		node.scheduler().scheduleJob(job, Set.copyOf(everyType(job, tomorrow(), null)), false);
		node.scheduler().pauseAll();
		node.scheduler().pauseJobs(GroupMatcher.anyJobGroup());
		node.scheduler().clear();
		assertThat(List.of("JOB_DETAILS", "TRIGGERS", "CALENDARS", "PAUSED_TRIGGER_GRPS", "PAUSED_JOBS"))
			.allMatch((table) -> cluster().rows(table) == 0);
		assertThat(detailRows()).isZero();
	}

	@ParameterizedTest
	@CsvSource({ "2040-03-25T00:00:00Z, 2040-03-25T01:00:00Z", "2040-10-28T00:00:00Z, 2040-10-28T00:30:00Z" })
	default void plainCronTriggerIsFirstDueWhenTheGapEndsOrOnTheFirstPassOfARepeatedHour(Instant start, Instant first)
			throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report");
		Trigger trigger = trigger("night", job, Date.from(start))
			.withSchedule(
					CronScheduleBuilder.cronSchedule("0 30 2 * * ?").inTimeZone(TimeZone.getTimeZone("Europe/Berlin")))
			.build();
		scheduler.scheduleJob(job, trigger);
		assertThat(scheduler.getTrigger(trigger.getKey()).getNextFireTime().toInstant()).isEqualTo(first);
	}

	private TransactionTemplate transaction() {
		return new TransactionTemplate(new DataSourceTransactionManager(cluster().database().pool()));
	}

}
