package dev.quartet.benchmarks;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

import javax.sql.DataSource;

import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.impl.SchedulerRepository;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.impl.jdbcjobstore.JobStoreTX;
import org.quartz.impl.jdbcjobstore.PostgreSQLDelegate;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;

import org.springframework.core.io.ClassPathResource;

/**
 * Stock Quartz, clustered, on the tables of its own script. Tuned, it acquires a batch
 * for all of its threads and uses its enhanced statements.
 */
final class QuartzCluster implements Cluster {

	private final Arena arena;

	private final List<Scheduler> nodes = new ArrayList<>();

	QuartzCluster(Arena arena, int count, boolean tuned) throws Exception {
		this.arena = arena;
		arena.sql()
			.execute(new ClassPathResource("org/quartz/impl/jdbcjobstore/tables_postgres.sql")
				.getContentAsString(StandardCharsets.UTF_8));
		for (int i = 0; i < count; i++) {
			nodes.add(node("node" + i, tuned));
		}
		nodes.get(0).addJob(LedgerJob.detail(LedgerJob.class, false), true);
	}

	@Override
	public void enqueueAll(int from, int to) {
		// Spread over the last ten seconds, since Quartz sorts all triggers of one time
		// for each batch.
		QuartzTables.addOneShots(arena.sql(), "DEFAULT", "plain", from, to, System.currentTimeMillis() - 10_000,
				10_000_000 / arena.ledger().size());
	}

	@Override
	public void start() throws SchedulerException {
		for (Scheduler node : nodes) {
			node.start();
		}
	}

	@Override
	public void addCrons(Instant second) {
		QuartzTables.addCronJobs(arena.sql(), arena.workload().runs(), second, false);
	}

	@Override
	public String table() {
		return "qrtz_triggers";
	}

	@Override
	public boolean isCompleting() {
		return arena.exists("SELECT 1 FROM qrtz_fired_triggers");
	}

	@Override
	public void close() {
		try {
			for (Scheduler node : nodes) {
				node.standby();
			}
			for (Scheduler node : nodes) {
				node.shutdown(true);
			}
		}
		catch (SchedulerException ex) {
			throw new IllegalStateException(ex);
		}
	}

	private Scheduler node(String id, boolean tuned) throws SchedulerException {
		DataSource pool = arena.newPool();
		DBConnectionManager.getInstance().addConnectionProvider(id, new ConnectionProvider() {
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
		});
		Properties properties = new Properties();
		properties.putAll(Map.of("org.quartz.scheduler.instanceName", QuartzTables.SCHEDULER,
				"org.quartz.scheduler.instanceId", id, "org.quartz.threadPool.threadCount",
				String.valueOf(Arena.THREADS), "org.quartz.jobStore.class", JobStoreTX.class.getName(),
				"org.quartz.jobStore.driverDelegateClass", PostgreSQLDelegate.class.getName(),
				"org.quartz.jobStore.dataSource", id, "org.quartz.jobStore.isClustered", "true"));
		if (tuned) {
			properties.putAll(Map.of("org.quartz.scheduler.batchTriggerAcquisitionMaxCount",
					String.valueOf(Arena.THREADS), "org.quartz.jobStore.acquireTriggersWithinLock", "true",
					"org.quartz.jobStore.useEnhancedStatements", "true"));
		}
		Scheduler node = new StdSchedulerFactory(properties).getScheduler();
		// The factory would otherwise hand out this node again for the next one.
		SchedulerRepository.getInstance().remove(QuartzTables.SCHEDULER);
		LedgerJob.connect(node, arena.ledger());
		return node;
	}

}
