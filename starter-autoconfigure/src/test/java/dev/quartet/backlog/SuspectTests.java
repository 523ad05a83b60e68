package dev.quartet.backlog;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;

import dev.quartet.RunHandle;
import dev.quartet.RunOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.SchedulerException;
import org.quartz.impl.matchers.GroupMatcher;

import static org.assertj.core.api.Assertions.assertThat;

/** Runs that have been through so many crashes that each may be their cause. */
@Tag("extended")
class SuspectTests {

	/** At one a second, these would outlast the test's patience. */
	private static final int QUICK_SUSPECTS = 150;

	private static final int MAX_RECOVERIES = 5;

	@RegisterExtension
	final Node node = new Node();

	private final long longAgo = Instant.now().minusSeconds(60).toEpochMilli();

	@ParameterizedTest
	@EnumSource
	void suspectsWaitForTheOneBeforeAndThenFollowEachOtherClosely(Store store) throws SchedulerException {
		node.start(store, 10, Node.STANDBY);
		node.enqueue(1, Work.A::new, RunOptions.now().priority(9));
		node.enqueue(QUICK_SUSPECTS, (i) -> new Work.Quick(0));
		node.sql().update("UPDATE QRTZ_RUNS SET attempt = 4, recoveries = 3, scheduled_at = due_at");
		node.enqueue(1, Work.B::new);

		node.scheduler.start();

		assertThat(node.awaitStarts(2)).containsExactlyInAnyOrder("a0", "b0");
		// Suspects that came due together would all be put off again for each start.
		Node.patiently()
			.until(() -> node.count("(SELECT DISTINCT due_at FROM QRTZ_RUNS WHERE job_name = 'quick'"
					+ " AND due_at > scheduled_at) t") == QUICK_SUSPECTS);
		assertThat(node.work.started("quick")).isZero();

		node.work.endAll();

		Node.patiently().pollInterval(Duration.ofMillis(100)).until(() -> node.count("QRTZ_RUNS") == 0);
		assertThat(node.count("QRTZ_HISTORY WHERE job_name = 'quick' AND outcome = 'SUCCEEDED' AND attempt = 4"))
			.isEqualTo(QUICK_SUSPECTS);
	}

	/** The ends of the others were not written yet, and they span several batches. */
	@ParameterizedTest
	@EnumSource
	void onlyTheSuspectThatStartedLastIsGivenUp(Store store) throws SchedulerException {
		node.start(store, 2, Node.STANDBY);
		node.scheduler.pauseJob(Node.keyOf("a"));
		node.enqueue(1_200, Work.A::new);
		RunHandle fatal = node.jobs.enqueue(new Work.B(0));
		lose("a", 1_000, MAX_RECOVERIES);
		lose("b", 1_001, MAX_RECOVERIES);

		node.scheduler.start();

		assertThat(fatal.completion()).succeedsWithin(Duration.ofMinutes(1))
			.satisfies((result) -> assertThat(result.error()).contains("given up after 5 recoveries"));
		Node.patiently().until(() -> node.claimed("a") == 0);
		assertThat(node.count("QRTZ_RUNS WHERE attempt = 7 AND recoveries = 5")).isEqualTo(1_200);
	}

	@ParameterizedTest
	@EnumSource
	void laterRunOfAJobThatKeepsCrashingExcusesASuspect(Store store) throws SchedulerException {
		node.start(store, 2, Node.STANDBY);
		node.scheduler.pauseJobs(GroupMatcher.anyJobGroup());
		node.jobs.enqueue(new Work.A(0));
		node.jobs.enqueue(new Work.B(0));
		node.jobs.enqueue(new Work.C(0));
		node.sql().update("""
				INSERT INTO QRTZ_HISTORY (run_id, attempt, is_last, sched_name, job_group, job_name, instance_name,
				  scheduled_at, ended_at, outcome)
				SELECT run_id, 1, FALSE, sched_name, job_group, job_name, 'earlier', 1, ?, 'ABANDONED'
				FROM QRTZ_RUNS WHERE job_name = 'b'""", longAgo);
		lose("a", 1_000, 3);
		lose("b", 1_001, 1);
		lose("c", 1_001, 1);

		node.scheduler.start();

		Node.patiently().until(() -> node.count("QRTZ_RUNS WHERE state = 'QUEUED'") == 3);
		assertThat(node.sql().queryForList("SELECT recoveries FROM QRTZ_RUNS ORDER BY job_name", Integer.class))
			.containsExactly(3, 2, 2);
		assertThat(node.sql().queryForList("SELECT job_name FROM QRTZ_RUNS WHERE due_at > scheduled_at", String.class))
			.as("only a suspect loses its place")
			.containsExactly("a");
	}

	@Test
	void suspectWhoseRowIsLockedIsStillExcusedAfterTheCauseIsRescued() throws SchedulerException, SQLException {
		node.start(Store.POSTGRESQL, 2, Node.STANDBY);
		node.scheduler.pauseJob(Node.keyOf("a"));
		node.jobs.enqueue(new Work.A(0));
		RunHandle fatal = node.jobs.enqueue(new Work.B(0));
		lose("a", 1_000, MAX_RECOVERIES);
		lose("b", 1_001, MAX_RECOVERIES);

		try (Connection open = node.dataSource.getConnection(); Statement statement = open.createStatement()) {
			open.setAutoCommit(false);
			statement.execute("SELECT 1 FROM QRTZ_RUNS WHERE job_name = 'a' FOR UPDATE");
			node.scheduler.start();
			assertThat(fatal.completion()).succeedsWithin(Duration.ofMinutes(1));
			open.rollback();
		}

		Node.patiently().until(() -> node.claimed("a") == 0);
		assertThat(node.count("QRTZ_RUNS WHERE attempt = 7 AND recoveries = 5")).isOne();
	}

	/** Gives a job's runs to a node that is gone. */
	private void lose(String job, long startedAfterMillis, int recoveries) {
		node.sql()
			.update("""
					UPDATE QRTZ_RUNS SET state = 'RUNNING', claim_id = 1, instance_name = 'dead', claimed_at = ?,
					  is_recoverable = TRUE, attempt = ?, recoveries = ?, scheduled_at = due_at WHERE job_name = ?""",
					longAgo + startedAfterMillis, recoveries + 1, recoveries, job);
	}

}
