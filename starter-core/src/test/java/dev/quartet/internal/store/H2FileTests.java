package dev.quartet.internal.store;

import java.nio.file.Path;
import java.sql.Statement;

import dev.quartet.ConfigurationException;
import dev.quartet.testbed.Database;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class H2FileTests {

	@TempDir
	Path folder;

	@ParameterizedTest
	@ValueSource(strings = { "", "file:", "nio:" })
	void fileThatAnInterruptWouldCloseStopsStartUp(String prefix) throws SchedulerException {
		try (TestDatabase database = open(prefix); TestCluster cluster = new TestCluster(database)) {
			assertThatExceptionOfType(ConfigurationException.class).isThrownBy(cluster::node)
				.withMessageContaining("interrupt")
				.withMessageContaining("jdbc:h2:async:" + folder.resolve("jobs"));
		}
	}

	@Test
	void urlThatTheRefusalNamesOpensTheSameFileAndOutlivesAnInterrupt() throws SchedulerException {
		try (TestDatabase database = open("file:")) {
			database.sql().execute("CREATE TABLE payment (id int)");
		}
		try (TestDatabase database = open("async:"); TestCluster cluster = new TestCluster(database)) {
			Scheduler scheduler = cluster.startedNode().scheduler();
			JobDetail job = Samples.job("report");
			database.sql().execute("INSERT INTO payment VALUES (1); CHECKPOINT");
			writeFileWhileInterrupted(database);
			database.sql().execute("INSERT INTO payment VALUES (2); CHECKPOINT SYNC");
			scheduler.scheduleJob(job, Samples.once("now", job));
			assertThat(cluster.ledger().awaitRuns(1)).hasSize(1);
			assertThat(database.sql().queryForList("SELECT id FROM payment", Integer.class)).containsExactly(1, 2);
		}
	}

	private static void writeFileWhileInterrupted(TestDatabase database) {
		database.sql().execute((Statement statement) -> {
			Thread.currentThread().interrupt();
			try {
				return statement.execute("CHECKPOINT SYNC");
			}
			finally {
				Thread.interrupted();
			}
		});
	}

	private TestDatabase open(String prefix) {
		return new TestDatabase(new Database("jdbc:h2:" + prefix + folder.resolve("jobs"), "sa", ""));
	}

}
