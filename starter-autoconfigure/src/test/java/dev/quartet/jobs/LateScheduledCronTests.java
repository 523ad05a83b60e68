package dev.quartet.jobs;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.concurrent.CountDownLatch;

import dev.quartet.Misfire;
import dev.quartet.QuartzJob;
import dev.quartet.autoconfigure.TestApps;
import dev.quartet.testbed.FaultProxy;
import dev.quartet.testbed.TestMariaDb;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.CronScheduleBuilder;
import org.quartz.CronTrigger;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import org.springframework.context.ApplicationContext;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

import static dev.quartet.jobs.Support.patiently;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A clustered {@code @Scheduled} cron starts late where Spring would have started it.
 */
@Tag("slow")
class LateScheduledCronTests {

	private static final String[] SETTINGS = { "quartet.scheduled.clustered=true",
			"spring.quartz.properties.org.quartz.jobStore.misfireThreshold=500", Support.QUICK_CHECK_INS };

	@RegisterExtension
	final TestApps apps = new TestApps();

	@Test
	void timeThatPassedInAnOutageRunsUnlessSpringWouldHaveSkippedIt() throws Exception {
		try (FaultProxy proxy = FaultProxy.start(apps.database())) {
			ApplicationContext app = apps.app(Nightly.class).with(proxy.database().properties()).with(SETTINGS).start();
			Scheduler scheduler = Support.scheduler(app);
			Nightly nightly = app.getBean(Nightly.class);
			Support.jobs(app).trigger("busy");
			nightly.started.await();
			long time = secondsFromNow(3);
			for (String job : List.of("plain", "skip", "busy", "paused")) {
				dueAt(scheduler, job, time, "");
			}
			dueAt(scheduler, "twice", time,
					"," + Instant.ofEpochMilli(time + 1_000).atZone(ZoneOffset.UTC).getSecond());
			scheduler.pauseJob(new JobKey("paused"));

			proxy.cut();
			patiently().until(() -> System.currentTimeMillis() > time + 2_000);
			nightly.release.countDown();
			proxy.restore();
			patiently().ignoreExceptions().untilAsserted(() -> scheduler.resumeJob(new JobKey("paused")));

			patiently().until(() -> history(time).size() >= 5 && Support.count(apps.sql(),
					"qrtz_triggers WHERE trigger_state <> 'WAITING' OR next_fire_time < " + (time + 2_000)) == 0);
			patiently().until(() -> Support.count(apps.sql(), "qrtz_fired_triggers") == 0
					&& Support.count(apps.sql(), "qrtz_runs") == 0);
			assertThat(history(time)).containsExactly("busy 0 SKIPPED", "paused 0 SKIPPED", "plain 0 SUCCEEDED",
					"skip 0 SKIPPED", "twice 0 SKIPPED", "twice 1000 SUCCEEDED");
			apps.close();
		}
	}

	@Test
	void newNodeRunsATimeOnlyIfAnotherWasUpThen() throws SchedulerException {
		Scheduler first = Support.scheduler(apps.app(Nightly.class).with(SETTINGS).start());
		first.standby();
		long time = secondsFromNow(2);
		dueAt(first, "plain", time, "");
		long before = apps.sql().queryForObject("SELECT joined_at / 1000 * 1000 - 1000 FROM qrtz_nodes", Long.class);
		dueAt(first, "twice", before, "");
		apps.sql()
			.update("UPDATE qrtz_triggers SET next_fire_time = ?, start_time = 1 WHERE job_name = 'twice'", before);
		patiently().until(() -> System.currentTimeMillis() > time + 1_000);

		apps.app(Nightly.class).with(SETTINGS).start();
		patiently().until(() -> history(before).size() == 2);
		assertThat(history(before)).containsExactly("plain " + (time - before) + " SUCCEEDED", "twice 0 SKIPPED");
	}

	@ParameterizedTest
	@ValueSource(strings = { "mariadb", "memory" })
	void timeThatPassedInStandbyRunsUnlessTheJobWasPaused(String store) throws SchedulerException {
		ApplicationContext app = apps.withoutDatabase(Nightly.class)
			.with(store.equals("memory") ? new String[] { Support.MEMORY } : TestMariaDb.newDatabase().properties())
			.with(SETTINGS)
			.start();
		Scheduler scheduler = Support.scheduler(app);
		scheduler.standby();
		long time = secondsFromNow(3);
		dueAt(scheduler, "plain", time, "");
		dueAt(scheduler, "paused", time, "");
		scheduler.pauseJob(new JobKey("paused"));
		patiently().until(() -> System.currentTimeMillis() > time + 1_500);
		scheduler.resumeJob(new JobKey("paused"));
		scheduler.start();

		for (String job : List.of("plain", "paused")) {
			patiently().until(() -> scheduler.getTrigger(Support.scheduleOf(job)).getNextFireTime().getTime() > time);
		}
		assertThat(scheduler.getTrigger(Support.scheduleOf("plain")).getPreviousFireTime()).hasTime(time);
		assertThat(scheduler.getTrigger(Support.scheduleOf("paused")).getPreviousFireTime()).isNull();
	}

	/** Returns a whole second that is not the last of its minute. */
	private static long secondsFromNow(int seconds) {
		long second = Instant.now().getEpochSecond() + seconds;
		return 1_000 * ((second % 60 == 59) ? second + 1 : second);
	}

	private static void dueAt(Scheduler scheduler, String job, long time, String moreSeconds)
			throws SchedulerException {
		ZonedDateTime at = Instant.ofEpochMilli(time).atZone(ZoneOffset.UTC);
		CronTrigger trigger = (CronTrigger) scheduler.getTrigger(Support.scheduleOf(job));
		CronScheduleBuilder daily = CronScheduleBuilder
			.cronSchedule("%d%s %d %d * * ?".formatted(at.getSecond(), moreSeconds, at.getMinute(), at.getHour()))
			.inTimeZone(trigger.getTimeZone())
			.withMisfireHandlingInstructionDoNothing();
		scheduler.rescheduleJob(trigger.getKey(), trigger.getTriggerBuilder().startNow().withSchedule(daily).build());
	}

	private List<String> history(long since) {
		return apps.sql().queryForList("""
				SELECT concat_ws(' ', job_name, scheduled_at - ?, outcome) FROM qrtz_history
				WHERE trigger_group = 'QUARTET_SCHEDULES' ORDER BY job_name, scheduled_at""", String.class, since);
	}

	@EnableScheduling
	static class Nightly {

		private static final String LEAP_DAY = "0 0 0 29 2 *";

		final CountDownLatch started = new CountDownLatch(1);

		final CountDownLatch release = new CountDownLatch(1);

		@QuartzJob(name = "plain")
		@Scheduled(cron = LEAP_DAY, zone = "UTC")
		void plain() {
		}

		@QuartzJob(name = "twice")
		@Scheduled(cron = LEAP_DAY, zone = "UTC")
		void twice() {
		}

		@QuartzJob(name = "paused")
		@Scheduled(cron = LEAP_DAY, zone = "UTC")
		void paused() {
		}

		@QuartzJob(name = "skip", misfire = Misfire.SKIP)
		@Scheduled(cron = LEAP_DAY, zone = "UTC")
		void skip() {
		}

		@QuartzJob(name = "busy")
		@Scheduled(cron = LEAP_DAY, zone = "UTC")
		void busy() throws InterruptedException {
			started.countDown();
			release.await();
		}

	}

}
