package dev.quartet.store;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

import javax.sql.DataSource;

import dev.quartet.execution.MethodJob;
import dev.quartet.testbed.TestPostgres;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.impl.jdbcjobstore.InvalidConfigurationException;
import org.quartz.impl.jdbcjobstore.JobStoreTX;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.simpl.SimpleClassLoadHelper;
import org.quartz.spi.JobStore;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;

import org.springframework.core.io.ClassPathResource;

/**
 * Stock Quartz on PostgreSQL: its own script, and nodes with its own clustered store.
 */
final class Stock {

	private Stock() {
	}

	static TestDatabase newDatabase() throws IOException {
		TestDatabase database = new TestDatabase(TestPostgres.newDatabase());
		database.sql()
			.execute(new ClassPathResource("tables_postgres.sql", JobStoreTX.class)
				.getContentAsString(StandardCharsets.UTF_8));
		return database;
	}

	/** Returns a node that checks in and fires only once it is started. */
	static Scheduler node(TestCluster cluster) throws SchedulerException {
		String id = "stock-" + UUID.randomUUID();
		DBConnectionManager.getInstance().addConnectionProvider(id, new Pooled(cluster.database().pool()));
		Properties properties = cluster.identity(id);
		Map.of("scheduler.idleWaitTime", 1_000, "scheduler.classLoadHelper.class", WithoutQuartet.class.getName(),
				"threadPool.threadCount", 4, "jobStore.class", JobStoreTX.class.getName(),
				"jobStore.driverDelegateClass", PostgreSQLDelegate.class.getName(), "jobStore.dataSource", id,
				"jobStore.isClustered", true, "jobStore.clusterCheckinInterval", 200, "jobStore.useProperties",
				cluster.useProperties, "jobStore.misfireThreshold", TestCluster.MISFIRE_THRESHOLD.toMillis())
			.forEach((key, value) -> properties.setProperty("org.quartz." + key, value.toString()));
		return cluster.adopt(new StdSchedulerFactory(properties));
	}

	/** Returns stock's store without a scheduler, so that a test can stop it anywhere. */
	static JobStore store(TestCluster cluster) throws SchedulerException {
		String id = "stock-" + UUID.randomUUID();
		DBConnectionManager.getInstance().addConnectionProvider(id, new Pooled(cluster.database().pool()));
		JobStoreTX store = new JobStoreTX();
		store.setInstanceName(cluster.name());
		store.setInstanceId(id);
		store.setDataSource(id);
		store.setIsClustered(true);
		store.setMisfireThreshold(TestCluster.MISFIRE_THRESHOLD.toMillis());
		try {
			store.setDriverDelegateClass(PostgreSQLDelegate.class.getName());
		}
		catch (InvalidConfigurationException ex) {
			throw new SchedulerException(ex);
		}
		store.initialize(new WithoutQuartet(), null);
		return store;
	}

	/** Stops a node, and spares the test the wait for its check-in to run out. */
	static void retire(TestCluster cluster, Scheduler node) throws SchedulerException {
		node.shutdown(true);
		cluster.database()
			.sql()
			.update("DELETE FROM QRTZ_SCHEDULER_STATE WHERE instance_name = ?", node.getSchedulerInstanceId());
	}

	/** An application on stock Quartz does not have the class of annotated methods. */
	public static final class WithoutQuartet extends SimpleClassLoadHelper {

		@Override
		public Class<?> loadClass(String name) throws ClassNotFoundException {
			if (name.equals(MethodJob.class.getName())) {
				throw new ClassNotFoundException(name);
			}
			return super.loadClass(name);
		}

	}

	private record Pooled(DataSource pool) implements ConnectionProvider {

		@Override
		public Connection getConnection() throws SQLException {
			return pool.getConnection();
		}

		@Override
		public void initialize() {
		}

		@Override
		public void shutdown() {
		}

	}

}
