package dev.quartet.store;

import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.LongStream;

import dev.quartet.execution.JobDefinition;
import dev.quartet.execution.MethodJob;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.impl.calendar.HolidayCalendar;
import org.quartz.impl.jdbcjobstore.StdRowLockSemaphore;
import org.quartz.spi.JobStore;
import org.quartz.spi.OperableTrigger;

import static dev.quartet.store.Samples.everyType;
import static dev.quartet.store.Samples.facts;
import static dev.quartet.store.Samples.in;
import static dev.quartet.store.Samples.job;
import static dev.quartet.store.Samples.justNow;
import static dev.quartet.store.Samples.once;
import static dev.quartet.store.Samples.statefulJob;
import static dev.quartet.store.Samples.tomorrow;
import static dev.quartet.store.Samples.trigger;
import static dev.quartet.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A rolling deploy from stock Quartz to Quartet, and back.
 */
class AdoptionTests {

	private static TestDatabase database;

	private final TestCluster cluster = new TestCluster(database);

	private final Ledger ledger = cluster.ledger();

	@BeforeAll
	static void createTables() throws IOException {
		database = Stock.newDatabase();
	}

	@AfterAll
	static void closeDatabase() {
		database.close();
	}

	@AfterEach
	void closeCluster() throws SchedulerException {
		cluster.close();
	}

	@Test
	void rollThereAndBackLosesAndDoublesNothing() throws Exception {
		long start = in(Duration.ZERO).getTime();
		List<Trigger> triggers = new ArrayList<>();
		Scheduler stock = Stock.node(cluster);
		for (JobDetail job : List.of(job("plain"), statefulJob("stateful"))) {
			List<OperableTrigger> ofJob = everyType(job, new Date(start), null).subList(0, 4);
			stock.scheduleJob(job, Set.copyOf(ofJob), false);
			triggers.addAll(ofJob);
		}
		// Stock Quartz 2.5.2 can store a custom trigger but not fire it.
		Trigger custom = everyType(job("plain"), tomorrow(), null).get(4);
		stock.scheduleJob(custom);
		stock.start();
		TestNode quartet = cluster.startedNode();
		awaitRunsUpToNow(triggers);
		assertThat(ledger.entries()).allMatch((run) -> run.node().startsWith("stock"));

		stock.shutdown(true);
		awaitRunsUpToNow(triggers);
		assertThat(ledger.entries()).anyMatch((run) -> run.node().equals("node-1"));

		Scheduler returned = Stock.node(cluster);
		returned.start();
		awaitRunsUpToNow(triggers);
		quartet.scheduler().shutdown(true);
		awaitRunsUpToNow(triggers);
		returned.shutdown(true);

		for (Trigger trigger : triggers) {
			List<Long> times = ledger.timesOf(trigger);
			assertThat(times).as("%s", trigger.getKey())
				.isEqualTo(LongStream.range(0, times.size()).mapToObj((second) -> start + 1_000 * second).toList());
		}
		assertThat(cluster.rows("TRIGGERS", "trigger_state IN ('WAITING', 'ACQUIRED')")).isEqualTo(triggers.size() + 1);
		assertThat(facts(cluster.node().scheduler().getTrigger(custom.getKey()))).isEqualTo(facts(custom));
	}

	@Test
	void returningStockNodeDoesNotOverlapAJobThatRunsOnQuartet() throws Exception {
		Scheduler former = Stock.node(cluster);
		former.start();
		Stock.retire(cluster, former);
		JobDetail job = statefulJob("long");
		CountDownLatch gate = ledger.hold(job);
		Scheduler quartet = cluster.node().scheduler();
		quartet.scheduleJob(job, Set.of(overdue("a", job), overdue("b", job)), false);
		quartet.start();
		ledger.awaitRuns(1);
		assertThat(cluster.rows("TRIGGERS", "trigger_state = 'BLOCKED'")).isOne();

		Scheduler stock = Stock.node(cluster);
		stock.start();
		awaitALaterTriggerOn(stock);
		assertThat(runsOf(job)).hasSize(1);
		gate.countDown();
		eventually().until(() -> cluster.rows("TRIGGERS") == 0);
		assertThat(runsOf(job)).containsExactly("node-1", stock.getSchedulerInstanceId());
	}

	@Test
	void triggerThatQuartetStoresOrResumesDoesNotOverlapAJobThatRunsOnStock() throws Exception {
		Scheduler stock = Stock.node(cluster);
		JobDetail job = statefulJob("long");
		CountDownLatch gate = ledger.hold(job);
		stock.scheduleJob(job, Set.of(overdue("a", job), overdue("b", job)), false);
		stock.start();
		ledger.awaitRuns(1);

		Scheduler quartet = cluster.startedNode().scheduler();
		quartet.pauseJob(job.getKey());
		quartet.resumeJob(job.getKey());
		quartet.scheduleJob(overdue("c", job));
		assertThat(cluster.rows("TRIGGERS", "trigger_state = 'BLOCKED'")).isEqualTo(2);
		awaitALaterTriggerOn(stock);
		assertThat(runsOf(job)).hasSize(1);
		gate.countDown();
		eventually().until(() -> runsOf(job).size() == 3);
	}

	@Test
	void claimWaitsWhileAStockNodeChecksInForTheFirstTime() throws Exception {
		Scheduler former = Stock.node(cluster);
		former.start();
		Stock.retire(cluster, former);
		TestNode quartet = cluster.node();
		JobDetail job = job("report");
		quartet.scheduler().scheduleJob(job, once("now", job));
		try (Connection checkIn = database.pool().getConnection()) {
			checkIn.setAutoCommit(false);
			new StdRowLockSemaphore("QRTZ_", cluster.name(), null).obtainLock(checkIn, "STATE_ACCESS");
			assertThat(quartet.fire(1)).isEmpty();
			checkIn.rollback();
		}
		quartet.complete(quartet.fireOne(), CompletedExecutionInstruction.DELETE_TRIGGER);
	}

	@Test
	void stockRunsQueuedRunsOfPlainJobsAndQuartetTakesBackThoseOfAnnotatedOnes() throws Exception {
		Scheduler stock = Stock.node(cluster);
		stock.start();
		TestNode quartet = cluster.startedNode();
		JobDetail annotated = job("annotated");
		quartet.engine().execution().catalog().add(annotated);
		quartet.scheduler().addJob(annotated.getJobBuilder().ofType(MethodJob.class).build(), false);
		quartet.scheduler().addJob(job("plain"), false);
		quartet.scheduler()
			.scheduleJob(trigger("annotated", annotated, justNow()).withIdentity("annotated", JobDefinition.SCHEDULES)
				.build());
		quartet.engine().jobs().trigger("annotated");
		quartet.engine().jobs().trigger("plain");
		eventually()
			.until(() -> cluster.rows("TRIGGERS", "trigger_state = 'ERROR'") == 2 && cluster.rows("TRIGGERS") == 2);
		assertThat(runsOf(job("plain"))).containsExactly(stock.getSchedulerInstanceId());

		Stock.retire(cluster, stock);
		eventually().untilAsserted(() -> assertThat(runsOf(annotated)).containsExactly("node-1", "node-1"));
		assertThat(cluster.rows("TRIGGERS", "trigger_state = 'ERROR'")).isZero();
	}

	@Test
	void whatADeadStockNodeHeldIsRecovered() throws Exception {
		JobStore stock = Stock.store(cluster);
		JobDetail job = statefulJob("report").getJobBuilder().requestRecovery().build();
		JobDetail other = job("other");
		Scheduler quartet = cluster.node().scheduler();
		quartet.scheduleJob(job, Set.of(overdue("running", job), once("blocked", job)), false);
		stock.triggersFired(stock.acquireNextTriggers(System.currentTimeMillis(), 1, 0));
		quartet.scheduleJob(other, once("acquired", other));
		assertThat(stock.acquireNextTriggers(System.currentTimeMillis(), 1, 0)).hasSize(1);

		quartet.start();
		eventually().until(() -> cluster.rows("TRIGGERS") + cluster.rows("FIRED_TRIGGERS") == 0);
		assertThat(ledger.entries()).map((run) -> run.trigger().getName() + " " + run.recovering())
			.containsExactlyInAnyOrder("running true", "blocked false", "acquired false");
	}

	@Test
	void triggerThatStockLeftWaitingWithNoTimeDoesNotFire() throws Exception {
		Scheduler stock = Stock.node(cluster);
		JobDetail job = job("report");
		stock.addCalendar("days", new BaseCalendar(), false, false);
		Trigger excluded = trigger("excluded", job, tomorrow()).modifiedByCalendar("days").build();
		stock.scheduleJob(job, Set.of(excluded, once("now", job)), false);
		HolidayCalendar holidays = new HolidayCalendar();
		holidays.addExcludedDate(excluded.getStartTime());
		stock.addCalendar("days", holidays, true, true);
		assertThat(cluster.rows("TRIGGERS", "trigger_state = 'WAITING' AND next_fire_time = -1")).isOne();

		cluster.startedNode();
		eventually()
			.until(() -> cluster.rows("TRIGGERS", "trigger_state = 'WAITING'") + cluster.rows("FIRED_TRIGGERS") == 0);
		assertThat(ledger.entries()).map((run) -> run.trigger().getName()).containsExactly("now");
	}

	private static Trigger overdue(String name, JobDetail job) {
		return trigger(name, job, in(Duration.ofMinutes(-1))).build();
	}

	/** Stock fires in the order of time, so it has passed over everything overdue. */
	private void awaitALaterTriggerOn(Scheduler stock) throws SchedulerException {
		JobDetail marker = job("marker");
		stock.scheduleJob(marker, once("marker", marker));
		eventually().untilAsserted(() -> assertThat(runsOf(marker)).containsExactly(stock.getSchedulerInstanceId()));
	}

	private List<String> runsOf(JobDetail job) {
		return ledger.entries()
			.stream()
			.filter((run) -> run.job().equals(job.getKey()))
			.map(Ledger.Entry::node)
			.toList();
	}

	private void awaitRunsUpToNow(List<Trigger> triggers) {
		long now = System.currentTimeMillis();
		eventually().atMost(Duration.ofMinutes(1))
			.until(() -> triggers.stream()
				.allMatch((trigger) -> ledger.timesOf(trigger).stream().anyMatch((time) -> time > now)));
	}

}
