package dev.quartet.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;

import javax.sql.DataSource;

import org.jspecify.annotations.Nullable;

import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The connections that Spring has bound to the calling thread.
 */
final class CallersConnections {

	private CallersConnections() {
	}

	/** Returns the transaction's connection, if that leads to the scheduler's tables. */
	static @Nullable Connection shared(Connections connections) throws SQLException {
		for (DataSource source : Arrays.<@Nullable DataSource>asList(connections.pool(), connections.application())) {
			// Transaction managers bind their connections under this proxy's target.
			DataSource key = (source instanceof TransactionAwareDataSourceProxy proxy) ? proxy.getTargetDataSource()
					: source;
			if (key != null && TransactionSynchronizationManager.getResource(key) instanceof ConnectionHolder holder
					&& willBeCommitted(key, holder) && !holder.getConnection().getAutoCommit()) {
				return holder.getConnection();
			}
		}
		return null;
	}

	/**
	 * Fails if an error that the caller caught has spoilt its transaction. PostgreSQL
	 * would answer the commit with a rollback, and Spring would not notice.
	 */
	static void checkCommittable() throws SQLException {
		for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
			if (resource instanceof ConnectionHolder holder && holder.getConnectionHandle() != null
					&& holder.getConnection().getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
				try (Statement statement = holder.getConnection().createStatement()) {
					statement.execute("SELECT 1");
				}
			}
		}
	}

	/**
	 * A JdbcTemplate binds its connection to the transaction of any other data source
	 * too, and nobody commits that one. JPA's connections are not bound in that way.
	 */
	private static boolean willBeCommitted(DataSource source, ConnectionHolder holder) {
		return !holder.isSynchronizedWithTransaction() || new Probe(source).hasTransaction();
	}

	/** Spring answers this question only to subclasses. */
	@SuppressWarnings("serial")
	private static final class Probe extends DataSourceTransactionManager {

		Probe(DataSource source) {
			super(source);
		}

		boolean hasTransaction() {
			return isExistingTransaction(doGetTransaction());
		}

	}

}
