package dev.quartet.internal.schedule;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.springframework.util.Assert;
import org.springframework.util.StringUtils;

/**
 * Reads the durations of intervals, backoffs and timeouts as people type them.
 */
public final class Durations {

	private static final Duration LONGEST = Duration.ofDays(36_500);

	private static final String EXAMPLES = "Use a form such as 500ms, 30s, 15m, 1h30m, 2d or PT15M";

	private static final Pattern PART = Pattern.compile("\\G(\\d+(?:\\.\\d+)?) ?([a-zA-Z]+),? ?(?:(?i:and) (?=\\d))?");

	private Durations() {
	}

	/**
	 * Reads forms such as {@code 15m}, {@code 15 minutes}, {@code 1h30m} and
	 * {@code PT15M}.
	 * @return a positive whole number of milliseconds
	 * @throws IllegalArgumentException if the text is not that, or its unit is in doubt
	 */
	public static Duration parse(String text) {
		try {
			Assert.isTrue(text.length() <= 100, "it is longer than 100 characters. " + EXAMPLES);
			String clean = text.replaceAll("(?U)\\s+", " ").strip();
			Assert.hasText(clean, "it is empty. " + EXAMPLES);
			Assert.isTrue(!clean.contains("-"), "it must be more than zero. " + EXAMPLES);
			Assert.isTrue(!clean.matches("[\\d.]+"), "it has no unit. " + EXAMPLES);
			Duration duration = clean.matches("[Pp].*") ? iso(clean.replace(" ", "")) : sumOfParts(clean);
			Assert.isTrue(!duration.isZero(), "it must be more than zero. " + EXAMPLES);
			Assert.isTrue(duration.compareTo(LONGEST) <= 0, "it is longer than 100 years");
			Assert.isTrue(duration.toNanos() % 1_000_000 == 0,
					"it is finer than Quartz's clock. Use whole milliseconds");
			return duration;
		}
		catch (IllegalArgumentException ex) {
			throw new IllegalArgumentException(
					"Duration \"" + StringUtils.truncate(text) + "\" is refused: " + ex.getMessage() + ".");
		}
	}

	/** Returns the duration, cut to 100 years so that adding it can't overflow. */
	public static Duration capped(Duration duration) {
		return (duration.compareTo(LONGEST) > 0) ? LONGEST : duration;
	}

	private static Duration iso(String text) {
		try {
			return Duration.parse(text);
		}
		catch (DateTimeParseException ex) {
			throw new IllegalArgumentException(
					"an ISO-8601 duration takes days, then T, then hours, minutes and seconds, as in P1DT15M");
		}
	}

	private static Duration sumOfParts(String text) {
		Set<ChronoUnit> units = EnumSet.noneOf(ChronoUnit.class);
		BigDecimal millis = BigDecimal.ZERO;
		Matcher part = PART.matcher(text);
		int end = 0;
		while (part.find()) {
			// Beside hours or seconds, M can only be minutes.
			Assert.isTrue(!part.group(2).equals("M") || text.matches("(?i).*\\d ?[hs].*"),
					"M could be minutes or months. Write m for minutes, or use cron for months");
			ChronoUnit unit = unit(part.group(2));
			Assert.isTrue(units.add(unit), () -> "it gives " + unit.name().toLowerCase(Locale.ROOT) + " twice");
			millis = millis
				.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit.getDuration().toMillis())));
			end = part.end();
		}
		Assert.isTrue(end == text.length(), "it is not a series of numbers, each with a unit. " + EXAMPLES);
		Assert.isTrue(millis.compareTo(BigDecimal.valueOf(LONGEST.toMillis())) <= 0, "it is longer than 100 years");
		Assert.isTrue(millis.stripTrailingZeros().scale() <= 0,
				"it is finer than Quartz's clock. Use whole milliseconds");
		return Duration.ofMillis(millis.longValueExact());
	}

	private static ChronoUnit unit(String name) {
		return switch (name.toLowerCase(Locale.ROOT)) {
			case "ms", "msec", "msecs", "milli", "millis", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
			case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
			case "m", "min", "mins", "minute", "minutes" -> ChronoUnit.MINUTES;
			case "h", "hr", "hrs", "hour", "hours" -> ChronoUnit.HOURS;
			case "d", "day", "days" -> ChronoUnit.DAYS;
			case "w", "wk", "wks", "week", "weeks" -> ChronoUnit.WEEKS;
			case "mo", "mon", "month", "months", "y", "yr", "yrs", "year", "years" ->
				throw new IllegalArgumentException("months and years vary in length. Use days, or cron");
			default -> throw new IllegalArgumentException("\"" + name + "\" is not a unit. Use ms, s, m, h, d or w");
		};
	}

}
