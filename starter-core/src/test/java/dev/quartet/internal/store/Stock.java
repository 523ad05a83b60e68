package dev.quartet.internal.store;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;

import javax.sql.DataSource;

import dev.quartet.internal.definition.MethodJob;
import dev.quartet.internal.jdbc.Engines;
import dev.quartet.testbed.Database;
import dev.quartet.testbed.TestMariaDb;
import dev.quartet.testbed.TestPostgres;
import org.quartz.JobPersistenceException;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.impl.jdbcjobstore.InvalidConfigurationException;
import org.quartz.impl.jdbcjobstore.JobStoreTX;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.impl.jdbcjobstore.StdJDBCDelegate;
import org.quartz.simpl.SimpleClassLoadHelper;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.SchedulerSignaler;
import org.quartz.spi.TriggerFiredBundle;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;

/**
 * Stock Quartz: its own scripts, and nodes with its own clustered store.
 */
final class Stock {

	private Stock() {
	}

	static TestDatabase newDatabase() {
		return Server.POSTGRES.newDatabase();
	}

	/** Returns a node that checks in and fires only once it is started. */
	static Scheduler node(TestCluster cluster) throws SchedulerException {
		String id = "stock-" + UUID.randomUUID();
		DBConnectionManager.getInstance().addConnectionProvider(id, new Pooled(cluster.database().pool()));
		Properties properties = cluster.identity(id);
		Map.of("scheduler.idleWaitTime", 1_000, "scheduler.classLoadHelper.class", WithoutQuartet.class.getName(),
				"threadPool.threadCount", 4, "jobStore.class", JobStoreTX.class.getName(),
				"jobStore.driverDelegateClass", delegateOf(cluster), "jobStore.dataSource", id, "jobStore.isClustered",
				true, "jobStore.clusterCheckinInterval", 200, "jobStore.useProperties", cluster.useProperties,
				"jobStore.misfireThreshold", TestCluster.MISFIRE_THRESHOLD.toMillis())
			.forEach((key, value) -> properties.setProperty("org.quartz." + key, value.toString()));
		return cluster.adopt(new StdSchedulerFactory(properties));
	}

	/** Returns stock's store without a scheduler, so that a test can stop it anywhere. */
	static Store store(TestCluster cluster) throws SchedulerException {
		Store store = new Store(cluster.database().pool());
		String id = "stock-" + UUID.randomUUID();
		DBConnectionManager.getInstance().addConnectionProvider(id, new Pooled(store.breakpoint));
		store.setInstanceName(cluster.name());
		store.setInstanceId(id);
		store.setDataSource(id);
		store.setIsClustered(true);
		store.setClusterCheckinInterval(Duration.ofHours(1).toMillis());
		store.setMisfireThreshold(TestCluster.MISFIRE_THRESHOLD.toMillis());
		try {
			store.setDriverDelegateClass(delegateOf(cluster));
		}
		catch (InvalidConfigurationException ex) {
			throw new SchedulerException(ex);
		}
		store.initialize(new WithoutQuartet(), (SchedulerSignaler) Proxy.newProxyInstance(Stock.class.getClassLoader(),
				new Class<?>[] { SchedulerSignaler.class }, (proxy, method, arguments) -> null));
		return store;
	}

	/** Returns a store that has checked in, and counts as alive from then on. */
	static Store liveStore(TestCluster cluster) throws SchedulerException {
		Store store = store(cluster);
		store.checkIn();
		return store;
	}

	/** Leaves the traces of a stock node that has gone. */
	static void hasRun(TestCluster cluster) throws SchedulerException {
		Store former = liveStore(cluster);
		former.resumeAll();
		forget(cluster, former.getInstanceId());
	}

	/** Spares the test the wait for a node's check-in to run out. */
	static void forget(TestCluster cluster, String instanceId) {
		cluster.database().sql().update("DELETE FROM QRTZ_SCHEDULER_STATE WHERE instance_name = ?", instanceId);
	}

	static void retire(TestCluster cluster, Scheduler node) throws SchedulerException {
		node.shutdown(true);
		forget(cluster, node.getSchedulerInstanceId());
	}

	static boolean isOnPostgres(TestCluster cluster) {
		return cluster.database().sql().queryForObject("SELECT version()", String.class).contains("PostgreSQL");
	}

	private static String delegateOf(TestCluster cluster) {
		return (isOnPostgres(cluster) ? PostgreSQLDelegate.class : StdJDBCDelegate.class).getName();
	}

	static Database withScript(Database database, String name) {
		try {
			Engines.applyByHand(database.dataSource(), "org/quartz/impl/jdbcjobstore/" + name);
			return database;
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	/** The servers on which a cluster can be adopted. */
	enum Server {

		POSTGRES, MARIADB;

		/** Returns a database with the tables of Quartz's own script. */
		TestDatabase newDatabase() {
			return new TestDatabase(withScript(emptyDatabase(),
					(this == POSTGRES) ? "tables_postgres.sql" : "tables_mysql_innodb.sql"));
		}

		Database emptyDatabase() {
			// As on MySQL. Newer MariaDB servers would end some races by failing stock.
			return (this == POSTGRES) ? TestPostgres.newDatabase()
					: TestMariaDb.newDatabase().withParameter("sessionVariables", "innodb_snapshot_isolation=OFF");
		}

	}

	/** Stock's store, with the steps that its threads would take. */
	static final class Store extends JobStoreTX {

		final Breakpoint breakpoint;

		private Store(DataSource pool) {
			this.breakpoint = new Breakpoint(pool);
		}

		void checkIn() throws JobPersistenceException {
			doCheckin();
		}

		List<OperableTrigger> acquire() throws JobPersistenceException {
			return acquireNextTriggers(System.currentTimeMillis(), 1, 0);
		}

		TriggerFiredBundle fire() throws JobPersistenceException {
			return triggersFired(acquire()).get(0).getTriggerFiredBundle();
		}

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
