package dev.quartet.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.impl.matchers.GroupMatcher;

import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.support.TransactionTemplate;

import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Any two calls take their locks in one order. A third transaction holds a row until both
 * have come as far as they can. Each call has a caller's transaction, which nobody
 * retries.
 */
@Tag("slow")
class LockOrderTests {

	private static final String CALENDAR = "holidays";

	private static final JobDetail JOB = Samples.job("report").getJobBuilder().storeDurably(false).build();

	@ParameterizedTest
	@CsvSource({ "postgres, TRIGGERS, PAUSE_JOB", "postgres, JOB_DETAILS, PAUSE_JOB",
			"postgres, PAUSED_JOBS, PAUSE_JOB", "postgres, RESUMED_JOBS, RESUME_JOB", "mariadb, TRIGGERS, PAUSE_JOB",
			"mariadb, PAUSED_TRIGGER_GRPS, PAUSE_JOB" })
	void noTwoCallsDeadlock(String server, String heldTable, Call afterPausingAll) throws Exception {
		List<String> deadlocks = new ArrayList<>();
		try (TestDatabase database = new TestDatabase(
				server.equals("mariadb") ? TestMariaDb.newDatabase() : TestPostgres.newDatabase());
				TestCluster cluster = new TestCluster(database)) {
			Scheduler scheduler = cluster.node().scheduler();
			for (Call first : Call.values()) {
				for (Call second : Call.values()) {
					prepare(scheduler, afterPausingAll);
					if (deadlock(database, heldTable, scheduler, first, second)) {
						deadlocks.add(first + " and " + second);
					}
				}
			}
		}
		assertThat(deadlocks).isEmpty();
	}

	private static void prepare(Scheduler scheduler, Call afterPausingAll) throws SchedulerException {
		scheduler.clear();
		scheduler.addCalendar(CALENDAR, new BaseCalendar(), false, false);
		scheduler.scheduleJob(JOB, trigger("old"));
		for (Call call : List.of(Call.PAUSE_JOBS, Call.PAUSE_ALL, afterPausingAll)) {
			call.on(scheduler);
		}
	}

	private static boolean deadlock(TestDatabase database, String heldTable, Scheduler scheduler, Call... calls)
			throws Exception {
		List<Future<Boolean>> started = new ArrayList<>();
		try (Connection holder = database.pool().getConnection()) {
			holder.setAutoCommit(false);
			new JdbcTemplate(new SingleConnectionDataSource(holder, true))
				.queryForList("SELECT 1 FROM QRTZ_" + heldTable + " FOR UPDATE");
			for (Call call : calls) {
				started.add(start(database, scheduler, call));
				eventually().pollDelay(Duration.ZERO)
					.pollInterval(Duration.ofMillis(1))
					.until(() -> started.stream().filter((one) -> !one.isDone()).count() <= waiting(database));
			}
			holder.rollback();
		}
		boolean found = false;
		for (Future<Boolean> call : started) {
			found |= call.get(1, TimeUnit.MINUTES);
		}
		return found;
	}

	/** The result says whether the database has failed the call. */
	private static Future<Boolean> start(TestDatabase database, Scheduler scheduler, Call call) {
		FutureTask<Boolean> task = new FutureTask<>(
				() -> new TransactionTemplate(new DataSourceTransactionManager(database.pool())).execute((status) -> {
					try {
						call.on(scheduler);
						return false;
					}
					catch (SchedulerException ex) {
						status.setRollbackOnly();
						// Quartet may refuse a call after the other, but the database
						// must not.
						return NestedExceptionUtils.getMostSpecificCause(ex) instanceof SQLException;
					}
				}));
		new Thread(task).start();
		return task;
	}

	private static int waiting(TestDatabase database) {
		return database.sql()
			.queryForObject(database.isMariaDb() ? "SHOW GLOBAL STATUS LIKE 'Innodb_row_lock_current_waits'"
					: "SELECT 'waits', count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
					(row, index) -> row.getInt(2));
	}

	private static Trigger trigger(String name) {
		return Samples.hourly(name, Scheduler.DEFAULT_GROUP, JOB, Samples.tomorrow())
			.getTriggerBuilder()
			.modifiedByCalendar(CALENDAR)
			.build();
	}

	enum Call {

		REPLACE_JOB, REPLACE_BOTH, ADD_TRIGGER, RESCHEDULE, RENAME, UNSCHEDULE, DELETE_JOB, REPLACE_CALENDAR,
		DELETE_CALENDAR, PAUSE_TRIGGER, RESUME_TRIGGER, PAUSE_JOB, RESUME_JOB, PAUSE_TRIGGERS, RESUME_TRIGGERS,
		PAUSE_JOBS, RESUME_JOBS, PAUSE_ALL, RESUME_ALL, RESET_ERROR, CLEAR;

		void on(Scheduler scheduler) throws SchedulerException {
			Trigger old = trigger("old");
			switch (this) {
				case REPLACE_JOB -> scheduler.addJob(JOB, true, true);
				case REPLACE_BOTH -> scheduler.scheduleJob(JOB, Set.of(old), true);
				case ADD_TRIGGER -> scheduler.scheduleJob(trigger("new"));
				case RESCHEDULE -> scheduler.rescheduleJob(old.getKey(), old);
				case RENAME -> scheduler.rescheduleJob(old.getKey(), trigger("new"));
				case UNSCHEDULE -> scheduler.unscheduleJob(old.getKey());
				case DELETE_JOB -> scheduler.deleteJob(JOB.getKey());
				case REPLACE_CALENDAR -> scheduler.addCalendar(CALENDAR, new BaseCalendar(), true, true);
				case DELETE_CALENDAR -> scheduler.deleteCalendar(CALENDAR);
				case PAUSE_TRIGGER -> scheduler.pauseTrigger(old.getKey());
				case RESUME_TRIGGER -> scheduler.resumeTrigger(old.getKey());
				case PAUSE_JOB -> scheduler.pauseJob(JOB.getKey());
				case RESUME_JOB -> scheduler.resumeJob(JOB.getKey());
				case PAUSE_TRIGGERS -> scheduler.pauseTriggers(GroupMatcher.anyTriggerGroup());
				case RESUME_TRIGGERS -> scheduler.resumeTriggers(GroupMatcher.anyTriggerGroup());
				case PAUSE_JOBS -> scheduler.pauseJobs(GroupMatcher.anyJobGroup());
				case RESUME_JOBS -> scheduler.resumeJobs(GroupMatcher.anyJobGroup());
				case PAUSE_ALL -> scheduler.pauseAll();
				case RESUME_ALL -> scheduler.resumeAll();
				case RESET_ERROR -> scheduler.resetTriggerFromErrorState(old.getKey());
				case CLEAR -> scheduler.clear();
			}
		}

	}

}
