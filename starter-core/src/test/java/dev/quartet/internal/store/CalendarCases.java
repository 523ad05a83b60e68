package dev.quartet.internal.store;

import java.util.Date;
import java.util.List;
import java.util.Set;

import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Scheduler;
import org.quartz.Trigger;
import org.quartz.Trigger.TriggerState;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.impl.calendar.HolidayCalendar;
import org.quartz.impl.calendar.WeeklyCalendar;
import org.quartz.spi.OperableTrigger;

import static dev.quartet.internal.store.Samples.everyType;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.Samples.trigger;
import static dev.quartet.internal.store.Samples.withoutOddSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Calendars, and what they do to triggers.
 */
interface CalendarCases extends Cases {

	@Test
	default void calendarIsStoredReplacedAndKeptWhileInUse() throws Exception {
		TestNode node = cluster().node();
		Scheduler scheduler = node.scheduler();
		scheduler.addCalendar("days", new WeeklyCalendar(), false, false);
		assertThatThrownBy(() -> scheduler.addCalendar("days", new HolidayCalendar(), false, false))
			.isInstanceOf(ObjectAlreadyExistsException.class);
		assertThat(scheduler.getCalendar("days")).isInstanceOf(WeeklyCalendar.class);
		scheduler.addCalendar("days", new HolidayCalendar(), true, false);
		assertThat(scheduler.getCalendar("days")).isInstanceOf(HolidayCalendar.class);
		assertThat(node.store().getNumberOfCalendars()).isOne();

		JobDetail job = job("report");
		scheduler.scheduleJob(job, trigger("later", job, tomorrow()).modifiedByCalendar("days").build());
		assertThatThrownBy(() -> scheduler.deleteCalendar("days")).hasMessageContaining("a trigger refers to it");
		scheduler.deleteJob(job.getKey());
		assertThat(scheduler.deleteCalendar("days")).isTrue();
		assertThat(scheduler.deleteCalendar("days")).isFalse();
		assertThat(scheduler.getCalendar("days")).isNull();
	}

	@Test
	default void noTriggerTypeFiresAtAnExcludedTime() throws Exception {
		Scheduler scheduler = cluster().startedNode().scheduler();
		scheduler.addCalendar("even", withoutOddSeconds(), false, false);
		JobDetail job = job("report");
		Date start = justNow();
		List<OperableTrigger> triggers = everyType(job, start, new Date(start.getTime() + 5_500));
		triggers.forEach((trigger) -> trigger.setCalendarName("even"));
		scheduler.scheduleJob(job, Set.copyOf(triggers), false);
		awaitNoTriggers();
		for (Trigger trigger : triggers) {
			assertThat(ledger().timesOf(trigger)).as(trigger.getDescription())
				.hasSize(3)
				.allMatch((time) -> time % 2_000 == 0);
		}
	}

	@Test
	default void changedCalendarMovesItsTriggersOnlyWhenAskedAndKeepsThemPaused() throws Exception {
		TestNode node = cluster().node();
		Scheduler scheduler = node.scheduler();
		scheduler.addCalendar("seconds", new BaseCalendar(), false, false);
		JobDetail job = job("report");
		long odd = tomorrow().getTime() / 2_000 * 2_000 + 1_000;
		List<OperableTrigger> triggers = everyType(job, new Date(odd), null);
		triggers.forEach((trigger) -> trigger.setCalendarName("seconds"));
		scheduler.scheduleJob(job, Set.copyOf(triggers), false);
		scheduler.pauseJob(job.getKey());

		scheduler.addCalendar("seconds", withoutOddSeconds(), true, false);
		assertThat(scheduler.getTriggersOfJob(job.getKey())).allMatch((t) -> t.getNextFireTime().getTime() == odd);
		scheduler.addCalendar("seconds", withoutOddSeconds(), true, true);
		for (Trigger trigger : triggers) {
			assertThat(scheduler.getTrigger(trigger.getKey()).getNextFireTime()).hasTime(odd + 1_000);
			assertThat(node.state(trigger)).isEqualTo(TriggerState.PAUSED);
		}
	}

	@Test
	default void changedCalendarDoesNotDropADueTimeThatItAllows() throws Exception {
		Scheduler scheduler = cluster().node().scheduler();
		scheduler.addCalendar("any", new BaseCalendar(), false, false);
		JobDetail job = job("report");
		scheduler.scheduleJob(job, trigger("due", job, justNow()).modifiedByCalendar("any").build());
		scheduler.addCalendar("any", new HolidayCalendar(), true, true);
		scheduler.start();
		assertThat(ledger().awaitRuns(1)).map(Ledger.Entry::trigger).containsExactly(new TriggerKey("due"));
	}

}
