package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

import javax.sql.DataSource;

import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The connections that Spring has bound to the calling thread.
 */
final class CallersConnections {

	private final Database database;

	private final DatabaseIdentity identity;

	CallersConnections(Database database) throws SQLException, JobPersistenceException {
		this.database = database;
		this.identity = new DatabaseIdentity(database);
	}

	/**
	 * Returns a session on the connection of the current transaction, if that leads to
	 * the scheduler's tables.
	 */
	@Nullable Session sharedSession() throws SQLException, JobPersistenceException {
		for (Map.Entry<Object, Object> resource : List
			.copyOf(TransactionSynchronizationManager.getResourceMap().entrySet())) {
			if (resource.getKey() instanceof DataSource source && resource.getValue() instanceof ConnectionHolder holder
					&& willBeCommitted(source, holder) && InnerTransactions.currentResources().contains(holder)
					&& reachesTables(source, holder)) {
				Session session = new Session(holder.getConnection(), database, 0);
				session.join(timeoutOf(holder));
				return session;
			}
		}
		return null;
	}

	private boolean reachesTables(DataSource source, ConnectionHolder holder)
			throws SQLException, JobPersistenceException {
		Connections connections = database.connections();
		boolean known = isBoundAs(connections.pool(), holder) || isBoundAs(connections.application(), holder);
		if (!known && !connections.mayShare().test(source)) {
			return false;
		}
		Connection connection = holder.getConnection();
		return !connection.getAutoCommit() && (known ? identity.isReachedBy(connection)
				: !connection.isReadOnly() && identity.isReachedWithSameLoginBy(connection));
	}

	private static boolean isBoundAs(@Nullable DataSource source, ConnectionHolder holder) {
		// Transaction managers bind their connections under this proxy's target.
		DataSource key = (source instanceof TransactionAwareDataSourceProxy proxy) ? proxy.getTargetDataSource()
				: source;
		return key != null && TransactionSynchronizationManager.getResource(key) == holder;
	}

	/**
	 * Returns what is left of the current transaction's timeout, in whatever database.
	 */
	static IntSupplier timeout() {
		return InnerTransactions.currentResources()
			.stream()
			.filter(ResourceHolderSupport::hasTimeout)
			.min(Comparator.comparingLong(ResourceHolderSupport::getTimeToLiveInMillis))
			.map(CallersConnections::timeoutOf)
			.orElse(Session.NO_TIMEOUT);
	}

	/**
	 * Fails if an error that the caller caught has aborted its transaction. PostgreSQL
	 * would answer the commit with a rollback, and Spring would not notice.
	 */
	static void checkCommittable() throws SQLException {
		for (ResourceHolderSupport resource : InnerTransactions.currentResources()) {
			if (resource instanceof ConnectionHolder holder && holder.getConnectionHandle() != null
					&& holder.getConnection().getMetaData().getDatabaseProductName().equals("PostgreSQL")) {
				Query.plain(holder.getConnection(), "SELECT 1", RowReader.TEXT);
			}
		}
	}

	/** Past the deadline, the holder throws Spring's TransactionTimedOutException. */
	private static IntSupplier timeoutOf(ResourceHolderSupport holder) {
		return holder.hasTimeout() ? holder::getTimeToLiveInSeconds : Session.NO_TIMEOUT;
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
