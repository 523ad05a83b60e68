package dev.quartet.internal.schedule;

import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.Calendar;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.CronScheduleBuilder;
import org.quartz.DailyTimeIntervalScheduleBuilder;
import org.quartz.ScheduleBuilder;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.SimpleTrigger;
import org.quartz.TimeOfDay;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.spi.OperableTrigger;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * {@link Misfires} against the {@code updateAfterMisfire} of Quartz's own triggers.
 */
@Tag("fast")
class MisfiresTests {

	@Test
	void everyInstructionLeavesATriggerAsQuartzDoes() throws ParseException {
		// Hourly times lie 20 minutes from now, so the two clocks agree on all of them.
		Instant start = Instant.now().minus(Duration.ofMinutes(5 * 60 + 20)).truncatedTo(ChronoUnit.SECONDS);
		Date excluded = Date.from(start.plus(Duration.ofHours(6)));
		List<Calendar> calendars = Arrays.asList(null, new BaseCalendar() {
			@Override
			public boolean isTimeIncluded(long time) {
				return time != excluded.getTime();
			}
		});
		int compared = 0;
		for (Duration lifetime : Arrays.asList(null, Duration.ofHours(4), Duration.ofMinutes(390),
				Duration.ofDays(2))) {
			for (OperableTrigger trigger : hourlyTriggers(start, lifetime)) {
				for (Calendar calendar : calendars) {
					OperableTrigger missed = (OperableTrigger) trigger.clone();
					missed.computeFirstFireTime(calendar);
					for (int fired = 0; fired < 3 && missed.getNextFireTime() != null; fired++) {
						compare(missed, calendar);
						missed.triggered(calendar);
						compared++;
					}
				}
			}
		}
		assertThat(compared).isGreaterThan(600);
	}

	private static void compare(OperableTrigger missed, Calendar calendar) {
		OperableTrigger ours = (OperableTrigger) missed.clone();
		OperableTrigger quartzs = (OperableTrigger) missed.clone();
		long now = System.currentTimeMillis();
		Misfires.apply(ours, calendar, now);
		quartzs.updateAfterMisfire(calendar);
		assertThat(state(ours, now)).as("%s, ending %s, from %s", missed, missed.getEndTime(), state(missed, now))
			.isEqualTo(state(quartzs, now));
	}

	/** Nothing else matters about a trigger that will not fire again. */
	private static List<Object> state(Trigger trigger, long now) {
		if (trigger.getNextFireTime() == null) {
			return List.of();
		}
		return List.of(time(trigger.getStartTime(), now), time(trigger.getNextFireTime(), now),
				(trigger instanceof SimpleTrigger simple) ? List.of(simple.getRepeatCount(), simple.getTimesTriggered())
						: "");
	}

	private static Object time(Date time, long now) {
		return (time.getTime() >= now && time.getTime() <= System.currentTimeMillis()) ? "now" : time.toInstant();
	}

	private static List<OperableTrigger> hourlyTriggers(Instant start, Duration lifetime) throws ParseException {
		LocalTime local = LocalTime.ofInstant(start, ZoneId.systemDefault());
		List<ScheduleBuilder<?>> schedules = List.of(SimpleScheduleBuilder.simpleSchedule(),
				SimpleScheduleBuilder.repeatHourlyForTotalCount(3), SimpleScheduleBuilder.repeatHourlyForTotalCount(20),
				SimpleScheduleBuilder.repeatHourlyForever(),
				CronScheduleBuilder
					.cronScheduleNonvalidatedExpression(local.getSecond() + " " + local.getMinute() + " * * * ?"),
				CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInHours(1),
				DailyTimeIntervalScheduleBuilder.dailyTimeIntervalSchedule()
					.startingDailyAt(new TimeOfDay(0, local.getMinute(), local.getSecond()))
					.withIntervalInHours(1));
		List<OperableTrigger> triggers = new ArrayList<>();
		for (ScheduleBuilder<?> schedule : schedules) {
			for (int instruction = 0; instruction <= ((schedule instanceof SimpleScheduleBuilder) ? 5
					: 2); instruction++) {
				OperableTrigger trigger = (OperableTrigger) TriggerBuilder.newTrigger()
					.startAt(Date.from(start))
					.endAt((lifetime != null) ? Date.from(start.plus(lifetime)) : null)
					.withSchedule(schedule)
					.build();
				trigger.setMisfireInstruction(instruction);
				triggers.add(trigger);
			}
		}
		return triggers;
	}

}
