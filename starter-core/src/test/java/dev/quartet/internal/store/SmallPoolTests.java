package dev.quartet.internal.store;

import java.sql.Connection;
import java.sql.Statement;

import com.zaxxer.hikari.HikariDataSource;
import dev.quartet.Outcome;
import dev.quartet.internal.jdbc.Connections;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.quartz.JobDetail;

import static dev.quartet.internal.store.LockCases.enqueue;
import static dev.quartet.internal.store.Samples.statefulJob;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The smallest pool that start-up accepts, on tables from Quartz's own script.
 */
@Tag("extended")
class SmallPoolTests {

	/** On PostgreSQL, a concurrent build of an index waits for the open transaction. */
	@ParameterizedTest
	@EnumSource
	void adoptedSchedulerWorksBesideAnOpenTransaction(Stock.Server server) throws Exception {
		try (TestDatabase database = server.newDatabase();
				HikariDataSource pool = new HikariDataSource();
				TestCluster cluster = new TestCluster(database)) {
			pool.setDataSource(database.pool());
			pool.setMaximumPoolSize(Connections.MIN_POOL_SIZE);
			cluster.connections = new Connections(pool, Connections.MIN_POOL_SIZE, database.pool());
			Stock.hasRun(cluster);
			try (Connection open = database.pool().getConnection(); Statement statement = open.createStatement()) {
				open.setAutoCommit(false);
				open.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
				statement.execute("SELECT 1");

				TestNode node = cluster.startedNode();
				JobDetail job = statefulJob("report");
				node.scheduler().addJob(job, false);
				for (int i = 0; i < 20; i++) {
					node.awaitOutcome(enqueue(node, job).id(), Outcome.SUCCEEDED);
				}

				assertThat(cluster.ledger().entries()).hasSize(20);
			}
		}
	}

}
