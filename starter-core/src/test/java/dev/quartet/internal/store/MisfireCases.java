package dev.quartet.internal.store;

import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.CopyOnWriteArrayList;

import org.junit.jupiter.api.Test;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.CronScheduleBuilder;
import org.quartz.DailyTimeIntervalTrigger;
import org.quartz.JobDetail;
import org.quartz.ScheduleBuilder;
import org.quartz.Scheduler;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.SimpleTrigger;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.listeners.TriggerListenerSupport;
import org.quartz.spi.OperableTrigger;

import static dev.quartet.internal.store.Samples.everyType;
import static dev.quartet.internal.store.Samples.facts;
import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.trigger;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Misfire instructions, from the stored trigger to the run.
 */
interface MisfireCases extends Cases {

	/** Each trigger is hourly and has missed three times, the last by 40 minutes. */
	@Test
	default void everyInstructionOfEveryTypeRunsAsOftenAsQuartzSays() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		JobDetail job = job("report");
		scheduler.addJob(job, false);
		Date start = in(Duration.ofMinutes(-160));
		LocalTime time = LocalTime.ofInstant(start.toInstant(), ZoneOffset.UTC);
		Map<ScheduleBuilder<?>, Integer> highestInstructions = Map.of(SimpleScheduleBuilder.repeatHourlyForever(), 5,
				SimpleScheduleBuilder.repeatHourlyForTotalCount(10), 5, SimpleScheduleBuilder.simpleSchedule(), 5,
				CronScheduleBuilder.cronSchedule(time.getSecond() + " " + time.getMinute() + " * * * ?")
					.inTimeZone(TimeZone.getTimeZone("UTC")),
				2, CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInHours(1), 2);
		Map<Trigger, Integer> expected = new HashMap<>();
		for (Map.Entry<ScheduleBuilder<?>, Integer> type : highestInstructions.entrySet()) {
			for (int instruction = -1; instruction <= type.getValue(); instruction++) {
				OperableTrigger trigger = (OperableTrigger) trigger("t" + expected.size(), job, start)
					.withSchedule(type.getKey())
					.build();
				trigger.setMisfireInstruction(instruction);
				scheduler.scheduleJob(trigger);
				expected.put(trigger, dueByQuartz(trigger));
			}
		}
		assertThat(expected.values()).contains(0, 1, 3);

		scheduler.start();
		awaitNothingDue();
		expected
			.forEach((trigger, runs) -> assertThat(ledger().timesOf(trigger)).as("%s", facts(trigger)).hasSize(runs));
	}

	@Test
	default void dailyAndCustomTriggersFollowTheirInstructionAndListenersHearOfIt() throws Exception {
		TestNode node = cluster().node();
		List<TriggerKey> misfired = new CopyOnWriteArrayList<>();
		node.scheduler().getListenerManager().addTriggerListener(new TriggerListenerSupport() {
			@Override
			public String getName() {
				return "misfires";
			}

			@Override
			public void triggerMisfired(Trigger trigger) {
				misfired.add(trigger.getKey());
			}
		});
		Date start = in(Duration.ofHours(-2));
		List<OperableTrigger> triggers = new ArrayList<>();
		for (boolean skips : List.of(true, false)) {
			JobDetail job = job(skips ? "skips" : "fires");
			OperableTrigger daily = everyType(job, start, in(Duration.ofHours(-1))).get(3);
			daily.setMisfireInstruction(skips ? DailyTimeIntervalTrigger.MISFIRE_INSTRUCTION_DO_NOTHING
					: DailyTimeIntervalTrigger.MISFIRE_INSTRUCTION_FIRE_ONCE_NOW);
			Samples.CountingTrigger custom = (Samples.CountingTrigger) everyType(job, start, null).get(4);
			custom.setRepeatInterval(Duration.ofDays(1).toMillis());
			custom.setMisfireInstruction(skips ? SimpleTrigger.MISFIRE_INSTRUCTION_RESCHEDULE_NEXT_WITH_EXISTING_COUNT
					: SimpleTrigger.MISFIRE_INSTRUCTION_FIRE_NOW);
			node.scheduler().scheduleJob(job, Set.of(daily, custom), false);
			triggers.addAll(List.of(daily, custom));
		}
		node.scheduler().start();
		awaitNothingDue();
		assertThat(triggers).map((trigger) -> ledger().timesOf(trigger).size()).containsExactly(0, 0, 1, 1);
		assertThat(cluster().rows("HISTORY", "outcome = 'SKIPPED'")).isEqualTo(2);
		eventually().untilAsserted(() -> assertThat(misfired)
			.containsExactlyInAnyOrderElementsOf(triggers.stream().map(Trigger::getKey).toList()));
	}

	private void awaitNothingDue() {
		eventually().until(() -> cluster().rows("TRIGGERS", "next_fire_time <= " + System.currentTimeMillis()) == 0
				&& cluster().rows("FIRED_TRIGGERS") == 0);
	}

	private static int dueByQuartz(OperableTrigger stored) {
		OperableTrigger trigger = (OperableTrigger) stored.clone();
		if (trigger.getMisfireInstruction() != Trigger.MISFIRE_INSTRUCTION_IGNORE_MISFIRE_POLICY) {
			trigger.updateAfterMisfire(null);
		}
		int due = 0;
		while (trigger.getNextFireTime() != null && trigger.getNextFireTime().getTime() <= System.currentTimeMillis()) {
			trigger.triggered(null);
			due++;
		}
		return due;
	}

}
