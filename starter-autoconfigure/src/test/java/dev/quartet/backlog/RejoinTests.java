package dev.quartet.backlog;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

import dev.quartet.autoconfigure.TestApps;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

import static org.assertj.core.api.Assertions.assertThat;

@ExtendWith(OutputCaptureExtension.class)
@Tag("extended")
class RejoinTests {

	private static final Duration PATIENCE = Duration.ofMinutes(1);

	private static final String WAITING_TRANSACTIONS = """
			SELECT xact_start::text FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'""";

	@RegisterExtension
	final Node node = new Node();

	@Test
	void evictedNodeWaitsForALockOnItsFormerRunWithoutAnError(CapturedOutput output) throws SQLException {
		node.start(Store.POSTGRESQL, 2, "spring.quartz.properties.org.quartz.jobStore.clusterCheckinInterval=200");
		node.jobs.enqueue(new Work.A(0));
		node.awaitStarts(1);

		try (Connection peer = node.dataSource.getConnection(); Statement statement = peer.createStatement()) {
			peer.setAutoCommit(false);
			statement.execute("SELECT 1 FROM QRTZ_RUNS FOR UPDATE");
			node.sql().update("DELETE FROM QRTZ_SCHEDULER_STATE");
			Node.patiently().until(() -> output.getAll().contains("before it can join again"));
			peer.rollback();
		}

		assertThat(node.awaitStarts(2)).containsExactly("a0", "a0");
		assertThat(output).doesNotContain("'check-in' failed");
	}

	@Test
	void startingNodeOutlastsALockOnTheRunOfItsFormerProcess() throws SQLException {
		CompletableFuture<Void> started;
		try (Connection peer = lockRunOfFormerProcess()) {
			started = startAgain("30s");
			Set<String> tries = new HashSet<>();
			Node.patiently().until(() -> {
				tries.addAll(node.apps.sql().queryForList(WAITING_TRANSACTIONS, String.class));
				return tries.size() > 1 || started.isDone();
			});
			peer.rollback();
		}

		assertThat(started).succeedsWithin(PATIENCE);
		assertThat(node.awaitStarts(1)).containsExactly("a0");
	}

	@Test
	void startingNodeGivesUpOnSuchALockAfterTheTakeoverTime() throws SQLException {
		try (Connection peer = lockRunOfFormerProcess()) {
			assertThat(startAgain("1s")).failsWithin(PATIENCE)
				.withThrowableOfType(ExecutionException.class)
				.havingRootCause()
				.withMessageContaining("lock timeout");
		}
	}

	/** Returns the transaction of a peer that is rescuing the run. */
	private Connection lockRunOfFormerProcess() throws SQLException {
		node.start(node.apps.app().with(Node.STANDBY), 2);
		node.jobs.enqueue(new Work.A(0));
		node.apps.close();
		node.apps.sql().update("""
				UPDATE QRTZ_RUNS SET state = 'RUNNING', instance_name = 'fixed', claim_id = 1, claimed_at = due_at,
				  is_recoverable = TRUE""");
		Connection peer = node.apps.database().dataSource().getConnection();
		try (Statement statement = peer.createStatement()) {
			peer.setAutoCommit(false);
			statement.execute("SELECT 1 FROM QRTZ_RUNS FOR UPDATE");
		}
		return peer;
	}

	private CompletableFuture<Void> startAgain(String grace) {
		TestApps.App app = node.apps.app()
			.with("spring.quartz.properties.org.quartz.scheduler.instanceId=fixed", "quartet.cluster.grace=" + grace);
		return CompletableFuture.runAsync(() -> node.start(app, 2), (task) -> new Thread(task).start());
	}

}
