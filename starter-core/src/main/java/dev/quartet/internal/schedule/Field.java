package dev.quartet.internal.schedule;

import java.time.Month;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.quartz.CronExpression;

import org.springframework.util.Assert;

/**
 * The lists, ranges and steps of one cron field. It checks every character, which Quartz
 * does not: that reads {@code 4RR} as 4 and {@code MONKEY} as Monday.
 *
 * @param label the field's name in messages
 * @param min the lowest value
 * @param max the highest value
 * @param cycle after how many values the field starts again
 * @param names the names of the values, from the lowest
 */
record Field(String label, int min, int max, int cycle, List<String> names) {

	static final Field SECOND = new Field("second", 0, 59, 60, List.of());

	static final Field MINUTE = new Field("minute", 0, 59, 60, List.of());

	static final Field HOUR = new Field("hour", 0, 23, 24, List.of());

	static final Field DAY_OF_MONTH = new Field("day of the month", 1, 31, 31, List.of());

	static final Field MONTH = new Field("month", 1, 12, 12, Arrays.stream(Month.values()).map(Month::name).toList());

	static final Field YEAR = new Field("year", 1970, CronExpression.MAX_YEAR, CronExpression.MAX_YEAR - 1969,
			List.of());

	private static final Pattern ITEM = Pattern.compile("(?:\\*|(\\w+)(?:-(\\w+))?)(?:/(\\d{1,9}))?");

	private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

	/**
	 * Reads a value, a range or a wildcard, with or without a step.
	 */
	Range range(String item) {
		Matcher parts = ITEM.matcher(item);
		Assert.isTrue(parts.matches(), () -> notValid(item));
		boolean stepped = parts.group(3) != null;
		int step = stepped ? Integer.parseInt(parts.group(3)) : 1;
		Assert.isTrue(step > 0, () -> "the step of " + item + " is zero. Use 1 or more");
		if (parts.group(1) == null) {
			return new Range(min, max, step);
		}
		int first = value(parts.group(1));
		if (parts.group(2) != null) {
			return new Range(first, value(parts.group(2)), step);
		}
		return new Range(first, stepped ? max : first, step);
	}

	int value(String text) {
		if (NUMBER.matcher(text).matches()) {
			int value = Integer.parseInt(text);
			Assert.isTrue(value >= min && value <= max, () -> notValid(text));
			return value;
		}
		for (int i = 0; i < names.size(); i++) {
			if (text.length() >= 3 && names.get(i).startsWith(text)) {
				return min + i;
			}
		}
		throw new IllegalArgumentException(notValid(text));
	}

	private String notValid(String text) {
		String named = names.isEmpty() ? "" : " or " + name(min) + "-" + name(min + cycle - 1);
		return "\"%s\" is not a valid %s. Use %s-%s%s".formatted(text, label, min, max, named);
	}

	/**
	 * The values of a range. One that ends before it starts wraps around, as in Quartz.
	 */
	BitSet values(Range range) {
		BitSet values = new BitSet();
		int last = range.wraps() ? range.last() + cycle : range.last();
		for (int value = range.first(); value <= last; value += range.step()) {
			values.set(min + (value - min) % cycle);
		}
		return values;
	}

	BitSet values(List<String> items) {
		BitSet values = new BitSet();
		items.forEach((item) -> values.or(values(range(item))));
		return values;
	}

	boolean isCoveredBy(BitSet values) {
		return values.cardinality() == cycle;
	}

	/**
	 * Writes numeric items for Quartz: as typed, unless plain ranges are shorter.
	 */
	String write(List<String> items) {
		BitSet values = values(items);
		if (isCoveredBy(values)) {
			return "*";
		}
		List<String> written = new ArrayList<>();
		for (String item : items) {
			Range range = range(item);
			// Quartz refuses a step that is as long as the field.
			written.add((range.step() >= cycle) ? String.valueOf(range.first()) : item.replaceAll("\\b0+(?=\\d)", ""));
		}
		String typed = String.join(",", written);
		String ranges = ranges(values, String::valueOf);
		// A wildcard stays, since it decides what happens when the clocks change.
		return (FireTimes.isWildcard(typed) || typed.length() <= ranges.length()) ? typed : ranges;
	}

	/**
	 * Writes values by name and without steps, since Quartz ignores a step after a name.
	 */
	String writeNames(BitSet values) {
		return isCoveredBy(values) ? "*" : ranges(values, this::name);
	}

	String name(int value) {
		return names.get((value - min) % cycle).substring(0, 3);
	}

	private static String ranges(BitSet values, IntFunction<String> format) {
		StringJoiner ranges = new StringJoiner(",");
		int first = values.nextSetBit(0);
		while (first >= 0) {
			int last = values.nextClearBit(first) - 1;
			ranges.add((first == last) ? format.apply(first) : format.apply(first) + "-" + format.apply(last));
			first = values.nextSetBit(last + 1);
		}
		return ranges.toString();
	}

	record Range(int first, int last, int step) {

		boolean wraps() {
			return last < first;
		}

	}

}
