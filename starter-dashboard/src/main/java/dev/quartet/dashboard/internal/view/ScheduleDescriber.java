package dev.quartet.dashboard.internal.view;

import java.time.Duration;
import java.time.LocalTime;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

import org.jspecify.annotations.Nullable;
import org.quartz.CalendarIntervalTrigger;
import org.quartz.CronTrigger;
import org.quartz.DailyTimeIntervalTrigger;
import org.quartz.SimpleTrigger;
import org.quartz.TimeOfDay;
import org.quartz.Trigger;

import org.springframework.util.StringUtils;

/**
 * Says in English when a trigger fires.
 */
final class ScheduleDescriber {

	private static final List<String> DAYS = List.of("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat");

	private static final List<Unit> UNITS = List.of(new Unit("day", 86_400_000), new Unit("hour", 3_600_000),
			new Unit("minute", 60_000), new Unit("second", 1_000), new Unit("millisecond", 1));

	private ScheduleDescriber() {
	}

	static String of(Trigger trigger) {
		return StringUtils.capitalize(timing(trigger))
				+ ((trigger.getCalendarName() != null) ? ", except as in calendar " + trigger.getCalendarName() : "");
	}

	static String ofDelay(Duration delay) {
		Unit unit = unitOf(delay.toMillis());
		long count = delay.toMillis() / unit.millis();
		return count + " " + unit.name() + ((count == 1) ? "" : "s") + " after each run";
	}

	private static String timing(Trigger trigger) {
		if (trigger instanceof CronTrigger cron) {
			return CronDescriber.of(cron.getCronExpression()) + " (" + cron.getTimeZone().getID() + ")";
		}
		if (trigger instanceof SimpleTrigger simple) {
			Unit unit = unitOf(simple.getRepeatInterval());
			return (simple.getRepeatCount() == 0) ? "once"
					: every(simple.getRepeatInterval() / unit.millis(), unit.name())
							+ ((simple.getRepeatCount() > 0) ? ", " + (simple.getRepeatCount() + 1L) + " times" : "");
		}
		if (trigger instanceof CalendarIntervalTrigger interval) {
			return every(interval.getRepeatInterval(), interval.getRepeatIntervalUnit().name());
		}
		if (trigger instanceof DailyTimeIntervalTrigger daily) {
			Set<Integer> days = daily.getDaysOfWeek();
			return every(daily.getRepeatInterval(), daily.getRepeatIntervalUnit().name()) + " from "
					+ time(daily.getStartTimeOfDay()) + " to " + time(daily.getEndTimeOfDay())
					+ ((days.size() == DAYS.size()) ? ""
							: days.stream()
								.sorted()
								.map((day) -> DAYS.get(day - 1))
								.collect(Collectors.joining(", ", " on ", "")));
		}
		return "as " + trigger.getClass().getSimpleName() + " decides";
	}

	static String every(long count, String unit) {
		String name = unit.toLowerCase(Locale.ROOT);
		return "every " + ((count == 1) ? name : count + " " + name + "s");
	}

	private static Unit unitOf(long millis) {
		return UNITS.stream().filter((unit) -> millis % unit.millis() == 0).findFirst().orElseThrow();
	}

	private static LocalTime time(@Nullable TimeOfDay time) {
		return (time != null) ? LocalTime.of(time.getHour(), time.getMinute(), time.getSecond())
				: LocalTime.of(23, 59, 59);
	}

	private record Unit(String name, long millis) {
	}

}
