package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Set;

import dev.quartet.testbed.TestPostgres;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.TriggerKey;

import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.once;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Calls in a transaction whose snapshot may hide triggers, runs and keys. No foreign key
 * looks past that snapshot.
 */
class PostgresSnapshotTests {

	@AutoClose
	private static final TestDatabase database = new TestDatabase(TestPostgres.newDatabase());

	@AutoClose
	private final TestCluster cluster = new TestCluster(database);

	private final JobDetail job = job("report").getJobBuilder().storeDurably(false).build();

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void jobIsNotDeletedFromUnderATriggerThatIsNewerThanTheSnapshot(boolean withItsLastTrigger) throws Exception {
		Scheduler scheduler = cluster.node().scheduler();
		scheduler.scheduleJob(job, once("old", job));
		OpenTransaction.Call delete = withItsLastTrigger ? () -> scheduler.unscheduleJob(new TriggerKey("old"))
				: () -> scheduler.deleteJob(job.getKey());
		try (OpenTransaction open = OpenTransaction.withSnapshot(cluster)) {
			scheduler.scheduleJob(once("new", job));
			assertCannotBeSerialized(() -> open.run(delete));
			assertThatThrownBy(() -> open.get(() -> cluster.rows("TRIGGERS"))).as("the transaction is spoilt")
				.hasMessageContaining("25P02");
		}
		assertThat(cluster.rows("JOB_DETAILS")).isOne();
		assertThat(cluster.rows("TRIGGERS")).isEqualTo(2);
	}

	@Test
	void jobIsDeletedIfTheSnapshotShowsAllItsTriggers() throws Exception {
		Scheduler scheduler = cluster.node().scheduler();
		scheduler.scheduleJob(job, Set.of(once("a", job), once("b", job)), false);
		try (OpenTransaction open = OpenTransaction.withSnapshot(cluster)) {
			open.run(() -> scheduler.unscheduleJob(new TriggerKey("a")));
			assertThat(open.get(() -> scheduler.deleteJob(job.getKey()))).isTrue();
			open.commit();
		}
		assertThat(cluster.rows("JOB_DETAILS") + cluster.rows("TRIGGERS")).isZero();
	}

	@Test
	void jobIsNotDeletedFromUnderARunThatIsNewerThanTheSnapshot() throws Exception {
		TestNode node = cluster.node();
		node.scheduler().scheduleJob(job, once("old", job));

		try (OpenTransaction open = OpenTransaction.withSnapshot(cluster)) {
			LockCases.enqueue(node, job);
			assertCannotBeSerialized(() -> open.run(() -> node.scheduler().deleteJob(job.getKey())));
		}
	}

	@Test
	void keyThatWasTakenAfterTheSnapshotFailsTheTransaction() throws Exception {
		TestNode node = cluster.node();
		node.scheduler().scheduleJob(job, once("old", job));

		try (OpenTransaction open = OpenTransaction.withSnapshot(cluster)) {
			node.enqueueUnique(LockCases.run(job), "key");
			assertCannotBeSerialized(() -> open.run(() -> node.enqueueUnique(LockCases.run(job), "key")));
		}
	}

	@Test
	void keyThatWasFreedAfterTheSnapshotGetsANewRun() throws Exception {
		TestNode node = cluster.node();
		node.scheduler().scheduleJob(job, once("old", job));
		String former = node.enqueueUnique(LockCases.run(job), "key");

		try (OpenTransaction open = OpenTransaction.withSnapshot(cluster)) {
			node.runs().cancel(former);
			assertThat(open.get(() -> node.enqueueUnique(LockCases.run(job), "key"))).isNotEqualTo(former);
		}
	}

	private static void assertCannotBeSerialized(ThrowableAssert.ThrowingCallable call) {
		assertThatThrownBy(call).rootCause()
			.isInstanceOfSatisfying(SQLException.class, (ex) -> assertThat(ex.getSQLState()).isEqualTo("40001"));
	}

}
