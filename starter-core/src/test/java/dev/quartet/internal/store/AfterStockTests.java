package dev.quartet.internal.store;

import java.time.Duration;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

import dev.quartet.internal.jdbc.Connections;
import dev.quartet.spi.Backlog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.spi.TriggerFiredBundle;

import static dev.quartet.internal.store.Samples.hourly;
import static dev.quartet.internal.store.Samples.in;
import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.justNow;
import static dev.quartet.internal.store.Samples.statefulJob;
import static dev.quartet.internal.store.Samples.tomorrow;
import static dev.quartet.internal.store.Samples.trigger;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Everyday work on a scheduler that stock Quartz has left. Periodic looks are too rare
 * here to make up for a trigger that was left blocked.
 */
@Tag("extended")
class AfterStockTests extends OnStockTables {

	private static final int BACKLOG = 500;

	private final JobDetail exclusive = statefulJob("import");

	@BeforeEach
	void leaveStocksTraces() throws SchedulerException {
		Stock.hasRun(cluster);
		cluster.checkIn = Duration.ofMinutes(1);
	}

	@Test
	void runOfANoOverlapJobRewritesOnlyTheHeadOfItsBacklog() throws Exception {
		TestNode quartet = nodeWithBacklog();
		eventually().until(() -> inState("WAITING") > 0);

		for (int run = 0; run < 15; run++) {
			TriggerFiredBundle fired = quartet.fireOne();
			assertThat(inState("WAITING")).isZero();
			quartet.complete(fired, CompletedExecutionInstruction.DELETE_TRIGGER);
			eventually().until(() -> cluster.rows("FIRED_TRIGGERS") + cluster.rows("RUNS") == 0);
		}
		// An idle job's next trigger may be locked or deleted, so it is not the only one.
		eventually().until(() -> inState("WAITING") > 1);
		quartet.enqueue(List.of(runOf(exclusive, tomorrow())));
		awaitReviews(quartet);

		assertThat(inState("WAITING")).isBetween(1, 10);
	}

	@Test
	void triggerGoesAheadOfABacklogByItsTimeOrItsPriority() throws Exception {
		TestNode quartet = cluster.node();
		Date due = justNow();
		quartet.scheduler().addJob(exclusive, false);
		quartet.enqueue(IntStream.range(0, BACKLOG).mapToObj((number) -> runOf(exclusive, due)).toList());
		awaitReviews(quartet);
		quartet.scheduler().scheduleJob(overdue("earlier", exclusive));
		awaitReviews(quartet);

		TriggerFiredBundle first = quartet.fireOne();
		quartet.scheduler().scheduleJob(trigger("urgent", exclusive, due).withPriority(9).build());
		quartet.complete(first, CompletedExecutionInstruction.DELETE_TRIGGER);

		assertThat(first.getTrigger().getKey().getName()).isEqualTo("earlier");
		assertThat(quartet.fireOne().getTrigger().getKey().getName()).isEqualTo("urgent");
	}

	@Test
	void runBehindManyMissedTimesOfItsJobIsNotLeftBlocked() throws Exception {
		Scheduler quartet = cluster.node().scheduler();
		Set<Trigger> triggers = new HashSet<>(Set.of(overdue("due", exclusive)));
		for (int i = 0; i < 150; i++) {
			triggers.add(
					trigger("missed-" + i, exclusive, in(Duration.ofHours(-1)))
						.withSchedule(SimpleScheduleBuilder.repeatHourlyForever(24)
							.withMisfireHandlingInstructionNextWithRemainingCount())
						.build());
		}
		quartet.scheduleJob(exclusive, triggers, false);

		quartet.start();

		assertThat(ledger.awaitRuns(1)).map((run) -> run.trigger().getName()).containsExactly("due");
	}

	@Test
	void lastNodeLeavesNothingOfABacklogBlocked() throws Exception {
		TestNode quartet = nodeWithBacklog();

		quartet.scheduler().shutdown();

		eventually().until(() -> inState("WAITING") == BACKLOG);
	}

	@Test
	void backlogOfARunningNoOverlapJobCountsAsDue() throws Exception {
		TestNode quartet = nodeWithBacklog();

		quartet.fireOne();

		Backlog backlog = quartet.engine().node().cluster().backlog();
		assertThat(backlog.due()).isEqualTo(BACKLOG - 1);
		assertThat(backlog.late()).isEqualTo(BACKLOG - 1);
	}

	@Test
	void runThatIsEnqueuedDuringItsJobsCompletionIsNotLeftBlocked() throws Exception {
		Breakpoint pool = new Breakpoint(cluster.database().pool());
		cluster.connections = new Connections(pool, cluster.database().connections().poolSize(), null);
		TestNode quartet = cluster.node();
		quartet.scheduler().scheduleJob(exclusive, overdue("first", exclusive));
		TriggerFiredBundle running = quartet.fireOne();
		pool.stopBefore((statement) -> statement.matches("(?is).*INTO \\S+QRTZ_HISTORY.*"));
		new Thread(() -> quartet.complete(running, CompletedExecutionInstruction.DELETE_TRIGGER)).start();
		pool.awaitStop();

		quartet.enqueue(List.of(overdueRun(exclusive)));
		awaitReviews(quartet);
		pool.release();

		eventually().until(() -> inState("BLOCKED") == 0);
	}

	private TestNode nodeWithBacklog() throws SchedulerException {
		TestNode quartet = cluster.node();
		quartet.scheduler().addJob(exclusive, false);
		Date due = in(Duration.ofMinutes(-2));
		quartet.enqueue(IntStream.range(0, BACKLOG).mapToObj((number) -> runOf(exclusive, due)).toList());
		return quartet;
	}

	/** Once a later change has been reviewed, so have the earlier ones. */
	private void awaitReviews(TestNode quartet) throws SchedulerException {
		JobDetail marker = job("marker");
		Trigger trigger = hourly("marker", "markers", marker, tomorrow());
		quartet.scheduler().scheduleJob(marker, trigger);
		for (int round = 0; round < 2; round++) {
			quartet.scheduler().rescheduleJob(trigger.getKey(), trigger);
			eventually()
				.until(() -> cluster.rows("TRIGGERS", "job_name = 'marker' AND trigger_state = 'WAITING'") == 1);
		}
		quartet.scheduler().deleteJob(marker.getKey());
	}

}
