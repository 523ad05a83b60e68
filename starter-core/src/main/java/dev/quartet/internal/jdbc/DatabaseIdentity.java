package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Stream;

import org.quartz.JobPersistenceException;

import org.springframework.util.ClassUtils;

/**
 * Tells whether a caller's connection leads to the scheduler's database. Its data source
 * can't tell: routing, proxies and Hibernate's multi-tenancy all change where it leads.
 * So the server is asked, once for each physical connection.
 */
final class DatabaseIdentity {

	private static final List<Class<?>> DRIVERS_CONNECTIONS = Stream
		.of("org.postgresql.jdbc.PgConnection", "org.mariadb.jdbc.Connection", "com.mysql.cj.jdbc.JdbcConnection",
				"org.h2.jdbc.JdbcConnection")
		.filter((name) -> ClassUtils.isPresent(name, null))
		.<Class<?>>map((name) -> ClassUtils.resolveClassName(name, null))
		.toList();

	private final Map<Object, Map<String, String>> ofConnections = Collections.synchronizedMap(new WeakHashMap<>());

	private final Database database;

	private final String product;

	private volatile Map<String, String> ofScheduler;

	DatabaseIdentity(Database database) throws SQLException, JobPersistenceException {
		this.database = database;
		try (Connection connection = database.connections().pool().getConnection()) {
			this.product = productOf(connection);
		}
		this.ofScheduler = askScheduler();
	}

	boolean isReachedBy(Connection connection) throws SQLException, JobPersistenceException {
		Object physical = physical(connection);
		Map<String, String> identity = ofConnections.get(physical);
		if (identity == null) {
			// Another product would fail at the question, and might abort the
			// transaction.
			if (!productOf(connection).equals(product)) {
				return false;
			}
			identity = ask(connection);
			if (!identity.equals(ofScheduler)) {
				askSchedulerAgain();
			}
			ofConnections.put(physical, identity);
		}
		return identity.equals(ofScheduler);
	}

	/** A restart or a failover changes the answers. */
	private void askSchedulerAgain() throws SQLException, JobPersistenceException {
		Map<String, String> latest = askScheduler();
		if (!latest.equals(ofScheduler)) {
			ofScheduler = latest;
			// A connection to a pooler can outlive the server that it was answered by.
			ofConnections.clear();
		}
	}

	/** In a transaction, so that a proxy does not pass the question to a replica. */
	private Map<String, String> askScheduler() throws SQLException, JobPersistenceException {
		return database.transaction(Timeouts.LONG, (session) -> {
			// On MySQL, only a statement that reads a table begins the transaction.
			session.sql("SELECT coalesce(max(version), 0) FROM QRTZ_SCHEMA_VERSION").number();
			return ask(session.connection());
		});
	}

	private Map<String, String> ask(Connection connection) throws SQLException {
		String question = switch (database.dialect()) {
			// Copies and standbys have their origin's system identifier, but not its
			// start.
			case POSTGRESQL -> "SELECT current_database(), extract(epoch FROM pg_postmaster_start_time())::text";
			// Statements name the tables' schema, so any database of the server will do.
			case MYSQL -> "SHOW VARIABLES WHERE Variable_name IN "
					+ "('server_uuid', 'server_uid', 'hostname', 'port', 'datadir')";
			case H2 -> "SELECT database(), database_path()";
		};
		try (Statement statement = connection.createStatement(); ResultSet row = statement.executeQuery(question)) {
			Map<String, String> answer = new HashMap<>();
			while (row.next()) {
				answer.put(row.getString(1), row.getString(2));
			}
			return answer;
		}
	}

	private static String productOf(Connection connection) throws SQLException {
		return connection.getMetaData().getDatabaseProductName();
	}

	/** Pools and proxies make a new wrapper each time that they lend a connection. */
	private static Object physical(Connection connection) throws SQLException {
		for (Class<?> type : DRIVERS_CONNECTIONS) {
			if (connection.isWrapperFor(type)) {
				return connection.unwrap(type);
			}
		}
		return connection;
	}

}
