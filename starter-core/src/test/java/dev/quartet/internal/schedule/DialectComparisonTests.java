package dev.quartet.internal.schedule;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.TimeZone;
import java.util.function.IntFunction;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.quartz.CronScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;

import org.springframework.scheduling.support.CronExpression;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compares random expressions with Spring's and Quartz's own readings, in a zone without
 * clock changes.
 */
class DialectComparisonTests {

	private static final ZoneId UTC = ZoneId.of("UTC");

	private static final int EXPRESSIONS = 3000;

	private static final int TIMES = 12;

	private static final List<String> MONTHS = List.of("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split(" "));

	private static final List<String> DAYS = List.of("SUN MON TUE WED THU FRI SAT SUN".split(" "));

	private final Random random = new Random(20261025);

	@Test
	void springExpressionsFireWhenSpringFiresThem() throws Exception {
		int compared = 0;
		for (int i = 0; i < EXPRESSIONS; i++) {
			String text = springExpression();
			if (!CronExpression.isValidExpression(text)) {
				continue;
			}
			Instant after = moment();
			Cron cron = Cron.parseSpring(text, "UTC");
			CronExpression spring = CronExpression.parse(text);
			List<Instant> expected = Stream
				.iterate(spring.next(LocalDateTime.ofInstant(after, UTC)), Objects::nonNull, spring::next)
				.map((time) -> time.toInstant(ZoneOffset.UTC))
				.limit(TIMES)
				.toList();
			assertThat(times(Triggers.of(cron), after)).as("%s as %s after %s", text, cron, after).isEqualTo(expected);
			if (!text.matches("(\\S+ ){3}\\S*[LW].*")) {
				assertThat(times(stock(cron.expression()), after)).as("%s in Quartz", cron).isEqualTo(expected);
			}
			compared++;
		}
		assertThat(compared).isGreaterThan(EXPRESSIONS * 3 / 4);
	}

	@Test
	void quartzExpressionsFireWhenQuartzFiresThem() throws Exception {
		for (int i = 0; i < EXPRESSIONS; i++) {
			String text = quartzExpression();
			Instant after = moment();
			List<Instant> expected = times(stock(text), after);
			assertThat(times(Triggers.of(text, UTC), after)).as("%s after %s", text, after).isEqualTo(expected);
			Cron cron = Cron.parse(text, "UTC");
			assertThat(times(stock(cron.expression()), after)).as("%s as %s", text, cron).isEqualTo(expected);
			assertThat(Cron.parse(cron.expression(), "UTC")).isEqualTo(cron);
		}
	}

	@Test
	void nearestWeekdaysAreThoseThatQuartzFindsFromTheStartOfEachMonth() throws Exception {
		for (String day : List.of("1W", "2W", "3W", "15W", "28W", "30W", "31W", "LW", "L-1W", "L-3W")) {
			String text = "0 0 9 " + day + " * ?";
			Trigger stock = stock(text);
			Trigger zoned = Triggers.of(text, UTC);
			for (int month = 0; month < 120; month++) {
				Date after = Date.from(LocalDateTime.of(2027, 1, 1, 0, 0).plusMonths(month).toInstant(ZoneOffset.UTC));
				assertThat(zoned.getFireTimeAfter(after)).as("%s after %s", text, after)
					.isEqualTo(stock.getFireTimeAfter(after));
			}
		}
	}

	private String springExpression() {
		IntFunction<String> weekday = (value) -> pick(String.valueOf(value), DAYS.get(value));
		String open = pick("*", "?");
		String day = pick(number(1, 28) + "," + field(1, 31, false, String::valueOf),
				field(1, 28, false, String::valueOf), "L", "LW", "L-" + number(1, 27), number(1, 27) + "W",
				number(1, 28) + ",L", number(1, 13) + "W," + number(14, 27) + "W");
		String weekdays = pick(field(0, 7, false, weekday), field(0, 7, false, weekday),
				weekday.apply(number(0, 7)) + pick("L", "#" + number(1, 5)));
		String month = field(1, 12, false, (value) -> pick(String.valueOf(value), MONTHS.get(value - 1)));
		return time(false) + " " + pick(day + " " + month + " " + open, open + " " + month + " " + weekdays);
	}

	private String quartzExpression() {
		String day = pick(field(1, 28, true, String::valueOf), "L", "L-" + number(1, 27));
		String weekdays = pick(field(1, 7, true, String::valueOf),
				DAYS.get(number(0, 6)) + "-" + DAYS.get(number(0, 6)), number(1, 7) + pick("L", "#" + number(1, 5)));
		String month = field(1, 12, true, String::valueOf);
		String year = weekdays.endsWith("#5") ? "*" : pick("*", "2030/3", "2035,2090-2095");
		return time(true) + " " + pick(day + " " + month + " ?", "? " + month + " " + weekdays) + " " + year;
	}

	/**
	 * Half of the expressions fire once a day, so that a few times cover many days.
	 */
	private String time(boolean wrapping) {
		return pick("0 " + number(0, 59) + " " + number(0, 23), field(0, 59, wrapping, String::valueOf) + " "
				+ field(0, 59, wrapping, String::valueOf) + " " + field(0, 23, wrapping, String::valueOf));
	}

	private String field(int min, int max, boolean wrapping, IntFunction<String> format) {
		String item = item(min, max, wrapping, format);
		return pick("*", item, item, item + "," + item(min, max, wrapping, format));
	}

	private String item(int min, int max, boolean wrapping, IntFunction<String> format) {
		int first = number(min, max);
		String start = format.apply(first);
		String range = start + "-" + format.apply(number(wrapping ? min : first, max));
		String step = "/" + number(1, max);
		return pick(start, range, "*" + step, start + step, range + step);
	}

	private Instant moment() {
		return Instant.parse("2027-01-01T00:00:00Z").plusMillis(this.random.nextLong(200_000_000_000L));
	}

	private int number(int min, int max) {
		return this.random.nextInt(min, max + 1);
	}

	private String pick(String... choices) {
		return choices[this.random.nextInt(choices.length)];
	}

	private static List<Instant> times(Trigger trigger, Instant after) {
		return Triggers.timesAfter(trigger, after).limit(TIMES).toList();
	}

	private static Trigger stock(String expression) {
		return TriggerBuilder.newTrigger()
			.startAt(Date.from(Instant.EPOCH))
			.withSchedule(CronScheduleBuilder.cronSchedule(expression).inTimeZone(TimeZone.getTimeZone(UTC)))
			.build();
	}

}
