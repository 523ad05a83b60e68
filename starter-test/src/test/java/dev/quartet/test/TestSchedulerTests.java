package dev.quartet.test;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;

import dev.quartet.Attempt;
import dev.quartet.Jobs;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.RunHandle;
import dev.quartet.test.Shop.Receipt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobBuilder;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.Scheduler;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.TriggerBuilder;
import org.quartz.impl.calendar.CronCalendar;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

/**
 * An application without a database.
 */
@SpringBootTest
@Tag("fast")
@Import(TestSchedulerTests.Printer.class)
class TestSchedulerTests {

	private static final Instant NOON = Instant.parse("2020-03-01T12:00:00Z");

	@Autowired
	TestScheduler scheduler;

	@Autowired
	Jobs jobs;

	@Autowired
	Scheduler quartz;

	@Autowired
	Shop shop;

	@BeforeEach
	void forget() {
		shop.done.clear();
	}

	@Test
	void nothingRunsUntilTheTestSaysSo() throws Exception {
		RunHandle run = jobs.enqueue(new Receipt(42));
		await().during(Duration.ofMillis(300)).until(shop.done::isEmpty);
		assertThat(quartz.isStarted()).isTrue();
		assertThat(scheduler.queued(Receipt.class)).containsExactly(new Receipt(42));
		assertThat(scheduler.runDue()).extracting(Run::id).containsExactly(run.id());
		assertThat(scheduler.queued()).isEmpty();
		assertThat(run.completion().get(30, TimeUnit.SECONDS).value(String.class))
			.isNotEqualTo(Thread.currentThread().getName());
	}

	@Test
	void retriesWaitForTheClock() {
		jobs.enqueue(new Receipt(1, 2));
		assertThat(scheduler.runDue()).extracting(Run::state).containsExactly(Run.State.QUEUED);
		assertThat(scheduler.advance(Duration.ofMillis(9_999))).isEmpty();
		scheduler.advance(Duration.ofMinutes(1));
		List<Attempt> attempts = scheduler.ran("receipt").get(0).attempts();
		assertThat(attempts).extracting(Attempt::outcome)
			.containsExactly(Outcome.FAILED, Outcome.FAILED, Outcome.SUCCEEDED);
		assertThat(attempts.get(0).error()).contains("The mail server is down");
		assertThat(Duration.between(attempts.get(0).endedAt(), attempts.get(1).startedAt()))
			.isBetween(Duration.ofSeconds(10), Duration.ofSeconds(12));
	}

	@Test
	void everyScheduledTimeOnTheWayRuns() {
		scheduler.setTime(NOON);
		assertThat(scheduler.runDue()).isEmpty();
		scheduler.advance(Duration.ofDays(2));
		assertThat(shop.done).containsExactly("invoices 2020-03-02T02:00:00Z", "invoices 2020-03-03T02:00:00Z");
		assertThat(scheduler.ran("stock")).hasSize(2 * 24 * 4);
		assertThat(scheduler.now()).isEqualTo(NOON.plus(Duration.ofDays(2)));
	}

	@Test
	void settingTheTimeForwardSkipsSchedulesAndKeepsRuns() {
		jobs.schedule(new Receipt(1), scheduler.now().plusSeconds(60));
		scheduler.setTime(scheduler.now().plus(Duration.ofDays(1_000)));
		assertThat(scheduler.runDue()).extracting(Run::job).containsExactly("receipt");
	}

	@Test
	void runIsDueAtItsTimeAndNotBefore() {
		scheduler.setTime(NOON);
		jobs.schedule(new Receipt(1), NOON.plusSeconds(60));
		assertThat(scheduler.advance(Duration.ofMillis(59_999))).isEmpty();
		assertThat(scheduler.advance(Duration.ofMillis(1))).hasSize(1);
	}

	@Test
	void timesFromTheSystemClockComeWhenExpected() throws Exception {
		await().until(() -> Instant.now().isAfter(scheduler.now().plusMillis(20)));
		jobs.schedule(new Receipt(1), Instant.now().plus(Duration.ofMinutes(10)));
		quartz.scheduleJob(JobBuilder.newJob(Shop.Plain.class).withIdentity("plain").build(),
				TriggerBuilder.newTrigger().startNow().build());
		scheduler.runDue();
		assertThat(scheduler.ran("plain")).hasSize(1);
		assertThat(scheduler.ran("receipt")).isEmpty();
		scheduler.advance(Duration.ofMinutes(10));
		assertThat(scheduler.ran("receipt")).hasSize(1);
	}

	@Test
	void pausedJobsAndCancelledRunsDoNotRun() throws Exception {
		scheduler.setTime(NOON);
		quartz.pauseJob(JobKey.jobKey("stock"));
		jobs.cancel(jobs.enqueue(new Receipt(1)).id());
		assertThat(scheduler.advance(Duration.ofHours(1))).isEmpty();
	}

	@RepeatedTest(2)
	void eachTestStartsFromTheStateAtStartUp() throws Exception {
		assertThat(scheduler.now()).isBetween(Instant.now().minusSeconds(60), Instant.now());
		assertThat(scheduler.queued()).isEmpty();
		assertThat(scheduler.ran()).isEmpty();
		scheduler.advance(Duration.ofMinutes(15));
		assertThat(scheduler.ran("stock")).hasSize(1);
		scheduler.advance(Duration.ofHours(1));
		jobs.enqueue(new Receipt(1), "key");
		assertThat(scheduler.queued()).hasSize(1);
		quartz.deleteJob(JobKey.jobKey("stock"));
	}

	@RepeatedTest(2)
	void jobDataFromStartUpComesBackThoughItCannotBeSerialized() throws Exception {
		assertThat(quartz.getJobDetail(JobKey.jobKey("printer")).getJobDataMap().get("device"))
			.isSameAs(Printer.DEVICE);
		quartz.clear();
	}

	@Test
	void timeFromTheSystemClockDoesNotBringOtherRunsForward() {
		Instant start = scheduler.now();
		await().until(() -> Instant.now().isAfter(start.plusMillis(200)));
		jobs.enqueue(new Receipt(1, 1));
		Instant retry = scheduler.runDue().get(0).dueAt();
		Instant chosen = retry.plusMillis(100);
		String early = jobs.schedule(new Receipt(2), chosen).id();
		assertThat(jobs.find(early).orElseThrow().dueAt()).isEqualTo(chosen);
		assertThat(scheduler.advanceTo(retry.minusMillis(1))).extracting(Run::id).containsExactly(early);
	}

	@Test
	void resumedSchedulesHaveNoMisfires() throws Exception {
		scheduler.setTime(NOON);
		quartz.scheduleJob(JobBuilder.newJob(Shop.Plain.class).withIdentity("plain").build(),
				TriggerBuilder.newTrigger().withSchedule(SimpleScheduleBuilder.repeatHourlyForever(24)).build());
		quartz.deleteJob(JobKey.jobKey("stock"));
		quartz.pauseAll();
		assertThat(scheduler.advance(Duration.ofDays(2))).isEmpty();
		quartz.resumeAll();
		assertThat(scheduler.runDue()).extracting(Run::job)
			.containsExactly("plain", "invoices", "plain", "invoices", "plain");
	}

	@Test
	void timesThatANewCalendarExcludesDoNotRun() throws Exception {
		scheduler.setTime(NOON);
		quartz.addCalendar("open", new CronCalendar(null, "* * 3 * * ?", TimeZone.getTimeZone("UTC")), false, false);
		quartz.scheduleJob(JobBuilder.newJob(Shop.Plain.class).withIdentity("plain").build(),
				TriggerBuilder.newTrigger()
					.withSchedule(SimpleScheduleBuilder.repeatHourlyForever())
					.modifiedByCalendar("open")
					.build());
		quartz.scheduleJob(TriggerBuilder.newTrigger().forJob("plain").modifiedByCalendar("open").build());
		quartz.addCalendar("open", new CronCalendar(null, "* * 12 * * ?", TimeZone.getTimeZone("UTC")), true, false);
		scheduler.advance(Duration.ofHours(1));
		assertThat(scheduler.ran("plain")).extracting((run) -> run.attempts().get(0).scheduledAt())
			.containsExactly(NOON.plus(Duration.ofHours(1)));
		assertThat(quartz.getTriggersOfJob(JobKey.jobKey("plain"))).hasSize(1);
	}

	@Test
	void timeoutEndsTheJobAndSparesTheTest() {
		jobs.trigger("stuck");
		assertThat(scheduler.runDue().get(0).outcome()).contains(Outcome.TIMED_OUT);
		assertThat(Thread.currentThread().isInterrupted()).isFalse();
	}

	@Test
	void misspeltJobIsNotTakenForOneThatDidNotRun() {
		assertThatIllegalArgumentException().isThrownBy(() -> scheduler.ran("reciept"))
			.withMessageContaining("receipt");
	}

	@Test
	void clockDoesNotAdvanceBackwards() {
		assertThatIllegalArgumentException().isThrownBy(() -> scheduler.advance(Duration.ofSeconds(-1)))
			.withMessageContaining("setTime");
	}

	static class Printer {

		static final Object DEVICE = new Object();

		@Bean
		JobDetail printer() {
			return JobBuilder.newJob(Shop.Plain.class)
				.withIdentity("printer")
				.usingJobData(new JobDataMap(Map.of("device", DEVICE)))
				.storeDurably()
				.build();
		}

	}

}
