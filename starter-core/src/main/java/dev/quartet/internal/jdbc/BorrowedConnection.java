package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection from the pool, with a socket timeout. Closing restores its settings.
 */
public final class BorrowedConnection implements AutoCloseable {

	private static final Logger logger = LoggerFactory.getLogger(BorrowedConnection.class);

	private final Connection connection;

	private final Session session;

	private final Runnable afterReturn;

	private final boolean formerAutoCommit;

	private final int formerTimeout;

	private final List<Undo> undos = new ArrayList<>();

	BorrowedConnection(Session session, boolean autoCommit, int socketMillis, Runnable afterReturn)
			throws SQLException {
		this.connection = session.connection();
		this.session = session;
		this.afterReturn = afterReturn;
		this.formerAutoCommit = connection.getAutoCommit();
		this.formerTimeout = connection.getNetworkTimeout();
		connection.setNetworkTimeout(Runnable::run, socketMillis);
		connection.setAutoCommit(autoCommit);
	}

	public Session session() {
		return session;
	}

	public void beforeReturn(Undo undo) {
		undos.add(undo);
	}

	void readCommitted() throws SQLException {
		int former = connection.getTransactionIsolation();
		if (former != Connection.TRANSACTION_READ_COMMITTED) {
			connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
			beforeReturn(() -> connection.setTransactionIsolation(former));
		}
	}

	/** Breaks the connection, so that the pool does not give it out again. */
	void discard() {
		try (Statement statement = connection.createStatement()) {
			connection.abort(Runnable::run);
			// Pools drop a connection when they see it fail.
			statement.execute("SELECT 1");
		}
		catch (SQLException ex) {
			logger.debug("A connection was discarded", ex);
		}
	}

	/** Rolls back whatever was not committed and returns the connection. */
	@Override
	public void close() {
		try (connection) {
			if (!connection.getAutoCommit()) {
				connection.rollback();
			}
			for (Undo undo : undos) {
				undo.run();
			}
			connection.setAutoCommit(formerAutoCommit);
			connection.setNetworkTimeout(Runnable::run, formerTimeout);
		}
		catch (SQLException ex) {
			logger.debug("A broken connection went back to its pool", ex);
		}
		finally {
			afterReturn.run();
		}
	}

	/** Takes a setting back. */
	@FunctionalInterface
	public interface Undo {

		void run() throws SQLException;

	}

}
