package dev.quartet.jobs;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.List;
import java.util.TimeZone;

import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.CronScheduleBuilder;
import org.quartz.JobBuilder;
import org.quartz.ScheduleBuilder;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;

import static dev.quartet.jobs.Support.patiently;
import static org.assertj.core.api.Assertions.assertThat;

/** Deploys that change a trigger's start or the JVM's time zone. */
@Tag("extended")
class ChangedTimesTests {

	private static final SimpleScheduleBuilder DAILY = SimpleScheduleBuilder.repeatHourlyForever(24);

	private static final SimpleScheduleBuilder WEEKLY = SimpleScheduleBuilder.repeatHourlyForever(7 * 24);

	private static final Duration DAY = Duration.ofDays(1);

	@RegisterExtension
	final TestApps apps = new TestApps();

	private final TimeZone original = TimeZone.getDefault();

	private final Instant now = Instant.now();

	private final Instant thisHour = now.truncatedTo(ChronoUnit.HOURS);

	@AfterEach
	void restoreZone() {
		TimeZone.setDefault(original);
	}

	@Test
	void changedStartsAreApplied() {
		Instant two = Instant.parse("2024-01-01T02:00:00Z");
		Instant four = Instant.parse("2024-01-01T04:00:00Z");
		deploy(trigger("anchor", two, DAILY), trigger("weekday", two, WEEKLY), trigger("fixed", now, DAILY),
				trigger("sooner", now.plus(DAY.multipliedBy(30)), DAILY),
				trigger("later", thisHour.plus(DAY), SimpleScheduleBuilder.simpleSchedule()));
		pass(DAY);
		// Otherwise a start that is one day later would be as far from start-up as
		// before.
		apps.sql().update("UPDATE qrtz_declarations SET declared_at = declared_at - 600000");
		deploy(trigger("anchor", four, DAILY), trigger("weekday", two.plus(DAY), WEEKLY), trigger("fixed", four, DAILY),
				trigger("sooner", Instant.now(), DAILY),
				trigger("later", thisHour.plus(DAY), SimpleScheduleBuilder.simpleSchedule()));
		assertThat(List.of(next("anchor"), next("fixed")))
			.allMatch((next) -> next.atZone(ZoneOffset.UTC).getHour() == 4 && next.isAfter(now));
		assertThat(next("weekday").atZone(ZoneOffset.UTC).getDayOfWeek()).hasToString("TUESDAY");
		assertThat(next("sooner")).isBeforeOrEqualTo(Instant.now());
		assertThat(next("later")).isEqualTo(thisHour.plus(DAY));
	}

	@Test
	void startsThatAreComputedAtStartUpAreNoChange() {
		TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
		Instant today = now.truncatedTo(ChronoUnit.DAYS);
		Trigger[] computed = { trigger("midnight", today, WEEKLY), trigger("yesterday", today.minus(DAY), WEEKLY),
				trigger("tomorrow", today.plus(DAY), WEEKLY), trigger("this hour", thisHour, WEEKLY),
				trigger("next hour", thisHour.plusSeconds(3600), WEEKLY),
				trigger("a year ago", now.minus(DAY.multipliedBy(365)), WEEKLY), trigger("now", now, WEEKLY),
				trigger("done", today.minus(DAY), SimpleScheduleBuilder.simpleSchedule()) };
		deploy(computed);
		pass(DAY.multipliedBy(3));
		// The earlier start-up came at another minute of its hour.
		apps.sql()
			.update("UPDATE qrtz_declarations SET declared_at = declared_at - declared_at % 3600000 + (declared_at + 1800000) % 3600000"
					+ " WHERE item_name NOT IN ('a year ago', 'now')");
		List<String> before = rows();
		deploy(computed);
		assertThat(rows()).hasSize(computed.length).isEqualTo(before);
	}

	@Test
	void fixedTimeRunsOnceThatDayWhenTheDefaultZoneMovesWest() {
		// The time has passed in the first zone, and is still to come in the second.
		Instant ran = thisHour.minus(Duration.ofHours(1));
		String cron = "0 0 " + ran.atZone(ZoneOffset.ofHours(4)).getHour() + " * * ?";
		deployIn("GMT+04:00", cron);
		assertThat(next("cron")).isEqualTo(ran.plus(DAY));
		deployIn("UTC", cron);
		assertThat(List.of(next("cron"), next("annotated"))).containsOnly(ran.plus(DAY).plus(Duration.ofHours(4)));
	}

	@Test
	void fixedTimeIsNotLostWhenTheDefaultZoneMovesEast() {
		Instant due = thisHour.plus(Duration.ofHours(2));
		String cron = "0 0 " + due.atZone(ZoneOffset.UTC).getHour() + " * * ?";
		deployIn("UTC", cron);
		deployIn("GMT+04:00", cron);
		assertThat(List.of(next("cron"), next("annotated"))).containsOnly(due.minus(Duration.ofHours(4)));
	}

	@Test
	void recurringCronGoesOnWithoutAGapWhenTheDefaultZoneMoves() {
		deployIn("GMT+09:30", "0 0 * * * ?");
		deployIn("UTC", "0 0 * * * ?");
		assertThat(next("cron")).isBetween(now, Instant.now().plusSeconds(3600));
		assertThat(next("cron").atZone(ZoneOffset.UTC).getMinute()).isZero();
	}

	@Test
	void calendarIntervalDoesNotStartOverWhenTheDefaultZoneMoves() {
		for (String zone : List.of("GMT+04:00", "UTC")) {
			TimeZone.setDefault(TimeZone.getTimeZone(zone));
			app(trigger("monthly", Instant.now(),
					CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInMonths(1)))
				.start();
			patiently().until(() -> next("monthly").isAfter(now.plus(DAY)));
			apps.close();
		}
		assertThat(Support.count(apps.sql(), "qrtz_history")).isOne();
	}

	private void deployIn(String zone, String cron) {
		TimeZone.setDefault(TimeZone.getTimeZone(zone));
		app(trigger("cron", Instant.now(), CronScheduleBuilder.cronSchedule(cron)))
			.customized((builder) -> builder.sources(Nightly.class))
			.with("cron=" + cron, "spring.quartz.auto-startup=false")
			.start()
			.close();
	}

	private void deploy(Trigger... triggers) {
		app(triggers).with("spring.quartz.auto-startup=false").start().close();
	}

	private TestApps.App app(Trigger... triggers) {
		TestApps.App app = apps.app()
			.withBean("plain", JobBuilder.newJob(DeployTests.Plain.class).withIdentity("plain").storeDurably().build());
		for (Trigger trigger : triggers) {
			app.withBean(trigger.getKey().getName(), trigger);
		}
		return app;
	}

	/** Makes the last deploy, and the starts that it had near that time, older. */
	private void pass(Duration time) {
		long nearby = now.minus(DAY.multipliedBy(366)).toEpochMilli();
		apps.sql()
			.update("UPDATE qrtz_declarations SET declared_at = declared_at - ?, start_time = start_time - CASE WHEN start_time > ? THEN ? ELSE 0 END",
					time.toMillis(), nearby, time.toMillis());
		apps.sql()
			.update("UPDATE qrtz_triggers SET next_fire_time = next_fire_time - ? WHERE start_time > ?",
					time.toMillis(), nearby);
	}

	private List<String> rows() {
		return apps.sql().queryForList("SELECT xmin || ' ' || t FROM qrtz_triggers t ORDER BY 1", String.class);
	}

	private Instant next(String trigger) {
		return Instant.ofEpochMilli(apps.sql()
			.queryForObject("SELECT next_fire_time FROM qrtz_triggers WHERE trigger_name = ?", Long.class, trigger));
	}

	private static Trigger trigger(String name, Instant start, ScheduleBuilder<?> schedule) {
		return TriggerBuilder.newTrigger()
			.withIdentity(name)
			.forJob("plain")
			.startAt(Date.from(start))
			.withSchedule(schedule)
			.build();
	}

	static class Nightly {

		@QuartzJob(name = "annotated", cron = "${cron}")
		void run() {
		}

	}

}
