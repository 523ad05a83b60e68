package dev.quartet.backlog;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import javax.sql.DataSource;

import dev.quartet.autoconfigure.TestApps;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;

import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.quartz.autoconfigure.QuartzDataSource;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** Records a node's statements and, on request, how much of the runs table each reads. */
final class Meter {

	static final String DISPATCHER = "quartet-dispatcher";

	static final String LANE_SCANS = "quartet-lane-scans";

	private static final String POSTGRES_BUFFERS = """
			SELECT pg_stat_get_xact_blocks_fetched('qrtz_runs'::regclass) + sum(pg_stat_get_xact_blocks_fetched(indexrelid))
			FROM pg_index WHERE indrelid = 'qrtz_runs'::regclass""";

	private static final String MARIADB_ROWS = """
			SHOW SESSION STATUS WHERE variable_name LIKE 'Handler_read%' OR variable_name = 'Handler_icp_attempts'""";

	private static final String MARIADB_PAGES = "SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_read_requests'";

	private static final Pattern SCAN_COUNT = Pattern.compile("scanCount: (\\d+)");

	private final Store store;

	private final Queue<Use> uses = new ConcurrentLinkedQueue<>();

	private volatile boolean measuring;

	private volatile String table = "QRTZ_RUNS";

	private volatile String postgresCounter = POSTGRES_BUFFERS;

	private volatile String mariaDbCounter = MARIADB_ROWS;

	Meter(Store store) {
		this.store = store;
	}

	TestApps.App attachTo(TestApps.App app) {
		return app.withBean("meter", this).customized((builder) -> builder.sources(Metered.class));
	}

	void measureReads() {
		measuring = true;
	}

	/** MariaDB's counts of rows leave out the deleted ones that a statement passes. */
	void measurePages() {
		mariaDbCounter = MARIADB_PAGES;
		measureReads();
	}

	/**
	 * Counts the entries of a table's index instead, dead ones too. Only for PostgreSQL.
	 */
	void measureEntries(String ofTable, String index) {
		table = ofTable;
		postgresCounter = "SELECT pg_stat_get_xact_tuples_returned('" + index + "'::regclass)";
		measureReads();
	}

	/** Returns the statements since the last call. COMMIT counts as one. */
	List<Use> take() {
		return Stream.generate(uses::poll).takeWhile(Objects::nonNull).toList();
	}

	boolean hasSeen(String thread) {
		return uses.stream().anyMatch((use) -> use.isOn(thread));
	}

	private Connection watch(Connection connection) {
		return ProxyFactory.getProxy(Connection.class, (MethodInterceptor) (call) -> {
			Object result = invoke(connection, call);
			if (call.getMethod().getName().equals("commit")) {
				uses.add(new Use(Thread.currentThread(), "COMMIT", 0));
			}
			return (result instanceof PreparedStatement statement)
					? watch(connection, statement, (String) call.getArguments()[0]) : result;
		});
	}

	private PreparedStatement watch(Connection connection, PreparedStatement statement, String sql) {
		List<MethodInvocation> setters = new ArrayList<>();
		return ProxyFactory.getProxy(PreparedStatement.class, (MethodInterceptor) (call) -> {
			String method = call.getMethod().getName();
			if (method.startsWith("set")) {
				setters.add(call);
			}
			if (!method.startsWith("execute")) {
				return invoke(statement, call);
			}
			if (!measuring || !sql.toUpperCase(Locale.ROOT).contains(table)) {
				uses.add(new Use(Thread.currentThread(), sql, 0));
				return invoke(statement, call);
			}
			if (store == Store.H2) {
				uses.add(new Use(Thread.currentThread(), sql, scanCount(connection, sql, setters)));
				return invoke(statement, call);
			}
			return measure(connection, statement, sql, call);
		});
	}

	/** PostgreSQL keeps its counters only until the transaction ends. */
	private Object measure(Connection connection, PreparedStatement statement, String sql, MethodInvocation call)
			throws Throwable {
		boolean autoCommit = connection.getAutoCommit();
		connection.setAutoCommit(false);
		try {
			long before = readCounter(connection);
			Object result = invoke(statement, call);
			uses.add(new Use(Thread.currentThread(), sql, readCounter(connection) - before));
			return result;
		}
		finally {
			connection.setAutoCommit(autoCommit);
		}
	}

	private long readCounter(Connection connection) throws SQLException {
		try (Statement statement = connection.createStatement();
				ResultSet rows = statement
					.executeQuery((store == Store.POSTGRESQL) ? postgresCounter : mariaDbCounter)) {
			long sum = 0;
			while (rows.next()) {
				sum += rows.getLong(rows.getMetaData().getColumnCount());
			}
			return sum;
		}
	}

	/** H2 has no counters, so a query runs once more to be explained. */
	private static long scanCount(Connection connection, String sql, List<MethodInvocation> setters) throws Throwable {
		if (!sql.startsWith("SELECT")) {
			return 0;
		}
		try (PreparedStatement explain = connection.prepareStatement("EXPLAIN ANALYZE " + sql)) {
			for (MethodInvocation setter : setters) {
				invoke(explain, setter);
			}
			try (ResultSet plan = explain.executeQuery()) {
				plan.next();
				return SCAN_COUNT.matcher(plan.getString(1))
					.results()
					.mapToLong((count) -> Long.parseLong(count.group(1)))
					.sum();
			}
		}
	}

	private static Object invoke(Object target, MethodInvocation call) throws Throwable {
		return AopUtils.invokeJoinpointUsingReflection(target, call.getMethod(), call.getArguments());
	}

	/**
	 * One execution of a statement.
	 *
	 * @param reads buffers on PostgreSQL, and rows elsewhere
	 */
	record Use(Thread thread, String sql, long reads) {

		boolean isOn(String threadName) {
			return thread.getName().equals(threadName);
		}

		/** Returns whether it is part of a claim or of a look at the lanes. */
		boolean looksForWork() {
			return isOn(DISPATCHER) || isOn(LANE_SCANS);
		}

	}

	static class Metered {

		@Bean(defaultCandidate = false)
		@QuartzDataSource
		DataSource metered(DataSource application, Meter meter) {
			return new DelegatingDataSource(application) {

				@Override
				public Connection getConnection() throws SQLException {
					return meter.watch(super.getConnection());
				}

			};
		}

	}

}
