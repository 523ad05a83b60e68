package dev.quartet.dashboard.internal.view;

import java.time.LocalTime;
import java.time.Month;
import java.time.format.TextStyle;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Describes a valid Quartz expression in English. A step is called "every n" only if it
 * starts at zero and divides its cycle; otherwise the gaps are uneven.
 */
final class CronDescriber {

	private static final List<String> ORDINALS = List.of("first", "second", "third", "fourth", "fifth");

	private static final List<String> DAYS = List.of("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday",
			"Saturday");

	private static final List<String> MONTHS = Stream.of(Month.values())
		.map((month) -> month.getDisplayName(TextStyle.FULL, Locale.ENGLISH))
		.toList();

	private static final String NUMBER = "\\d+";

	private CronDescriber() {
	}

	static String of(String expression) {
		String[] fields = expression.strip().toUpperCase(Locale.ROOT).replace('?', '*').split("\\s+", -1);
		String time = time(fields[0], fields[1], fields[2]);
		String date = daysOfMonth(fields[3]) + daysOfWeek(fields[5])
				+ (fields[4].equals("*") ? "" : " in " + list(fields[4], "1", (month) -> name(month, MONTHS)))
				+ ((fields.length > 6 && !fields[6].equals("*")) ? " in " + list(fields[6], "1970", (year) -> year)
						: "");
		return (date.isEmpty() && time.matches("at \\d\\d:.*")) ? "every day " + time : time + date;
	}

	private static String time(String second, String minute, String hour) {
		if (second.matches(NUMBER) && minute.matches(NUMBER) && hour.matches("\\d+(,\\d+)*")) {
			return "at " + list(hour, "0",
					(value) -> LocalTime.of(Integer.parseInt(value), Integer.parseInt(minute), Integer.parseInt(second))
						.toString());
		}
		boolean onTheMinute = second.matches("0+");
		if (onTheMinute && minute.matches("0+")) {
			return hour.matches("\\d+-\\d+") ? "every hour" + between(hour, 0) : part(hour, "hour", 24);
		}
		String time = onTheMinute ? part(minute, "minute", 60)
				: part(second, "second", 60) + (minute.equals("*") ? "" : " in " + values(minute, "minute"));
		if (hour.equals("*")) {
			return time.startsWith("every") ? time
					: time + ((!onTheMinute && minute.equals("*")) ? " of every minute" : " of every hour");
		}
		return time + (hour.matches("\\d+(-\\d+)?") ? between(hour, 59) : " in " + values(hour, "hour"));
	}

	private static String part(String field, String unit, int cycle) {
		int step = field.equals("*") ? 1
				: field.matches("[0*]?/\\d+") ? Integer.parseInt(field.substring(field.indexOf('/') + 1)) : 0;
		return (step > 0 && cycle % step == 0) ? ScheduleDescriber.every(step, unit) : "at " + values(field, unit);
	}

	private static String between(String hours, int lastMinute) {
		String[] ends = hours.split("-", -1);
		return " from " + LocalTime.of(Integer.parseInt(ends[0]), 0) + " to "
				+ LocalTime.of(Integer.parseInt(ends[ends.length - 1]), lastMinute);
	}

	private static String daysOfMonth(String field) {
		if (field.equals("*")) {
			return "";
		}
		if (field.matches("L|LW")) {
			return " on the last " + (field.equals("L") ? "day" : "weekday") + " of the month";
		}
		if (field.matches("L-\\d+")) {
			return ", " + field.substring(2) + (field.equals("L-1") ? " day" : " days")
					+ " before the last day of the month";
		}
		if (field.matches("\\d+W")) {
			return " on the weekday nearest to day " + field.replace("W", "") + " of the month";
		}
		return " on " + values(field, "day") + " of the month";
	}

	private static String daysOfWeek(String field) {
		if (field.matches("\\w+#[1-5]")) {
			return " on the " + ORDINALS.get(field.charAt(field.length() - 1) - '1') + " "
					+ name(field.substring(0, field.length() - 2), DAYS) + " of the month";
		}
		if (field.matches("\\w+L")) {
			return " on the last " + name(field.substring(0, field.length() - 1), DAYS) + " of the month";
		}
		return field.equals("*") ? "" : " on " + list(field.equals("L") ? "7" : field, "1", (day) -> name(day, DAYS));
	}

	private static String values(String field, String unit) {
		return unit + (field.matches(NUMBER) ? " " : "s ")
				+ list(field, unit.equals("day") ? "1" : "0", (value) -> value);
	}

	private static String list(String field, String first, UnaryOperator<String> name) {
		List<String> items = Stream.of(field.split(",", -1)).map((item) -> {
			String[] stepped = item.split("/", -1);
			String[] ends = (stepped[0].matches("\\*?") ? first : stepped[0]).split("-", -1);
			String range = name.apply(ends[0]) + ((ends.length > 1) ? " to " + name.apply(ends[1]) : "");
			return (stepped.length == 1) ? range
					: range + ((ends.length > 1) ? "" : " onwards") + " in steps of " + stepped[1];
		}).toList();
		int last = items.size() - 1;
		return (last == 0) ? items.get(0) : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
	}

	private static String name(String value, List<String> names) {
		return value.matches(NUMBER) ? names.get(Integer.parseInt(value) - 1)
				: names.stream().filter((name) -> name.regionMatches(true, 0, value, 0, 3)).findFirst().orElse(value);
	}

}
