package dev.quartet.jobs;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.quartet.Jobs;
import dev.quartet.Misfire;
import dev.quartet.QuartzJob;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.RunOptions;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.quartz.Scheduler;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.scheduling.annotation.Scheduled;

import static dev.quartet.jobs.Support.patiently;
import static org.assertj.core.api.Assertions.assertThat;

/** The database's clock is set a day ahead, and then corrected. */
@ExtendWith(OutputCaptureExtension.class)
@Tag("slow")
class ClockJumpTests {

	private static final String TICKS = "qrtz_history WHERE outcome = 'SUCCEEDED' AND job_name = ";

	@RegisterExtension
	final TestApps apps = new TestApps();

	private final Instant daily = Instant.now().plus(Duration.ofHours(6)).truncatedTo(ChronoUnit.MINUTES);

	/** With the catalogue last in the search path, this function hides the server's. */
	@BeforeEach
	void giveTheDatabaseAClockThatCanBeSet() {
		apps.sql().execute("""
				CREATE TABLE skew AS SELECT interval '0' AS amount;
				CREATE FUNCTION statement_timestamp() RETURNS timestamptz STABLE LANGUAGE sql
				AS 'SELECT pg_catalog.statement_timestamp() + amount FROM public.skew';
				ALTER DATABASE %s SET search_path = public, pg_catalog""".formatted(apps.database().name()));
	}

	@Test
	void briefJumpIsLoggedAndHasNoEffect(CapturedOutput log) {
		ConfigurableApplicationContext app = start();
		RunHandle later = Support.jobs(app).schedule(new Later(), daily);

		setSkew("1 day");
		awaitFrequentRuns();
		setSkew("0");

		awaitFrequentRuns();
		assertThat(log).contains("The database's clock has jumped ahead");
		assertThat(runsOf("daily")).isZero();
		assertThat(Support.lookUp(Support.jobs(app), later).state()).isEqualTo(Run.State.QUEUED);
	}

	@Test
	void frequentSchedulesResumeAfterALongJumpAndADailyTimeRunsOnce(CapturedOutput log) throws Exception {
		Scheduler scheduler = Support.scheduler(start("quartet.cluster.grace=1s"));

		setSkew("3 days");
		patiently().until(() -> runsOf("daily") == 1);
		awaitFrequentRuns();
		setSkew("0");

		patiently().until(() -> log.getAll().contains("The database's clock has gone back"));
		awaitFrequentRuns();
		patiently().until(() -> scheduler.getTrigger(Support.scheduleOf("daily")).getNextFireTime().toInstant(),
				daily.plus(Duration.ofDays(1))::equals);
		assertThat(runsOf("daily")).isEqualTo(1);
	}

	@Test
	void delayCountsFromTheDatabasesTimeAndNotTheNodes() {
		setSkew("-2 hours");
		Jobs jobs = Support.jobs(start());
		RunHandle later = jobs.enqueue(new Later(), RunOptions.after(Duration.ofHours(1)));
		assertThat(Duration.between(Support.lookUp(jobs, later).dueAt(), Instant.now()))
			.isBetween(Duration.ofMinutes(59), Duration.ofMinutes(65));
		Support.resultOf(jobs.enqueue(new Later(), RunOptions.after(Duration.ofMillis(10))));
		assertThat(Support.lookUp(jobs, later).state()).isEqualTo(Run.State.QUEUED);
	}

	private ConfigurableApplicationContext start(String... properties) {
		ZonedDateTime time = daily.atZone(ZoneOffset.UTC);
		return apps.app(Schedules.class)
			.with(Support.QUICK_CHECK_INS, "daily=0 " + time.getMinute() + " " + time.getHour() + " * * *")
			.with(properties)
			.start();
	}

	private void setSkew(String amount) {
		apps.sql().update("UPDATE skew SET amount = ?::interval", amount);
	}

	private void awaitFrequentRuns() {
		Map<String, Integer> before = Stream.of("cron", "interval", "delay")
			.collect(Collectors.toMap((job) -> job, this::runsOf));
		before.forEach((job, runs) -> patiently().alias(job).until(() -> runsOf(job) >= runs + 2));
	}

	private int runsOf(String job) {
		return Support.count(apps.sql(), TICKS + "'" + job + "'");
	}

	record Later() {
	}

	static class Schedules {

		@QuartzJob(name = "cron", cron = "* * * * * *")
		void cron() {
		}

		@QuartzJob(name = "interval", every = "300ms", misfire = Misfire.SKIP)
		void interval() {
		}

		@QuartzJob(name = "delay")
		@Scheduled(fixedDelay = 300)
		void delay() {
		}

		@QuartzJob(name = "daily", cron = "${daily}", zone = "UTC")
		void daily() {
		}

		@QuartzJob(name = "later")
		void later(Later later) {
		}

	}

}
