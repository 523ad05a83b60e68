package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

	private static final Server FOREIGN = new Server("", null, "", true);

	private final Map<Object, Server> ofConnections = Collections.synchronizedMap(new WeakHashMap<>());

	private final Database database;

	private volatile Server ofScheduler;

	DatabaseIdentity(Database database) throws SQLException, JobPersistenceException {
		this.database = database;
		this.ofScheduler = askScheduler();
	}

	boolean isReachedBy(Connection connection) throws SQLException, JobPersistenceException {
		return hasTables(serverOf(connection, false));
	}

	/** For a data source that nobody has named, whose login may lack the rights. */
	boolean isReachedWithSameLoginBy(Connection connection) throws SQLException, JobPersistenceException {
		Server server = serverOf(connection, true);
		return hasTables(server) && server.login().equals(ofScheduler.login());
	}

	private Server serverOf(Connection connection, boolean mayRefuse) throws SQLException, JobPersistenceException {
		Object physical = physical(connection);
		Server server = ofConnections.get(physical);
		if (server == null) {
			// Another product would fail at the question, and might abort the
			// transaction.
			boolean sameProduct = connection.getMetaData().getDatabaseProductName().equals(database.product);
			server = !sameProduct ? FOREIGN : mayRefuse ? askAnyServer(connection) : Server.of(connection);
			if (!server.equals(FOREIGN) && !server.equals(ofScheduler)) {
				askSchedulerAgain();
			}
			ofConnections.put(physical, server);
		}
		return server;
	}

	/** On MySQL statements name the tables' schema, so any database will do. */
	private boolean hasTables(Server server) {
		Server own = ofScheduler;
		return server.id().equals(own.id())
				&& (database.dialect() == Dialect.MYSQL || Objects.equals(server.database(), own.database()));
	}

	/** A server that only speaks the product's protocol may refuse the question. */
	private static Server askAnyServer(Connection connection) throws SQLException {
		Savepoint savepoint = null;
		try {
			savepoint = connection.setSavepoint();
			Server server = Server.of(connection);
			connection.releaseSavepoint(savepoint);
			return server;
		}
		catch (SQLException ex) {
			if (savepoint != null) {
				connection.rollback(savepoint);
			}
			return FOREIGN;
		}
	}

	/** A restart or a failover changes the answers. */
	private void askSchedulerAgain() throws SQLException, JobPersistenceException {
		Server latest = askScheduler();
		if (!latest.equals(ofScheduler)) {
			ofScheduler = latest;
			// A connection to a pooler can outlive the server that it was answered by.
			ofConnections.clear();
		}
	}

	/** In a transaction, so that a proxy does not pass the question to a replica. */
	private Server askScheduler() throws SQLException, JobPersistenceException {
		return database.transaction(Timeouts.LONG, (session) -> {
			// On MySQL, only a statement that reads a table begins the transaction.
			session.sql("SELECT coalesce(max(version), 0) FROM QRTZ_SCHEMA_VERSION").number();
			return Server.of(session.connection());
		});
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
