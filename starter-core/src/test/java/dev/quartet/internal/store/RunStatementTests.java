package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;

import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.SerializedBlobs;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.SqlWork;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.run.Lane;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunData;
import dev.quartet.internal.run.RunIds;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestMySql;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.Trigger;

import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * What the statements that MariaDB and MySQL get for runs cost, and what they lock.
 */
@Tag("extended")
class RunStatementTests {

	@Nested
	class OnMySql extends Contract {

		@Override
		dev.quartet.testbed.Database newDatabase() {
			return TestMySql.newDatabase();
		}

	}

	@Nested
	class OnMariaDb extends Contract {

		@Override
		dev.quartet.testbed.Database newDatabase() {
			return TestMariaDb.newDatabase();
		}

		@Test
		void enqueueOutsideATransactionIsOneStatement() throws Exception {
			database.statement(Timeouts.LONG, SqlWork.of((session) -> {
				long before = status(session, "Questions");
				runs.insert(session, newRuns(3), RunState.QUEUED);
				// The second look at the counter is counted too.
				assertThat(status(session, "Questions") - before).isEqualTo(2);
			}));
			assertThat(cluster.rows("RUNS")).isEqualTo(3);
		}

		@Test
		void manyRowsAreOneBinaryCommand() throws Exception {
			database.transaction(Timeouts.LONG, SqlWork.of((session) -> {
				long before = status(session, "Com_stmt_execute");
				runs.insert(session, newRuns(400), RunState.QUEUED);
				assertThat(status(session, "Com_stmt_execute") - before).isEqualTo(1);
			}));
			assertThat(cluster.rows("RUNS")).isEqualTo(400);
		}

		@Test
		void enqueueWaitsForTheDeletionOfItsJobAndThenStoresNothing() throws Exception {
			try (OpenTransaction deletion = new OpenTransaction(cluster);
					OpenTransaction thread = new OpenTransaction(cluster)) {
				deletion.run(() -> node.scheduler().deleteJob(job.getKey()));
				Future<Boolean> stored = thread.start(() -> insertAlone(newRuns(2)));
				eventually().until(() -> !server.sql()
					.queryForList("SELECT id FROM information_schema.processlist WHERE db = database()"
							+ " AND id <> connection_id() AND info LIKE '%quartet_bare_key%'")
					.isEmpty());
				deletion.commit();
				assertThat(stored.get()).isFalse();
			}
			assertThat(cluster.rows("RUNS")).isZero();
		}

		private long status(Session session, String name) throws SQLException {
			return session.sql("SHOW SESSION STATUS LIKE '" + name + "'").list((row) -> row.getLong(2)).get(0);
		}

	}

	@TestInstance(TestInstance.Lifecycle.PER_CLASS)
	abstract static class Contract {

		final JobDetail job = Samples.job("report");

		TestDatabase server;

		TestCluster cluster;

		TestNode node;

		Database database;

		RunRepository runs;

		abstract dev.quartet.testbed.Database newDatabase();

		@BeforeAll
		void connect() {
			server = new TestDatabase(newDatabase());
		}

		@BeforeEach
		void storeJob() throws Exception {
			cluster = new TestCluster(server);
			node = cluster.node();
			node.scheduler().addJob(job, false);
			database = new Database(server.connections(), cluster.name(), cluster.tablePrefix);
			runs = RunRepository.of(database.dialect(), new SerializedBlobs(false, getClass().getClassLoader()));
		}

		@AfterEach
		void empty() throws Exception {
			cluster.close();
			server.sql().update("DELETE FROM QRTZ_RUNS");
		}

		@AfterAll
		void disconnect() {
			if (server != null) {
				server.close();
			}
		}

		/** A list of nearly all rows is what makes a scan look cheap. */
		@ParameterizedTest
		@ValueSource(ints = { 3, 40, 1_200 })
		void listOfIdsMeetsNoOtherRow(int count) throws Exception {
			List<QueuedRun> queued = newRuns(count);
			node.enqueue(queued);
			server.sql().execute("ANALYZE TABLE QRTZ_RUNS");
			String locked = queued.get(1).id();
			List<String> others = queued.stream().map(QueuedRun::id).filter((id) -> !id.equals(locked)).toList();
			try (OpenTransaction open = new OpenTransaction(cluster)) {
				open.run(() -> cluster.update("RUNS", "failures = 1", "run_id = '" + locked + "'"));
				database.transaction(Timeouts.SHORT, SqlWork.of((session) -> {
					assertThat(RunRepository.RUNS.rows(session, others).inAnyOrder().lock(Lock.DELETE).keys())
						.isEqualTo(others);
					assertThat(RunRepository.RUNS.rows(session, others).inAnyOrder().update("state = 'RUNNING'"))
						.isEqualTo(others.size());
					runs.delete(session, others);
				}));
			}
			assertThat(cluster.rows("RUNS")).isEqualTo(1);
		}

		@Test
		void enqueueDoesNotWaitForAnUpdateOfItsJob() throws Exception {
			try (OpenTransaction open = new OpenTransaction(cluster)) {
				open.run(() -> cluster.update("JOB_DETAILS", "description = 'new'", "job_name = 'report'"));
				assertThat(insertAlone(newRuns(2))).isTrue();
			}
		}

		@ParameterizedTest
		@ValueSource(booleans = { false, true })
		void runsThatShareAStatementKeepTheirData(boolean inTransaction) throws Exception {
			byte[] bytes = { 0, -1, '\'', '\\', -61, 40 };
			List<QueuedRun> queued = Stream
				.<Map<String, Object>>of(Map.of(), Map.of(RunData.PAYLOAD, "1"), Map.of("bytes", bytes),
						Map.of(RunData.PAYLOAD, "\"🎻 ?\\\\'\" ".repeat(20_000), "long", "é".repeat(70_000)), Map.of())
				.map(this::newRun)
				.toList();
			if (inTransaction) {
				node.enqueue(queued);
			}
			else {
				insertAlone(queued);
			}
			for (QueuedRun run : queued) {
				QueuedRun read = database.read(Timeouts.LONG, (session) -> runs.find(session, run.id()))
					.orElseThrow()
					.run();
				assertThat(read.data().getWrappedMap()).hasSameSizeAs(run.data())
					.containsAllEntriesOf(run.data().getWrappedMap());
			}
		}

		@ParameterizedTest
		@ValueSource(ints = { 4_096, 4_097 })
		void claimReturnsTheDataOfSmallAndLargeRuns(int size) throws Exception {
			List<QueuedRun> queued = List.of(newRun(Map.of(RunData.CONTEXT, "{}", "text", "é")),
					newRun(Map.of(RunData.PAYLOAD, "1".repeat(size))));
			node.enqueue(queued);
			LaneRepository.Range lane = LaneRepository.Range.firstChunk(RunState.QUEUED,
					new Lane(job.getKey(), Trigger.DEFAULT_PRIORITY));
			assertThat(database.<List<QueuedRun>>transaction(Timeouts.MEDIUM,
					(session) -> runs.claim(session, lane, new RunRepository.Claim(1, "node-1", 1, true, null))))
				.map((run) -> run.data().getWrappedMap())
				.isEqualTo(queued.stream().map((run) -> run.data().getWrappedMap()).toList());
		}

		@Test
		void refusedRowFailsItsBatchWithTheServersError() throws Exception {
			List<QueuedRun> queued = newRuns(3);
			node.enqueue(queued.subList(1, 2));
			assertThatThrownBy(() -> database.transaction(Timeouts.LONG,
					(session) -> runs.insert(session, queued, RunState.QUEUED)))
				.hasFieldOrPropertyWithValue("SQLState", "23000")
				.matches(SqlErrors::isDuplicateKey);
			assertThat(cluster.rows("RUNS")).isEqualTo(1);
		}

		boolean insertAlone(List<QueuedRun> queued) throws Exception {
			return database.statement(Timeouts.LONG, (session) -> runs.insert(session, queued, RunState.QUEUED));
		}

		List<QueuedRun> newRuns(int count) {
			return Stream.generate(() -> newRun(Map.of())).limit(count).toList();
		}

		private QueuedRun newRun(Map<String, Object> data) {
			return new QueuedRun(RunIds.next(), job.getKey(), 1, Trigger.DEFAULT_PRIORITY, new JobDataMap(data));
		}

	}

}
