package dev.quartet.internal.schedule;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Compares fire times with those of a daemon that looks at the clock every minute.
 */
class ClockChangeTests {

	private static final Duration WINDOW = Duration.ofHours(30);

	private final Random random = new Random(20270314);

	@Test
	@Tag("slow")
	void everyZoneAgreesWithTheDaemon() throws Exception {
		int compared = 0;
		for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
			List<ZoneOffsetTransition> changes = changes(id);
			for (int i = 0; i < 6 && !changes.isEmpty(); i++) {
				compared += compare(ZoneId.of(id), changes.get(this.random.nextInt(changes.size())));
			}
		}
		assertThat(compared).isGreaterThan(20_000);
	}

	@ParameterizedTest
	@ValueSource(strings = { "Australia/Lord_Howe", "Pacific/Apia", "America/Sao_Paulo", "America/Havana",
			"America/St_Johns", "Antarctica/Troll", "Antarctica/Casey", "Africa/Casablanca", "Pacific/Chatham" })
	void everyChangeOfAnOddZoneAgreesWithTheDaemon(String id) throws Exception {
		int compared = 0;
		for (ZoneOffsetTransition change : changes(id)) {
			for (int i = 0; i < 5; i++) {
				compared += compare(ZoneId.of(id), change);
			}
		}
		assertThat(compared).isGreaterThan(100);
	}

	private static List<ZoneOffsetTransition> changes(String id) {
		ZoneRules rules = ZoneId.of(id).getRules();
		return Stream
			.iterate(rules.nextTransition(Instant.parse("2000-01-01T00:00:00Z")),
					(change) -> change != null && change.getDateTimeAfter().getYear() < 2040,
					(change) -> rules.nextTransition(change.getInstant()))
			.toList();
	}

	private int compare(ZoneId zone, ZoneOffsetTransition change) throws Exception {
		Schedule schedule = scheduleNear(
				this.random.nextBoolean() ? change.getDateTimeBefore() : change.getDateTimeAfter());
		Instant from = change.getInstant().minus(WINDOW);
		Instant to = change.getInstant().plus(WINDOW);
		NavigableSet<Instant> expected = daemon(schedule, zone, from, to);
		ZonedCronTrigger trigger = Triggers.of(schedule.expression(), zone);
		assertThat(Triggers.timesAfter(trigger, from).takeWhile(to::isAfter).limit(10_000).toList())
			.as("%s in %s around %s", schedule.expression(), zone, change)
			.isEqualTo(List.copyOf(expected));
		// A restart or a misfire asks from any moment, not just from a fire time.
		for (long millis : new long[] { -1000, -1, 0, 1, this.random.nextInt(-7_200_000, 7_200_000) }) {
			Instant after = change.getInstant().plusMillis(millis);
			if (expected.higher(after) != null) {
				assertThat(trigger.getFireTimeAfter(Date.from(after)).toInstant())
					.as("%s in %s after %s", schedule.expression(), zone, after)
					.isEqualTo(expected.higher(after));
			}
		}
		return expected.size();
	}

	private static NavigableSet<Instant> daemon(Schedule schedule, ZoneId zone, Instant from, Instant to) {
		NavigableSet<Instant> runs = new TreeSet<>();
		LocalDateTime latest = LocalDateTime.ofInstant(from, zone);
		for (Instant now = from.plusSeconds(60); now.isBefore(to); now = now.plusSeconds(60)) {
			LocalDateTime clock = LocalDateTime.ofInstant(now, zone);
			boolean fixedTimePassed = false;
			while (latest.isBefore(clock)) {
				latest = latest.plusMinutes(1);
				fixedTimePassed |= schedule.matches(latest);
			}
			if (schedule.recurs() ? schedule.matches(clock) : fixedTimePassed) {
				runs.add(now);
			}
		}
		return runs;
	}

	private Schedule scheduleNear(LocalDateTime time) {
		int hour = Math.floorMod(time.getHour() + this.random.nextInt(-1, 2), 24);
		int day = time.getDayOfMonth();
		List<Part> hours = parts(hour, 24, this.random.nextInt(2, 5));
		hours.add(new Part("0-23", true, (value) -> true));
		return new Schedule(pick(parts(this.random.nextInt(4) * 15, 60, this.random.nextInt(5, 31))), pick(hours),
				pick(List.of(new Part("*", false, (value) -> true),
						new Part(String.valueOf(day), false, (value) -> value == day))));
	}

	private List<Part> parts(int first, int size, int step) {
		int other = this.random.nextInt(size);
		List<Part> parts = new ArrayList<>();
		parts.add(new Part("*", true, (value) -> true));
		parts.add(new Part(pick(List.of("*/", "0/")) + step, true, (value) -> value % step == 0));
		for (int i = 0; i < 2; i++) {
			parts.add(new Part(String.valueOf(first), false, (value) -> value == first));
			parts.add(new Part(first + "," + other, false, (value) -> value == first || value == other));
			parts.add(new Part(first + "-" + (first + 2) % size, false,
					(value) -> Math.floorMod(value - first, size) <= 2));
		}
		return parts;
	}

	private <T> T pick(List<T> choices) {
		return choices.get(this.random.nextInt(choices.size()));
	}

	private record Part(String text, boolean wildcard, IntPredicate values) {
	}

	private record Schedule(Part minute, Part hour, Part day) {

		String expression() {
			return "0 %s %s %s * ?".formatted(this.minute.text(), this.hour.text(), this.day.text());
		}

		boolean recurs() {
			return this.minute.wildcard() || this.hour.wildcard();
		}

		boolean matches(LocalDateTime time) {
			return this.minute.values().test(time.getMinute()) && this.hour.values().test(time.getHour())
					&& this.day.values().test(time.getDayOfMonth());
		}

	}

}
