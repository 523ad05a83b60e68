package dev.quartet.backlog;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

import dev.quartet.autoconfigure.TestApps;
import dev.quartet.internal.store.Chunks;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.SchedulerException;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;

/** A node that dies while it drains a backlog leaves thousands of runs. */
@Tag("extended")
class RescueTests {

	private static final int LOST = 5_000;

	private static final int FEW_STATEMENTS = 300;

	@RegisterExtension
	final Node node = new Node();

	private final String dead = "dead-" + UUID.randomUUID();

	private Meter meter;

	@ParameterizedTest
	@EnumSource
	@ExtendWith(OutputCaptureExtension.class)
	void thousandsOfRunsTakeFewStatementsAndLogLines(Store store, CapturedOutput output) throws SchedulerException {
		start(store);
		node.enqueue(LOST, Work.A::new);
		loseRuns();
		if (store == Store.POSTGRESQL) {
			leaveInLane(LOST / 2);
		}

		rescue();

		awaitQueuedAgain(LOST);
		assertThat(node.count("QRTZ_HISTORY WHERE outcome = 'ABANDONED' AND NOT is_last")).isEqualTo(LOST);
		assertThat(node.count("QRTZ_COMMITS")).as("bars").isEqualTo(LOST);
		// H2, which is in the process, gets a statement for each key.
		if (store != Store.H2) {
			assertThat(statements().size()).isLessThan(FEW_STATEMENTS);
		}
		if (store == Store.POSTGRESQL) {
			assertThat(node.count("QRTZ_CLAIMS")).isZero();
		}
		Node.patiently()
			.until(() -> output.getAll().contains("4990 more attempts have lost their node: 4990 start again"));
		assertThat(output.getAll().lines().filter((line) -> line.contains(dead))).hasSize(10);
	}

	@ParameterizedTest
	@EnumSource(names = { "POSTGRESQL", "MARIADB" })
	void soDoTheFiringsOfAPlainJob(Store store) throws SchedulerException {
		start(store);
		node.scheduleOneShots(1_500);
		node.sql()
			.update("UPDATE QRTZ_TRIGGERS SET trigger_state = 'COMPLETE', prev_fire_time = 1, next_fire_time = NULL");
		node.sql()
			.update("""
					INSERT INTO QRTZ_FIRED_TRIGGERS (sched_name, entry_id, trigger_name, trigger_group, instance_name, fired_time,
					  sched_time, priority, state, job_name, job_group, is_nonconcurrent, requests_recovery)
					SELECT sched_name, trigger_name, trigger_name, trigger_group, ?, 1, 1, priority, 'EXECUTING', job_name, job_group,
					  FALSE, FALSE FROM QRTZ_TRIGGERS""",
					dead);

		rescue();

		Node.patiently().until(() -> node.count("QRTZ_FIRED_TRIGGERS") == 0);
		assertThat(node.count("QRTZ_HISTORY WHERE outcome = 'ABANDONED' AND is_last")).isEqualTo(1_500);
		assertThat(node.count("QRTZ_TRIGGERS")).isZero();
		assertThat(statements().size()).isLessThan(FEW_STATEMENTS);
	}

	@Test
	void largePayloadsAreReadAFewAtATime() throws SchedulerException {
		start(Store.POSTGRESQL);
		node.enqueue(20, (i) -> new Work.Large(i, "x".repeat(Chunks.MAX_BYTES / 9)));
		loseRuns();

		rescue();

		awaitQueuedAgain(20);
		assertThat(statements()).filteredOn((sql) -> sql.contains("t.payload, ")).hasSize(3);
	}

	@ParameterizedTest
	@ValueSource(strings = { "QRTZ_RUNS", "QRTZ_JOB_DETAILS" })
	void lockedRowHoldsUpOnlyTheRunThatNeedsIt(String table) throws SchedulerException, SQLException {
		start(Store.POSTGRESQL);
		node.enqueue(1, (i) -> new Work.Large(i, ""));
		node.enqueue(20, Work.A::new);
		loseRuns();
		try (Connection open = node.dataSource.getConnection(); Statement statement = open.createStatement()) {
			open.setAutoCommit(false);
			statement.execute("SELECT 1 FROM " + table + " WHERE job_name = 'large' FOR UPDATE");

			rescue();

			awaitQueuedAgain(20);
			assertThat(node.claimed("large")).isOne();
			open.rollback();
		}
		awaitQueuedAgain(21);
	}

	@Test
	void nodeThatRestartsWithItsIdWaitsForTheRescueOfItsFormerRuns() throws SchedulerException, SQLException {
		start(Store.POSTGRESQL);
		node.jobs.enqueue(new Work.A(0));
		loseRuns();
		TestApps.App restarted = node.apps.app()
			.withBean("work", node.work)
			.with("spring.quartz.properties.org.quartz.scheduler.instanceId=" + dead, "quartet.cluster.grace=1m");
		CompletableFuture<?> started;
		try (Connection peer = node.dataSource.getConnection(); Statement statement = peer.createStatement()) {
			peer.setAutoCommit(false);
			statement.execute("SELECT 1 FROM QRTZ_RUNS FOR UPDATE");
			started = CompletableFuture.supplyAsync(restarted::start, (start) -> new Thread(start).start());
			Set<String> waits = new HashSet<>();
			Node.patiently().pollInSameThread().until(() -> {
				waits.addAll(node.sql().queryForList("""
						SELECT xact_start::text FROM pg_stat_activity
						WHERE datname = current_database() AND wait_event = 'transactionid'""", String.class));
				return waits.size() > 1 || started.isDone();
			});
			peer.rollback();
		}
		assertThat(started).succeedsWithin(Duration.ofMinutes(1));
		awaitQueuedAgain(1);
	}

	/** The pauses keep the rescued runs in the queue. */
	private void start(Store store) throws SchedulerException {
		meter = new Meter(store);
		node.start(meter.attachTo(store.app(node.apps)).with(Node.STANDBY), 2);
		node.scheduler.pauseJob(Node.keyOf("a"));
		node.scheduler.pauseJob(Node.keyOf("large"));
	}

	private void loseRuns() {
		node.sql().update("""
				UPDATE QRTZ_RUNS SET state = 'RUNNING', claim_id = 1, instance_name = ?, claimed_at = due_at,
				  is_recoverable = TRUE""", dead);
	}

	/** Makes it look as if a claim from a backlog had taken the first runs. */
	private void leaveInLane(int count) {
		node.sql().update("""
				UPDATE QRTZ_RUNS SET claim_id = 2, stays_in_lane = TRUE
				WHERE run_id IN (SELECT run_id FROM QRTZ_RUNS ORDER BY due_at, run_id LIMIT ?)""", count);
		node.sql().update("""
				INSERT INTO QRTZ_CLAIMS (sched_name, claim_id, job_group, job_name, priority,
				  first_due_at, first_run_id, last_due_at, last_run_id)
				SELECT f.sched_name, 2, f.job_group, f.job_name, f.priority, f.due_at, f.run_id, l.due_at, l.run_id
				FROM (SELECT * FROM QRTZ_RUNS WHERE claim_id = 2 ORDER BY due_at, run_id LIMIT 1) f,
				  (SELECT * FROM QRTZ_RUNS WHERE claim_id = 2 ORDER BY due_at DESC, run_id DESC LIMIT 1) l""");
	}

	private void rescue() throws SchedulerException {
		meter.take();
		node.scheduler.start();
	}

	private void awaitQueuedAgain(int count) {
		Node.patiently()
			.pollInterval(Duration.ofMillis(100))
			.until(() -> node.count("QRTZ_RUNS WHERE state = 'QUEUED' AND attempt = 2 AND recoveries = 1") == count);
	}

	private List<String> statements() {
		return meter.take()
			.stream()
			.filter((use) -> use.isOn("quartet-recovery") || use.isOn("quartet-completions"))
			.map(Meter.Use::sql)
			.toList();
	}

}
