package dev.quartet.faults;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

import dev.quartet.Outcome;
import dev.quartet.RunHandle;
import dev.quartet.faults.Workload.Serial;
import dev.quartet.faults.Workload.Task;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.JavaProcess;
import dev.quartet.testbed.PgBouncer;
import dev.quartet.testbed.Prerequisites;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

import static dev.quartet.faults.Workload.HELD;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("slow")
class PgBouncerTests {

	private static final int SERVER_CONNECTIONS = 6;

	/** PgBouncer itself gives each client these four, and its application name. */
	private static final String SESSION_STATE = """
			SELECT 'LISTEN ' || channel FROM pg_listening_channels() channel
			UNION ALL SELECT name || '=' || setting FROM pg_settings WHERE source = 'session'
			  AND name NOT IN ('client_encoding', 'DateStyle', 'TimeZone', 'standard_conforming_strings')
			  AND (name <> 'application_name' OR setting LIKE 'quartet%')
			UNION ALL SELECT 'an advisory lock' FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
			UNION ALL SELECT 'a role' WHERE current_setting('role') <> 'none'
			UNION ALL SELECT statement FROM pg_prepared_statements
			""";

	@AutoClose
	private final TestCluster cluster = TestCluster.withQuickTimings();

	private final Database database = TestPostgres.newDatabase();

	private final Observer observer = new Observer(database);

	@Scenario
	void clusterMigratesRunsAndFailsOverInTransactionModeAndLeavesNoSessionState() throws Exception {
		Prerequisites.requireProgram("pgbouncer");
		Database pooled = cluster.own(PgBouncer.start(database, SERVER_CONNECTIONS)).database();
		JavaProcess victim = cluster.own(cluster.process("victim", pooled.properties(), TestCluster.CRONS).start());
		LocalNode peer = cluster
			.embed("peer", pooled.properties(), TestCluster.CRONS, "quartet.cluster.poll-interval=10m")
			.standBy();
		victim.awaitOutput(NodeApp.READY, TestCluster.PATIENCE);
		String held = peer.enqueue(new Serial(HELD));
		cluster.awaitVisit(held, 1);
		peer.resume();
		List<String> runs = peer.jobs()
			.enqueueAll(Collections.nCopies(500, new Task(5)))
			.stream()
			.map(RunHandle::id)
			.toList();

		long killedAt = System.currentTimeMillis();
		victim.kill();
		Fault kill = new Fault(Fault.Kind.KILL, "victim", killedAt, System.currentTimeMillis());

		assertThat(peer.awaitOutcomes(held)).containsExactly(Outcome.ABANDONED, Outcome.SUCCEEDED);
		assertThat(observer.check(cluster.ledger(), runs, kill)).isEmpty();
		LocalNode caller = cluster.embed("caller", pooled.properties(), TestCluster.CRONS, TestCluster.IDLE);
		observer.awaitCheckIn("peer", System.currentTimeMillis() + 1_000);
		assertThat(caller.jobs().enqueue(new Task(0)).completion()).as("found without a notification")
			.succeedsWithin(TestCluster.PATIENCE);
		caller.context().close();
		peer.context().close();
		assertThat(stateOfAllServerConnections(pooled)).isEmpty();
	}

	@Scenario
	void migrationIntoAnotherSchemaLeavesNoSearchPathBehind() throws Exception {
		Prerequisites.requireProgram("pgbouncer");
		observer.sql().execute("CREATE SCHEMA jobs; CREATE TABLE jobs.in_use (id integer)");
		Database pooled = cluster.own(PgBouncer.start(database, SERVER_CONNECTIONS)).database();

		LocalNode node = cluster.embed("node", pooled.properties(),
				"spring.quartz.properties.org.quartz.jobStore.tablePrefix=jobs.qrtz_");

		assertThat(node.awaitOutcomes(node.enqueue(new Task(0)))).containsExactly(Outcome.SUCCEEDED);
		assertThat(observer.count("jobs.qrtz_history")).isOne();
		node.context().close();
		assertThat(stateOfAllServerConnections(pooled)).isEmpty();
	}

	/** An open transaction keeps its server connection, so these get one each. */
	private List<String> stateOfAllServerConnections(Database pooled) throws SQLException {
		List<String> state = new ArrayList<>();
		for (int i = 0; i < SERVER_CONNECTIONS; i++) {
			Connection client = cluster.own(pooled.dataSource().getConnection());
			client.setAutoCommit(false);
			state.addAll(new JdbcTemplate(new SingleConnectionDataSource(client, true)).queryForList(SESSION_STATE,
					String.class));
		}
		return state;
	}

}
