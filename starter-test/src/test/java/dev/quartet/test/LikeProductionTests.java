package dev.quartet.test;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;

import dev.quartet.Jobs;
import dev.quartet.Misfire;
import dev.quartet.Outcome;
import dev.quartet.QuartzJob;
import dev.quartet.RunHandle;
import dev.quartet.test.Shop.Receipt;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestPostgres;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.CalendarIntervalScheduleBuilder;
import org.quartz.CronScheduleBuilder;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.ScheduleBuilder;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.slf4j.MDC;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.transaction.TestTransaction;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/**
 * A job's times, thread and metrics are in a test what they are in production.
 */
@SpringBootTest
@Import({ LikeProductionTests.Probes.class, SimpleMeterRegistry.class })
@Tag("extended")
class LikeProductionTests {

	private static final Database DATABASE = TestPostgres.newDatabase();

	private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

	private static final ThreadLocal<String> USER = new InheritableThreadLocal<>();

	private static final JobDetail PLAIN = JobBuilder.newJob(Shop.Plain.class).withIdentity("plain").build();

	@Autowired
	TestScheduler scheduler;

	@Autowired
	Jobs jobs;

	@Autowired
	Scheduler quartz;

	@Autowired
	JdbcTemplate sql;

	@DynamicPropertySource
	static void database(DynamicPropertyRegistry properties) {
		properties.add("spring.datasource.url", DATABASE::url);
		properties.add("spring.datasource.username", DATABASE::username);
		properties.add("spring.datasource.password", DATABASE::password);
	}

	@BeforeEach
	void emptyTable() {
		new JdbcTemplate(DATABASE.dataSource())
			.execute("CREATE TABLE IF NOT EXISTS seats (id int PRIMARY KEY);" + " DELETE FROM seats");
	}

	@ParameterizedTest
	@ValueSource(ints = { -1_000, 1_000 })
	void cronThatIsScheduledAfterSetTimeRunsAtTheTimesPassed(int days) throws SchedulerException {
		Instant noon = setNoon(days);
		Date first = quartz.scheduleJob(PLAIN, startingNow(dailyAt(12)));
		scheduler.advance(Duration.ofDays(2));
		assertThat(times()).containsExactly(noon.plus(Duration.ofDays(1)), noon.plus(Duration.ofDays(2)));
		assertThat(first).isEqualTo(times().get(0));
	}

	@ParameterizedTest
	@ValueSource(ints = { -1_000, 1_000 })
	void intervalsThatStartNowCountFromTheSchedulersTime(int days) throws SchedulerException {
		Instant noon = setNoon(days);
		quartz.scheduleJobs(
				Map.of(PLAIN,
						Set.of(startingNow(SimpleScheduleBuilder.repeatHourlyForever(20)), startingNow(
								CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInHours(23)))),
				false);
		scheduler.advance(Duration.ofDays(1));
		assertThat(times()).containsExactly(noon, noon, noon.plus(Duration.ofHours(20)),
				noon.plus(Duration.ofHours(23)));
	}

	@Test
	void cronThatIsRescheduledAfterAdvanceDoesNotGoBack() throws SchedulerException {
		Instant noon = setNoon(0);
		Trigger trigger = startingNow(dailyAt(13));
		quartz.scheduleJob(PLAIN, trigger);
		scheduler.advance(Duration.ofDays(2));
		quartz.rescheduleJob(trigger.getKey(), startingNow(dailyAt(14)));
		scheduler.advance(Duration.ofDays(1));
		assertThat(times()).containsExactly(noon.plus(Duration.ofHours(1)), noon.plus(Duration.ofHours(25)),
				noon.plus(Duration.ofHours(50)));
	}

	@Test
	@Tag("slow")
	void historyKeepsEveryRunOfALongTest() {
		scheduler.advance(Duration.ofDays(105));
		assertThat(scheduler.ran("stock")).hasSize(105 * 24 * 4);
	}

	@ParameterizedTest
	@ValueSource(ints = { -1_000, 1_000 })
	void resumedCronThatSkipsMissedTimesGoesOnFromTheSchedulersTime(int days) throws SchedulerException {
		Instant noon = setNoon(days);
		quartz.deleteJob(JobKey.jobKey("stock"));
		quartz.pauseJob(JobKey.jobKey("digest"));
		scheduler.advance(Duration.ofDays(2));
		quartz.resumeJob(JobKey.jobKey("digest"));
		scheduler.advance(Duration.ofDays(2));
		assertThat(scheduler.ran("digest")).extracting((run) -> run.attempts().get(0).scheduledAt())
			.containsExactly(noon.plus(Duration.ofHours(49)), noon.plus(Duration.ofHours(73)));
	}

	@Test
	void chosenStartTimeIsKept() throws SchedulerException {
		Instant start = setNoon(1_000).plus(Duration.ofDays(1));
		quartz.scheduleJob(PLAIN,
				TriggerBuilder.newTrigger().startAt(Date.from(start)).withSchedule(dailyAt(12)).build());
		scheduler.advance(Duration.ofHours(30));
		assertThat(times()).containsExactly(start);
	}

	@Test
	void calendarIntervalFollowsAClockThatIsSetBack() throws SchedulerException {
		quartz.scheduleJob(PLAIN,
				startingNow(CalendarIntervalScheduleBuilder.calendarIntervalSchedule().withIntervalInHours(20)));
		Instant noon = setNoon(-1_000);
		scheduler.advance(Duration.ofDays(1));
		assertThat(times()).containsExactly(noon.plus(Duration.ofHours(20)));
	}

	@Test
	@Transactional
	void jobSeesNothingOfTheTestsThread() {
		TENANT.set("acme");
		USER.set("ada");
		MDC.put("request", "r1");
		try {
			sql.update("INSERT INTO seats VALUES (1)");
			RunHandle run = jobs.trigger("look");
			scheduler.runDue();
			assertThat(run.completion().join().value(Seen.class)).isEqualTo(new Seen(null, null, null, false, 0));
			assertThat(List.of(TENANT.get(), USER.get(), MDC.get("request"))).containsExactly("acme", "ada", "r1");
			assertThat(TestTransaction.isActive()).isTrue();
		}
		finally {
			TENANT.remove();
			USER.remove();
			MDC.clear();
		}
	}

	@Test
	@Transactional
	void jobSeesWhatTheTestHasCommitted() {
		sql.update("INSERT INTO seats VALUES (1)");
		RunHandle run = jobs.trigger("look");
		TestTransaction.flagForCommit();
		TestTransaction.end();
		assertThat(scheduler.runDue().get(0).outcome()).contains(Outcome.SUCCEEDED);
		assertThat(run.completion().join().value(Seen.class).seats()).isEqualTo(1);
	}

	@Test
	@Transactional
	void jobThatWaitsForTheTestsLockFailsTheTestWithTheWayOut() {
		sql.update("INSERT INTO seats VALUES (2)");
		jobs.trigger("book");
		assertThatIllegalStateException().isThrownBy(scheduler::runDue)
			.withMessageContainingAll("'book'", "lock", "TestTransaction");
	}

	@Test
	void applicationsDatabaseGetsNoTables() {
		jobs.enqueue(new Receipt(1));
		assertThat(scheduler.runDue()).hasSize(1);
		assertThat(sql.queryForList("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", String.class))
			.containsExactly("seats");
	}

	@RepeatedTest(2)
	void metricsCountInEveryTest(@Autowired MeterRegistry meters) {
		List<Double> before = counts(meters);
		jobs.enqueue(new Receipt(1, 1));
		scheduler.advance(Duration.ofMinutes(1));
		assertThat(counts(meters)).containsExactly(before.get(0) + 1, before.get(1) + 1, before.get(2) + 1);
	}

	private static List<Double> counts(MeterRegistry meters) {
		return List.of(meters.get("quartet.runs").tags("job.name", "receipt", "outcome", "succeeded").counter().count(),
				meters.get("quartet.retries").tags("job.name", "receipt").counter().count(),
				(double) meters.get("quartet.lateness").tags("job.name", "receipt").timer().count());
	}

	private Instant setNoon(int daysFromNow) {
		scheduler
			.setTime(scheduler.now().truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(daysFromNow).plusHours(12)));
		return scheduler.now();
	}

	private List<Instant> times() {
		return scheduler.ran("plain").stream().map((run) -> run.attempts().get(0).scheduledAt()).toList();
	}

	private static Trigger startingNow(ScheduleBuilder<?> schedule) {
		return TriggerBuilder.newTrigger().withSchedule(schedule).build();
	}

	private static CronScheduleBuilder dailyAt(int hour) {
		return CronScheduleBuilder.dailyAtHourAndMinute(hour, 0).inTimeZone(TimeZone.getTimeZone("UTC"));
	}

	record Seen(String tenant, String user, String request, boolean transaction, int seats) {
	}

	static class Probes {

		@Autowired
		JdbcTemplate sql;

		@QuartzJob(name = "look")
		Seen look() {
			return new Seen(TENANT.get(), USER.get(), MDC.get("request"),
					TransactionSynchronizationManager.isActualTransactionActive(),
					sql.queryForObject("SELECT count(*) FROM seats", Integer.class));
		}

		@QuartzJob(name = "digest", cron = "0 0 13 * * *", zone = "UTC", misfire = Misfire.SKIP)
		void digest() {
		}

		@QuartzJob(name = "book", retries = 0)
		void book() {
			sql.update("INSERT INTO seats VALUES (2)");
		}

	}

}
