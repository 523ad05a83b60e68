package dev.quartet.internal.schedule;

import java.util.BitSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import dev.quartet.internal.schedule.Field.Range;

import org.springframework.util.Assert;

/**
 * Rewrites a day-of-week field with names, which mean the same in every dialect.
 */
final class Weekdays {

	private static final List<String> NAMES = List.of("SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY",
			"SATURDAY");

	private static final Field FROM_ONE = new Field("day of the week", 1, 7, 7, NAMES);

	static final Field FROM_ZERO = new Field("day of the week", 0, 7, 7, NAMES);

	private static final Pattern ONCE_A_MONTH = Pattern.compile("(\\w+)(L|#\\d+)");

	private Weekdays() {
	}

	/** Returns the field for Quartz, which is {@code *} if it covers the whole week. */
	static String translate(List<String> items, CronDialect dialect) {
		Field field = (dialect == CronDialect.QUARTZ) ? FROM_ONE : FROM_ZERO;
		if (dialect == CronDialect.QUARTZ && items.equals(List.of("L"))) {
			return "SAT";
		}
		BitSet days = new BitSet();
		for (String item : items) {
			Matcher monthly = ONCE_A_MONTH.matcher(item);
			if (monthly.matches()) {
				Assert.isTrue(items.size() == 1,
						() -> "Quartz can't combine " + item + " with other weekdays. Use one schedule for each");
				Assert.isTrue(monthly.group(2).matches("L|#[1-5]"),
						() -> item + " is in no month. Use #1 to #5, or L for the last");
				return field.name(field.value(monthly.group(1))) + monthly.group(2);
			}
			days.or(field.values((dialect == CronDialect.SPRING) ? springRange(item) : field.range(item)));
		}
		return field.writeNames(days);
	}

	/**
	 * Spring reads Sunday as 7, except at the start of a range that ends on another day.
	 */
	private static Range springRange(String item) {
		Range range = FROM_ZERO.range(item);
		if (item.startsWith("*")) {
			return new Range(1, 7, range.step());
		}
		boolean bounded = item.contains("-");
		int first = item.startsWith("SUN") ? 7 : range.first();
		int last = (item.contains("-SUN") || (!bounded && first == 7)) ? 7 : range.last();
		Range read = new Range((first == 7 && last != 7) ? 0 : first, last, range.step());
		// Only Quartz wraps ranges, so it is not clear whose numbers these would be.
		Assert.isTrue(!read.wraps() || item.matches("[A-Z]+-[A-Z]+(/\\d+)?"),
				() -> "the weekdays " + item + " run backwards. Use names, such as FRI-MON");
		return read;
	}

}
