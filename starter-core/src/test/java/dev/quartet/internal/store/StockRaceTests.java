package dev.quartet.internal.store;

import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

import dev.quartet.internal.definition.Declarations;
import dev.quartet.internal.run.QueuedRun;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.CronScheduleBuilder;
import org.quartz.CronTrigger;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.Trigger.TriggerState;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.HolidayCalendar;
import org.quartz.impl.jdbcjobstore.StdRowLockSemaphore;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.TriggerFiredBundle;

import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What Quartet does while a node of stock Quartz is in the middle of something.
 */
@Tag("slow")
class StockRaceTests extends OnStockTables {

	private final JobDetail plain = job("report");

	private final JobDetail exclusive = statefulJob("import");

	private final Trigger due = hourly("due", "hourly", plain, justNow());

	private final Trigger postponed = hourly("due", "hourly", plain, tomorrow());

	@Test
	void pauseStandsAlthoughStockIsFiringTheTrigger() throws Exception {
		Scheduler quartet = whileStockFires((node) -> node.scheduler().pauseTrigger(due.getKey()));
		assertThat(quartet.getTriggerState(due.getKey())).isEqualTo(TriggerState.PAUSED);
	}

	@Test
	void rescheduleStandsAlthoughStockIsFiringTheTrigger() throws Exception {
		Scheduler quartet = whileStockFires((node) -> node.scheduler().rescheduleJob(due.getKey(), postponed));
		assertThat(quartet.getTrigger(due.getKey()).getNextFireTime()).isEqualTo(postponed.getStartTime());
	}

	@Test
	void replacementStandsAlthoughStockIsFiringTheTrigger() throws Exception {
		Scheduler quartet = whileStockFires((node) -> node.scheduler().scheduleJob(plain, Set.of(postponed), true));
		assertThat(quartet.getTrigger(due.getKey()).getNextFireTime()).isEqualTo(postponed.getStartTime());
	}

	@Test
	void deployStandsAlthoughStockIsFiringTheTrigger() throws Exception {
		Trigger nightly = Samples.trigger("due", plain, justNow())
			.withIdentity(due.getKey())
			.withSchedule(CronScheduleBuilder.dailyAtHourAndMinute(2, 0))
			.build();
		Scheduler quartet = whileStockFires((node) -> {
			// A first declaration leaves the stored row as it is.
			node.engine().declare(new Declarations(List.of(plain), List.of(due), Map.of()));
			node.engine().declare(new Declarations(List.of(plain), List.of(nightly), Map.of()));
		});
		assertThat(quartet.getTrigger(due.getKey())).isInstanceOf(CronTrigger.class);
	}

	@Test
	void deletionStandsAlthoughStockIsFiringTheTrigger() throws Exception {
		whileStockFires((node) -> node.scheduler().unscheduleJob(due.getKey()));
		assertThat(cluster.rows("TRIGGERS")).isZero();
	}

	@Test
	void runThatStockIsFiringIsNotReportedAsTakenOffTheQueue() throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		TestNode quartet = cluster.node();
		QueuedRun run = overdueRun(plain);
		quartet.scheduler().addJob(plain, false);
		quartet.enqueue(List.of(run));

		interleave(stock, "UPDATE QRTZ_FIRED_TRIGGERS", stock::fire, () -> quartet.runs().cancel(run.id()));
		assertThat(cluster.rows("HISTORY")).isZero();
	}

	@ParameterizedTest(name = "by a calendar {0}")
	@ValueSource(booleans = { false, true })
	void newTimeStandsAlthoughStockHasReadTheOldOneToAcquireIt(boolean byCalendar) throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		Scheduler quartet = cluster.node().scheduler();
		HolidayCalendar holidays = new HolidayCalendar();
		quartet.addCalendar("holidays", holidays, false, false);
		quartet.scheduleJob(plain, due.getTriggerBuilder().modifiedByCalendar("holidays").build());
		holidays.addExcludedDate(due.getStartTime());
		try (OpenTransaction caller = new OpenTransaction(cluster)) {
			caller.run(byCalendar ? () -> quartet.addCalendar("holidays", holidays, true, true)
					: () -> quartet.rescheduleJob(due.getKey(), postponed));
			Future<List<OperableTrigger>> acquired = start(stock::acquire);
			awaitEndOrLockWait(acquired);
			caller.commit();
			assertThat(acquired.get()).isEmpty();
		}
		assertThat(quartet.getTriggerState(due.getKey())).isEqualTo(TriggerState.NORMAL);
		eventually().until(() -> inState("WAITING") == 1);
	}

	@Test
	void nodeThatStopsRightAfterARescheduleLeavesTheTriggerToStock() throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		TestNode quartet = cluster.node();
		quartet.scheduler().scheduleJob(plain, postponed);
		quartet.engine().loops().stop();
		quartet.scheduler().rescheduleJob(due.getKey(), due);
		quartet.scheduler().shutdown();
		assertThat(stock.acquire()).hasSize(1);
	}

	@Test
	void openTransactionThatOnlyAddsDoesNotHoldStockUp() throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		TestNode quartet = cluster.node();
		quartet.scheduler().scheduleJob(plain, due);
		try (OpenTransaction caller = new OpenTransaction(cluster)) {
			caller.run(() -> {
				quartet.scheduler().scheduleJob(exclusive, once("new", exclusive));
				quartet.scheduler().scheduleJob(once("more", plain));
				quartet.enqueue(List.of(overdueRun(plain)));
			});
			Future<TriggerFiredBundle> fired = start(stock::fire);
			eventually().until(fired::isDone);
			assertThat(fired.get().getTrigger().getKey()).isEqualTo(due.getKey());
		}
	}

	@Test
	void openTransactionThatHasPausedATriggerDoesNotHoldQuartetUpAfterTheRoll() throws Exception {
		Stock.hasRun(cluster);
		TestNode quartet = cluster.node();
		quartet.scheduler().scheduleJob(plain, due);
		quartet.scheduler().scheduleJob(exclusive, Set.of(overdue("a", exclusive), overdue("b", exclusive)), false);
		try (OpenTransaction caller = new OpenTransaction(cluster)) {
			caller.run(() -> quartet.scheduler().pauseTrigger(due.getKey()));
			quartet.scheduler().start();
			eventually().until(() -> cluster.rows("TRIGGERS") == 1);
		}
	}

	/** Before it checks in, a stock node writes its calendars' triggers back. */
	@ParameterizedTest
	@ValueSource(strings = { "STATE_ACCESS", "TRIGGER_ACCESS" })
	void claimWaitsWhileAStartingStockNodeHoldsALock(String lock) throws Exception {
		Stock.hasRun(cluster);
		TestNode quartet = cluster.node();
		quartet.scheduler().scheduleJob(plain, once("now", plain));
		try (Connection stock = cluster.database().pool().getConnection()) {
			stock.setAutoCommit(false);
			new StdRowLockSemaphore("QRTZ_", cluster.name(), null).obtainLock(stock, lock);
			assertThat(quartet.fire(1)).isEmpty();
			stock.rollback();
		}
		quartet.complete(quartet.fireOne(), CompletedExecutionInstruction.DELETE_TRIGGER);
	}

	@Test
	void returningStockNodeFindsNoTriggerOfANoOverlapJobThatRunsOnQuartet() throws Exception {
		Stock.hasRun(cluster);
		TestNode quartet = cluster.node();
		Scheduler scheduler = quartet.scheduler();
		Set<Trigger> many = new HashSet<>();
		for (int i = 0; i < 150; i++) {
			many.add(overdue("early-" + i, exclusive));
		}
		scheduler.scheduleJob(exclusive, many, false);
		scheduler.scheduleJob(overdue("resumed", exclusive));
		scheduler.pauseTrigger(new TriggerKey("resumed"));
		scheduler.scheduleJob(hourly("moved", "hourly", exclusive, tomorrow()));
		eventually().until(() -> inState("WAITING") > 0);
		try (OpenTransaction caller = new OpenTransaction(cluster)) {
			caller.run(() -> scheduler.scheduleJob(overdue("committed late", exclusive)));
			quartet.fireOne();
			// Stock can be quicker than anything that Quartet does in the background.
			quartet.crash();
			caller.commit();
		}
		scheduler.scheduleJob(overdue("added", exclusive));
		scheduler.resumeTrigger(new TriggerKey("resumed"));
		scheduler.rescheduleJob(new TriggerKey("moved", "hourly"), hourly("moved", "hourly", exclusive, justNow()));
		quartet.enqueue(List.of(overdueRun(exclusive)));

		assertThat(Stock.store(cluster).acquire()).isEmpty();
		assertThat(inState("BLOCKED")).isEqualTo(149 + 5);
	}

	@Test
	void claimThatLosesANoOverlapJobToAPeerBlocksTheTriggersThatThePeerHadToSkip() throws Exception {
		Stock.hasRun(cluster);
		TestNode quartet = cluster.node();
		quartet.scheduler().scheduleJob(exclusive, overdue("skipped", exclusive));
		eventually().until(() -> inState("WAITING") == 1);
		try (OpenTransaction peer = new OpenTransaction(cluster)) {
			peer.run(() -> cluster.update("JOB_DETAILS", "description = 'locked'",
					"job_group = 'DEFAULT' AND job_name = 'import'"));
			eventually().until(() -> quartet.fire(1).isEmpty() && inState("BLOCKED") == 1);
		}
		quartet.complete(quartet.fireOne(), CompletedExecutionInstruction.DELETE_TRIGGER);
	}

	@Test
	void runThatIsEnqueuedWhileStockStartsItsNoOverlapJobWaitsForThatJob() throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		TestNode quartet = cluster.node();
		quartet.scheduler().scheduleJob(exclusive, overdue("first", exclusive));
		eventually().until(() -> inState("WAITING") == 1);
		quartet.crash();
		TriggerFiredBundle running = interleave(stock, "UPDATE QRTZ_TRIGGERS SET JOB_NAME", stock::fire, () -> {
			quartet.enqueue(List.of(overdueRun(exclusive)));
			return null;
		});
		assertThat(stock.acquire()).isEmpty();
		stock.triggeredJobComplete(running.getTrigger(), running.getJobDetail(),
				CompletedExecutionInstruction.DELETE_TRIGGER);
		assertThat(stock.acquire()).hasSize(1);
	}

	@Test
	void completionFreesATriggerThatAReturnedStockNodeIsStoringAsBlocked() throws Exception {
		Stock.hasRun(cluster);
		TestNode quartet = cluster.node();
		quartet.scheduler().scheduleJob(exclusive, overdue("first", exclusive));
		TriggerFiredBundle running = quartet.fireOne();
		Stock.Store stock = Stock.liveStore(cluster);
		eventually().until(() -> cluster.rows("LOCKS", "lock_name = 'QUARTET_TAKEOVER'") == 1);
		OperableTrigger added = (OperableTrigger) overdue("added", exclusive);
		added.computeFirstFireTime(null);

		interleave(stock, "INSERT INTO QRTZ_TRIGGERS", () -> {
			stock.storeTrigger(added, false);
			return null;
		}, () -> {
			quartet.complete(running, CompletedExecutionInstruction.DELETE_TRIGGER);
			quartet.crash();
			return null;
		});
		assertThat(stock.acquire()).containsExactly(added);
	}

	@Test
	void backlogOfANoOverlapJobRunsOnceEachAfterTheRoll() throws Exception {
		Stock.hasRun(cluster);
		Scheduler quartet = cluster.node().scheduler();
		Set<Trigger> backlog = new HashSet<>();
		for (int i = 0; i < 50; i++) {
			backlog.add(overdue("run-" + i, exclusive));
		}
		quartet.scheduleJob(exclusive, backlog, false);
		quartet.start();
		eventually().until(() -> cluster.rows("TRIGGERS") + cluster.rows("RUNS") == 0);
		assertThat(ledger.entries()).map(Ledger.Entry::trigger)
			.containsExactlyInAnyOrderElementsOf(backlog.stream().map(Trigger::getKey).toList());
	}

	/** Makes the change in a caller's transaction, between stock's read and its write. */
	private Scheduler whileStockFires(Change change) throws Exception {
		Stock.Store stock = Stock.liveStore(cluster);
		TestNode quartet = cluster.node();
		quartet.scheduler().scheduleJob(plain, due);
		try (OpenTransaction caller = new OpenTransaction(cluster)) {
			assertThat(interleave(stock, "UPDATE QRTZ_FIRED_TRIGGERS", stock::fire, () -> {
				caller.run(() -> change.make(quartet));
				caller.commit();
				return null;
			})).isNotNull();
		}
		return quartet.scheduler();
	}

	/** Stops stock's step at a statement until Quartet's has ended or waits for it. */
	private <T> T interleave(Stock.Store stock, String statement, Callable<T> ofStock, Callable<?> ofQuartet)
			throws Exception {
		stock.breakpoint.stopBefore(statement);
		Future<T> first = start(ofStock);
		stock.breakpoint.awaitStop();
		Future<?> second = start(ofQuartet);
		awaitEndOrLockWait(second);
		stock.breakpoint.release();
		second.get();
		return first.get();
	}

	private void awaitEndOrLockWait(Future<?> task) {
		String waits = (server == Stock.Server.POSTGRES) ? "SELECT 'waits', count(*) FROM pg_locks WHERE NOT granted"
				: "SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_current_waits'";
		eventually().until(() -> task.isDone()
				|| cluster.database().sql().queryForObject(waits, (row, index) -> row.getInt(2)) > 0);
	}

	private static <T> Future<T> start(Callable<T> work) {
		FutureTask<T> task = new FutureTask<>(work);
		new Thread(task).start();
		return task;
	}

	@FunctionalInterface
	private interface Change {

		void make(TestNode quartet) throws SchedulerException;

	}

}
