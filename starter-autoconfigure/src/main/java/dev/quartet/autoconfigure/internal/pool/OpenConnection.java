package dev.quartet.autoconfigure.internal.pool;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.function.BooleanSupplier;

import dev.quartet.internal.jdbc.Server;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.aop.support.AopUtils;
import org.springframework.jdbc.support.JdbcUtils;

/**
 * A connection that was opened for the scheduler's pool, and the server that it leads to.
 */
final class OpenConnection {

	private static final Logger logger = LoggerFactory.getLogger(OpenConnection.class);

	private static final int QUERY_MILLIS = 5_000;

	private final Connection connection;

	private final boolean formerAutoCommit;

	private final int formerTimeout;

	private final Server server;

	OpenConnection(Connection connection) throws SQLException {
		this.connection = connection;
		try {
			this.formerAutoCommit = connection.getAutoCommit();
			this.formerTimeout = connection.getNetworkTimeout();
			setNetworkTimeout(QUERY_MILLIS);
			connection.setAutoCommit(true);
			this.server = Server.of(connection);
			setNetworkTimeout(formerTimeout);
		}
		catch (SQLException | RuntimeException ex) {
			JdbcUtils.closeConnection(connection);
			throw ex;
		}
	}

	Server server() {
		return server;
	}

	/**
	 * Returns a view that counts as broken once its server has been replaced. Aborting
	 * would not do: MariaDB's driver sends a KILL to whichever server has the address.
	 */
	Connection until(BooleanSupplier replaced) {
		return (Connection) Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] { Connection.class },
				(proxy, method, arguments) -> switch (method.getName()) {
					case "close" -> {
						close();
						yield null;
					}
					case "equals" -> proxy == arguments[0];
					case "hashCode", "toString", "isClosed", "abort" ->
						AopUtils.invokeJoinpointUsingReflection(connection, method, arguments);
					default -> {
						if (replaced.getAsBoolean()) {
							throw new SQLNonTransientConnectionException(
									"This connection leads to a server that has been replaced", "08003");
						}
						if (method.getName().equals("setNetworkTimeout")) {
							setNetworkTimeout((int) arguments[1]);
							yield null;
						}
						yield AopUtils.invokeJoinpointUsingReflection(connection, method, arguments);
					}
				});
	}

	/** Restores its settings first, since it may come from the application's pool. */
	void close() {
		try (connection) {
			if (!connection.isClosed()) {
				if (!connection.getAutoCommit()) {
					connection.rollback();
				}
				connection.setAutoCommit(formerAutoCommit);
				setNetworkTimeout(formerTimeout);
			}
		}
		catch (SQLException ex) {
			logger.debug("A broken connection was closed", ex);
		}
	}

	/**
	 * MySQL's driver sets the timeout on the executor. HikariCP's would apply it late,
	 * over one that has been set since.
	 */
	private void setNetworkTimeout(int millis) throws SQLException {
		connection.setNetworkTimeout(Runnable::run, millis);
	}

}
