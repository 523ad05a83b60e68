package dev.quartet.jobs;

import java.time.Duration;
import java.time.Instant;
import java.time.Year;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

import dev.quartet.JobContext;
import dev.quartet.Misfire;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.SchedulerException;

import org.springframework.context.ApplicationContext;

import static dev.quartet.jobs.Support.patiently;
import static org.assertj.core.api.Assertions.assertThat;

class MisfireTests {

	private static final long INTERVAL = 200;

	@RegisterExtension
	final TestApps apps = new TestApps();

	/** The outage is far shorter than the threshold, below which Quartz catches up. */
	@ParameterizedTest
	@ValueSource(strings = { "jdbc", "memory" })
	void skipMeansSkipAfterAShortOutage(String store) throws SchedulerException {
		Outage outage = outage(apps.app(Ticks.class).with("spring.quartz.job-store-type=" + store));
		assertThat(outage.madeUp("skip")).hasSizeLessThanOrEqualTo(1)
			.allMatch((time) -> time >= outage.end() - INTERVAL);
		assertThat(outage.madeUp("catchUp")).hasSizeGreaterThanOrEqualTo(5);
	}

	@ParameterizedTest
	@ValueSource(strings = { "jdbc", "memory" })
	void eachPolicyHoldsBeyondTheThreshold(String store) throws SchedulerException {
		Outage outage = outage(apps.app(Ticks.class)
			.with("spring.quartz.job-store-type=" + store,
					"spring.quartz.properties.org.quartz.jobStore.misfireThreshold=500"));
		assertThat(outage.madeUp("skip")).allMatch((time) -> time >= outage.end() - INTERVAL);
		assertThat(outage.madeUp("once")).hasSizeLessThanOrEqualTo(1);
		assertThat(outage.ticks().of("once"))
			.filteredOn((time) -> time >= outage.firstMissedByOnce() && time < outage.end())
			.containsExactly(outage.firstMissedByOnce());
		List<Long> caughtUp = outage.ticks().of("catchUp");
		for (int i = 1; i < caughtUp.size(); i++) {
			assertThat(caughtUp.get(i) - caughtUp.get(i - 1)).isEqualTo(INTERVAL);
		}
	}

	/**
	 * Six seconds is just too late, and over three years make one run differ from one for
	 * each time.
	 */
	@ParameterizedTest
	@ValueSource(strings = { "PT6S", "P1100D" })
	void timeThatPassedWhileNoNodeWasUpRunsOnceOrIsRecordedAsSkipped(Duration ago) {
		String[] yearly = { "quartet.jobs.skip.cron=@yearly", "quartet.jobs.once.cron=@yearly",
				"quartet.jobs.catchUp.cron=@yearly", "quartet.jobs.catchUp.zone=UTC" };
		apps.app(Ticks.class).with(yearly).start().close();
		long missed = System.currentTimeMillis() - ago.toMillis();
		apps.sql().update("UPDATE qrtz_triggers SET next_fire_time = ?, start_time = 1", missed);
		Ticks ticks = apps.app(Ticks.class).with(yearly).start().getBean(Ticks.class);
		patiently().until(() -> Support.count(apps.sql(),
				"qrtz_triggers WHERE next_fire_time <= " + System.currentTimeMillis()) == 0
				&& Support.count(apps.sql(), "qrtz_fired_triggers") == 0
				&& Support.count(apps.sql(), "qrtz_runs") == 0);
		assertThat(ticks.of("catchUp")).isEqualTo(withNewYearsSince(missed));
		assertThat(Support.count(apps.sql(), "qrtz_history WHERE job_name <> 'catchUp'")).isEqualTo(2);
		assertThat(ticks.of("once")).containsExactly(missed);
		assertThat(ticks.of("skip")).isEmpty();
		assertThat(Support.count(apps.sql(),
				"qrtz_history WHERE job_name = 'skip' AND outcome = 'SKIPPED' AND scheduled_at = " + missed))
			.isOne();
	}

	private static List<Long> withNewYearsSince(long time) {
		List<Long> times = new ArrayList<>(List.of(time));
		int first = Instant.ofEpochMilli(time).atZone(ZoneOffset.UTC).getYear() + 1;
		for (int year = first; year <= Year.now(ZoneOffset.UTC).getValue(); year++) {
			times.add(Year.of(year).atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli());
		}
		return times;
	}

	private static Outage outage(TestApps.App description) throws SchedulerException {
		ApplicationContext app = description.start();
		Ticks ticks = app.getBean(Ticks.class);
		patiently().until(() -> ticks.times.size() == 3);
		Support.scheduler(app).standby();
		// A run that was claimed just before may still start, for its own time.
		long start = System.currentTimeMillis() + 10;
		patiently().until(() -> System.currentTimeMillis() > start + 6 * INTERVAL);
		long firstMissedByOnce = Support.scheduler(app)
			.getTrigger(Support.scheduleOf("once"))
			.getNextFireTime()
			.getTime();
		long end = System.currentTimeMillis();
		Support.scheduler(app).start();
		patiently().until(
				() -> ticks.times.values().stream().allMatch((times) -> times.stream().anyMatch((time) -> time > end)));
		return new Outage(ticks, start, end, firstMissedByOnce);
	}

	record Outage(Ticks ticks, long start, long end, long firstMissedByOnce) {

		/** Returns the missed times that were run after the outage. */
		List<Long> madeUp(String job) {
			return ticks.of(job).stream().filter((time) -> time > start && time < end).toList();
		}

	}

	static class Ticks {

		final Map<String, List<Long>> times = new ConcurrentHashMap<>();

		@QuartzJob(name = "skip", every = INTERVAL + "ms", misfire = Misfire.SKIP)
		void skip(JobContext context) {
			note(context);
		}

		@QuartzJob(name = "once", every = INTERVAL + "ms")
		void once(JobContext context) {
			note(context);
		}

		@QuartzJob(name = "catchUp", every = INTERVAL + "ms", misfire = Misfire.CATCH_UP)
		void catchUp(JobContext context) {
			note(context);
		}

		List<Long> of(String job) {
			return List.copyOf(times.getOrDefault(job, List.of()));
		}

		private void note(JobContext context) {
			times.computeIfAbsent(context.job(), (job) -> new CopyOnWriteArrayList<>())
				.add(context.scheduledAt().toEpochMilli());
		}

	}

}
