package dev.quartet.internal.store;

import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.internal.definition.Declarations;
import dev.quartet.internal.run.QueuedRun;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.impl.calendar.HolidayCalendar;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.TriggerFiredBundle;

import static dev.quartet.internal.store.Samples.everyType;
import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.Samples.trigger;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Who fires what while nodes of stock Quartz come and go.
 */
@Tag("slow")
class AdoptionTests extends OnStockTables {

	@Test
	void returningStockNodeDoesNotOverlapAJobThatRunsOnQuartet() throws Exception {
		Stock.hasRun(cluster);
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
		eventually().until(() -> cluster.rows("TRIGGERS") + cluster.rows("RUNS") == 0);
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
	void stockRunsQueuedRunsOfPlainJobsAndIsNotHeldUpByThoseOfAnnotatedOnes() throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		TestNode quartet = cluster.startedNode();
		JobDetail annotated = annotatedJob(quartet);
		quartet.scheduler().addJob(job("plain"), false);
		for (int i = 0; i < 4; i++) {
			quartet.enqueue(List.of(overdueRun(annotated)));
			quartet.scheduler().scheduleJob(overdue("annotated-" + i, annotated));
		}
		quartet.enqueue(List.of(runOf(job("plain"), justNow())));

		TriggerFiredBundle fired = stock.fire();
		assertThat(fired.getJobDetail().getKey()).isEqualTo(job("plain").getKey());
		stock.triggeredJobComplete(fired.getTrigger(), fired.getJobDetail(),
				CompletedExecutionInstruction.DELETE_TRIGGER);
		assertThat(inState("BLOCKED")).isEqualTo(4);
		assertThat(cluster.rows("RUNS")).isEqualTo(4);

		makeRunnable(quartet);
		Stock.forget(cluster, stock.getInstanceId());
		eventually().until(() -> cluster.rows("TRIGGERS") + cluster.rows("RUNS") == 0);
		assertThat(runsOf(annotated)).hasSize(8);
	}

	@Test
	void workOfAnAnnotatedJobIsKeptOutOfTheWayOfAReturningStockNode() throws Exception {
		Stock.hasRun(cluster);
		TestNode quartet = cluster.node();
		JobDetail annotated = annotatedJob(quartet);
		quartet.enqueue(List.of(overdueRun(annotated), overdueRun(annotated)));
		quartet.scheduler().scheduleJob(overdue("a", annotated));
		quartet.scheduler().scheduleJob(overdue("b", annotated));
		assertThat(inState("WAITING")).isEqualTo(2);

		Stock.Store stock = Stock.liveStore(cluster);
		eventually().until(() -> inState("BLOCKED") == 2);
		assertThat(stock.acquire()).isEmpty();
		assertThat(cluster.rows("RUNS")).isEqualTo(2);
	}

	@Test
	void whatStockCouldNotLoadIsResetByANodeThatNeverSawStock() throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		TestNode first = cluster.node();
		JobDetail annotated = annotatedJob(first);
		JobDetail added = job("added");
		JobDetail failed = job("failed");
		first.engine().declare(new Declarations(List.of(added, failed), List.of(), Map.of()));
		first.scheduler().addJob(job("undeclared"), false);
		for (Trigger trigger : List.of(once("annotated", annotated), once("added", added),
				trigger("long ago", failed, in(Duration.ofMinutes(-10))).build(),
				once("undeclared", job("undeclared")))) {
			first.scheduler().scheduleJob(trigger);
		}
		eventually().until(() -> cluster.rows("LOCKS", "lock_name = 'QUARTET_TAKEOVER'") == 1);
		first.scheduler().shutdown();
		cluster.update("TRIGGERS", "trigger_state = 'ERROR'", "1 = 1");
		Stock.forget(cluster, stock.getInstanceId());

		cluster.node();
		eventually().until(() -> cluster.rows("LOCKS", "lock_name = 'QUARTET_TAKEOVER'") == 0);
		assertThat(cluster.rows("TRIGGERS", "trigger_state = 'WAITING' AND trigger_name IN ('annotated', 'added')"))
			.isEqualTo(2);
		assertThat(inState("ERROR")).isEqualTo(2);
	}

	@Test
	void annotatedRunOfACrashedNodeOutlivesStocksRecoveryOfThatNode() throws Exception {
		crashDuringAnAnnotatedRun();
		cluster.update("SCHEDULER_STATE", "last_checkin_time = 0", "1 = 1");
		Stock.Store stock = Stock.liveStore(cluster);
		assertThat(cluster.rows("FIRED_TRIGGERS")).isZero();
		assertThat(stock.acquire()).isEmpty();
		Stock.forget(cluster, stock.getInstanceId());

		TestNode heir = cluster.node();
		makeRunnable(heir);
		assertThat(cluster.queuedRuns()).isOne();
		assertThat(cluster.rows("RUN_KEYS")).isOne();
		heir.scheduler().start();

		eventually().until(() -> cluster.queuedRuns() + cluster.rows("RUN_KEYS") == 0);
		assertThat(ledger.entries()).hasSize(1);
	}

	@Test
	void annotatedRunThatIsUnderWayIsLeftAloneByAStartingNodeAndEndsAsUsual() throws Exception {
		Stock.hasRun(cluster);
		TestNode quartet = cluster.node();
		quartet.enqueue(List.of(overdueRun(annotatedJob(quartet))));
		TriggerFiredBundle running = quartet.fireOne();
		cluster.database().sql().update("INSERT INTO QRTZ_LOCKS VALUES (?, 'QUARTET_TAKEOVER')", cluster.name());

		cluster.node();
		eventually().until(() -> cluster.rows("LOCKS", "lock_name = 'QUARTET_TAKEOVER'") == 0);

		String id = running.getTrigger().getKey().getName();
		assertThat(quartet.find(id).state()).isEqualTo(Run.State.RUNNING);
		quartet.complete(running, CompletedExecutionInstruction.DELETE_TRIGGER);
		quartet.awaitOutcome(id, Outcome.SUCCEEDED);
		assertThat(cluster.queuedRuns()).isZero();
	}

	@Test
	void uniqueKeyOfARunThatStockHasRunIsFreeForTheNextEnqueue() throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		TestNode quartet = cluster.node();
		JobDetail job = job("report");
		quartet.scheduler().addJob(job, false);
		quartet.enqueueUnique(overdueRun(job), "invoice");
		String queued = quartet.enqueueUnique(runOf(job, tomorrow()), "still queued");
		TriggerFiredBundle fired = stock.fire();
		stock.triggeredJobComplete(fired.getTrigger(), fired.getJobDetail(),
				CompletedExecutionInstruction.DELETE_TRIGGER);
		assertThat(cluster.rows("RUN_KEYS")).isEqualTo(2);

		QueuedRun next = overdueRun(job);
		assertThat(quartet.enqueueUnique(next, "invoice")).isEqualTo(next.id());
		assertThat(quartet.enqueueUnique(overdueRun(job), "still queued")).isEqualTo(queued);
	}

	@Test
	void annotatedRunThatStockWouldNotRecoverIsRecoveredByQuartet() throws Exception {
		crashDuringAnAnnotatedRun();
		Stock.forget(cluster, "node-1");

		TestNode heir = cluster.node();
		makeRunnable(heir);
		heir.scheduler().start();
		assertThat(ledger.awaitRuns(1)).singleElement().matches(Ledger.Entry::recovering);
	}

	@Test
	void liveStockNodeRecoversADeadOneAsItWouldWithoutQuartet() throws Exception {
		cluster.startedNode();
		Stock.Store dead = Stock.liveStore(cluster);
		JobDetail job = job("report").getJobBuilder().requestRecovery().build();
		Scheduler alive = Stock.node(cluster);
		alive.scheduleJob(job, once("running", job));
		dead.fire();
		alive.start();

		// For Quartet its time is up at once, and for stock in two seconds.
		cluster.update("SCHEDULER_STATE",
				"checkin_interval = -7500, last_checkin_time = " + (System.currentTimeMillis() - 5_700),
				"instance_name = '" + dead.getInstanceId() + "'");
		assertThat(ledger.awaitRuns(1)).singleElement().matches(Ledger.Entry::recovering);
	}

	@Test
	void triggerThatAVanishedStockNodeHadAcquiredGoesToTheOtherStockNodes() throws Exception {
		Stock.Store vanished = Stock.liveStore(cluster);
		Stock.Store other = Stock.liveStore(cluster);
		JobDetail job = job("report");
		Scheduler quartet = cluster.node().scheduler();
		quartet.scheduleJob(job, once("acquired", job));
		assertThat(vanished.acquire()).hasSize(1);
		// As when a Quartet node has taken its instance id.
		Stock.forget(cluster, vanished.getInstanceId());

		quartet.start();
		eventually().until(() -> cluster.rows("FIRED_TRIGGERS") == 0);
		assertThat(other.acquire()).hasSize(1);
	}

	@Test
	void triggerThatOnlyStockMayStillDeclareIsOrphanedOnceStockHasGone() throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		JobDetail job = job("report");
		TestNode earlier = cluster.node();
		earlier.engine()
			.declare(new Declarations(List.of(job), List.of(Samples.hourly("dropped", "hourly", job, tomorrow())),
					Map.of()));
		earlier.scheduler().shutdown();

		cluster.startedNode();
		assertThat(cluster.rows("TRIGGERS", "next_fire_time IS NOT NULL")).isOne();
		Stock.forget(cluster, stock.getInstanceId());
		eventually().until(() -> cluster.rows("TRIGGERS", "next_fire_time IS NULL") == 1);
	}

	@Test
	void triggerWhoseJobStockHasDeletedDoesNotStopStockAndIsReportedAtTheTakeover() throws Exception {
		TestDatabase withoutForeignKey = new TestDatabase(server.emptyDatabase());
		try (withoutForeignKey; TestCluster own = new TestCluster(withoutForeignKey)) {
			Scheduler quartet = own.node().scheduler();
			JobDetail deleted = job("deleted");
			quartet.scheduleJob(deleted, overdue("jobless", deleted));
			quartet.scheduleJob(job("report"), once("sound", job("report")));
			own.database().sql().update("DELETE FROM QRTZ_JOB_DETAILS WHERE job_name = 'deleted'");
			Stock.Store stock = Stock.store(own);
			assertThatThrownBy(stock::acquire).hasRootCauseInstanceOf(NullPointerException.class);

			stock.checkIn();
			eventually().until(() -> own.rows("TRIGGERS", "trigger_state = 'BLOCKED'") == 1);
			assertThat(stock.fire().getTrigger().getKey().getName()).isEqualTo("sound");

			Stock.forget(own, stock.getInstanceId());
			quartet.start();
			eventually().until(() -> own.rows("HISTORY", "trigger_name = 'jobless' AND outcome = 'FAILED'") == 1);
		}
	}

	/** It asks the wrong result set for the blob, and that ends the whole acquisition. */
	@ParameterizedTest(name = "enhanced statements {0}")
	@ValueSource(booleans = { false, true })
	void stockFiresNothingWhileItsOwnCustomTriggerIsDueAndQuartetFiresBoth(boolean enhanced) throws Exception {
		Stock.Store stock = Stock.store(cluster);
		stock.setUseEnhancedStatements(enhanced);
		JobDetail job = job("report");
		Date start = in(Duration.ofMinutes(-1));
		OperableTrigger custom = everyType(job, start, new Date(start.getTime() + 500)).get(4);
		OperableTrigger plain = (OperableTrigger) once("plain", job);
		custom.computeFirstFireTime(null);
		plain.computeFirstFireTime(null);
		stock.storeJobsAndTriggers(Map.of(job, Set.of(custom, plain)), false);

		assertThatThrownBy(stock::acquire).hasMessageContaining("BLOB_DATA");
		if (enhanced) {
			assertThat(stock.getTriggersForJob(job.getKey())).containsExactlyInAnyOrder(custom, plain);
		}
		else {
			assertThatThrownBy(() -> stock.getTriggersForJob(job.getKey())).hasMessageContaining("BLOB_DATA");
		}

		cluster.startedNode();
		assertThat(ledger.awaitRuns(2)).map(Ledger.Entry::trigger)
			.containsExactlyInAnyOrder(custom.getKey(), plain.getKey());
	}

	@Test
	void whatADeadStockNodeHeldIsRecovered() throws Exception {
		Stock.Store stock = Stock.store(cluster);
		JobDetail job = statefulJob("report").getJobBuilder().requestRecovery().build();
		JobDetail other = job("other");
		Scheduler quartet = cluster.node().scheduler();
		quartet.scheduleJob(job, Set.of(overdue("running", job), once("blocked", job)), false);
		stock.fire();
		quartet.scheduleJob(other, once("acquired", other));
		assertThat(stock.acquire()).hasSize(1);

		quartet.start();
		eventually().until(() -> cluster.rows("TRIGGERS") + cluster.rows("FIRED_TRIGGERS") + cluster.rows("RUNS") == 0);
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

	private void crashDuringAnAnnotatedRun() throws SchedulerException {
		Stock.hasRun(cluster);
		TestNode quartet = cluster.node();
		JobDetail annotated = annotatedJob(quartet);
		QueuedRun run = overdueRun(annotated);
		quartet.enqueueUnique(run, "invoice");
		quartet.fireOne();
		quartet.crash();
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

}
