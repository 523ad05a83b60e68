package dev.quartet.internal.store;

import org.awaitility.core.ConditionFactory;
import org.springframework.jdbc.UncategorizedSQLException;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import dev.quartet.ConfigurationException;
import dev.quartet.testbed.TestPostgres;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

import static dev.quartet.internal.store.Samples.job;
import static dev.quartet.internal.store.Samples.once;
import static dev.quartet.internal.store.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

/**
 * Creating, adopting and checking the tables on PostgreSQL.
 */
class MigrationTests {

	private static final String INDEXES = """
			SELECT pg_get_indexdef(indexrelid) FROM pg_index
			WHERE indisvalid AND NOT indisprimary AND indrelid::regclass::text ~ 'triggers|job_details' ORDER BY 1""";

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void threeNodesMigrateAtOnce(boolean schemaInUse) throws Exception {
		try (TestDatabase database = empty(); TestCluster cluster = new TestCluster(database)) {
			if (schemaInUse) {
				database.sql().execute("CREATE TABLE orders AS SELECT 42 AS id");
			}
			Race.run(Collections.<Callable<TestNode>>nCopies(3, cluster::startedNode));
			assertThat(cluster.rows("NODES")).isEqualTo(3);
			assertThat(database.sql()
				.queryForList("SELECT script FROM qrtz_quartet_migrations WHERE type = 'SQL' AND success",
						String.class))
				.doesNotHaveDuplicates()
				.contains("V1__quartz_tables.sql", "V2__quartet_tables.sql");
			if (schemaInUse) {
				assertThat(database.sql().queryForList("SELECT id FROM orders", Integer.class)).containsExactly(42);
			}
			assertRunsAJob(cluster);
		}
	}

	@Test
	void scriptsAppliedByHandAreAcceptedAndANewerSchemaIsRefused() throws Exception {
		try (TestDatabase database = empty(); TestCluster cluster = new TestCluster(database)) {
			cluster.migrate = false;
			ConfigurationException refusal = assertThrows(ConfigurationException.class, cluster::node);
			for (MatchResult script : Pattern.compile("dev/quartet/db/\\S+\\.sql")
				.matcher(refusal.getMessage())
				.results()
				.toList()) {
				database.sql()
					.execute(new ClassPathResource(script.group()).getContentAsString(StandardCharsets.UTF_8));
			}
			assertRunsAJob(cluster);

			database.sql().update("INSERT INTO QRTZ_SCHEMA_VERSION VALUES (999)");
			cluster.migrate = true;
			assertThatThrownBy(cluster::node).isInstanceOf(ConfigurationException.class)
				.hasMessageContaining("version 999");
		}
	}

	@Test
	void migrationThatWasBegunByHandIsFinished() throws Exception {
		try (TestDatabase database = empty(); TestCluster cluster = new TestCluster(database)) {
			for (Resource script : scripts("postgresql").subList(0, 2)) {
				database.sql().execute(script.getContentAsString(StandardCharsets.UTF_8));
			}
			assertRunsAJob(cluster);
		}
	}

	@Test
	void adoptionByHandGivesTheIndexesOfNewTables() throws Exception {
		try (TestDatabase database = Stock.newDatabase()) {
			applyByHand(database, "postgresql");
			for (Resource script : scripts("postgresql-adoption")) {
				new ResourceDatabasePopulator(script).execute(database.pool());
			}
			assertThat(indexes(database)).isEqualTo(indexesOfNewTables());
		}
	}

	@Test
	void adoptionWaitsForNoOpenTransactionAndHoldsUpNoWriter() throws Exception {
		try (TestDatabase database = Stock.newDatabase();
				TestCluster cluster = new TestCluster(database);
				Connection open = database.pool().getConnection();
				Statement statement = open.createStatement()) {
			List<String> stockIndexes = indexes(database);
			Scheduler stock = Stock.node(cluster);
			stock.start();
			open.setAutoCommit(false);
			statement.execute("LOCK TABLE QRTZ_JOB_DETAILS, QRTZ_TRIGGERS, QRTZ_FIRED_TRIGGERS IN ROW EXCLUSIVE MODE");

			List<TestNode> nodes = Race.run(Collections.<Callable<TestNode>>nCopies(3, cluster::startedNode));
			eventually().until(() -> !builders(database).isEmpty());
			JobDetail job = job("report");
			stock.scheduleJob(job, once("now", job));
			cluster.ledger().awaitRuns(1);

			// This leaves an invalid index behind.
			database.sql().queryForList("SELECT pg_cancel_backend(?)", builders(database).get(0));
			open.rollback();
			List<String> own = indexesOfNewTables();
			whileIndexesChange().untilAsserted(() -> assertThat(indexes(database)).containsAll(own));
			assertThat(indexes(database)).containsAll(stockIndexes);

			Stock.retire(cluster, stock);
			whileIndexesChange().untilAsserted(() -> assertThat(indexes(database)).isEqualTo(own));
			assertThat(nodes.get(0).scheduler().checkExists(job.getKey())).isTrue();
		}
	}

	/** PostgreSQL fails to describe an index that is dropped during the query. */
	private static ConditionFactory whileIndexesChange() {
		return eventually().ignoreException(UncategorizedSQLException.class);
	}

	private static List<Integer> builders(TestDatabase database) {
		return database.sql()
			.queryForList("SELECT pid FROM pg_stat_progress_create_index WHERE datname = current_database() "
					+ "AND command = 'CREATE INDEX CONCURRENTLY' AND phase LIKE 'waiting%'", Integer.class);
	}

	private static TestDatabase empty() {
		return new TestDatabase(TestPostgres.newDatabase());
	}

	private static List<String> indexes(TestDatabase database) {
		return database.sql().queryForList(INDEXES, String.class);
	}

	private static List<String> indexesOfNewTables() throws IOException {
		try (TestDatabase database = empty()) {
			applyByHand(database, "postgresql");
			return indexes(database);
		}
	}

	private static void applyByHand(TestDatabase database, String folder) throws IOException {
		for (Resource script : scripts(folder)) {
			database.sql().execute(script.getContentAsString(StandardCharsets.UTF_8));
		}
	}

	private static List<Resource> scripts(String folder) throws IOException {
		return Stream
			.of(new PathMatchingResourcePatternResolver()
				.getResources("classpath*:dev/quartet/db/" + folder + "/*.sql"))
			.sorted(Comparator.comparing(Resource::getFilename))
			.toList();
	}

	private static void assertRunsAJob(TestCluster cluster) throws SchedulerException {
		JobDetail job = job("report");
		cluster.startedNode().scheduler().scheduleJob(job, once("now", job));
		eventually().until(() -> cluster.rows("HISTORY", "outcome = 'SUCCEEDED'") == 1);
	}

}
