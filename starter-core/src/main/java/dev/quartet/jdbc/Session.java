package dev.quartet.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.quartz.utils.Key;

/**
 * A connection during one transaction, which may be the caller's.
 */
public final class Session {

	static final IntSupplier NO_TIMEOUT = () -> 0;

	private final Connection connection;

	private final Statements statements;

	private final String schedulerName;

	private final int timeoutSeconds;

	private final List<Consumer<Boolean>> hooks = new ArrayList<>();

	private @Nullable Lookout lookout;

	private @Nullable IntSupplier callersTimeout;

	private boolean waitsForLocks = true;

	Session(Connection connection, Statements statements, String schedulerName, int timeoutSeconds) {
		this.connection = connection;
		this.statements = statements;
		this.schedulerName = schedulerName;
		this.timeoutSeconds = timeoutSeconds;
	}

	public Query sql(String name) {
		Sql sql = waitsForLocks ? statements.get(name) : statements.getWithoutWaiting(name);
		return new Query(sql, new Sql.Target(connection, this::timeoutSeconds, lookout)).with("sched", schedulerName);
	}

	public void afterCommit(Runnable action) {
		hooks.add((committed) -> {
			if (committed) {
				action.run();
			}
		});
	}

	/**
	 * Runs the action if the work so far is undone, or its commit is not confirmed. After
	 * a deadlock, the work may still succeed in another session.
	 */
	public void unlessCommitted(Runnable action) {
		hooks.add((committed) -> {
			if (!committed) {
				action.run();
			}
		});
	}

	/**
	 * Runs the action if the caller's transaction does not commit the work so far. A call
	 * with a transaction of its own is either retried or reports its failure itself.
	 */
	public void unlessCallerCommits(Runnable action) {
		if (callersTimeout != null) {
			unlessCommitted(action);
		}
	}

	public Connection connection() {
		return connection;
	}

	/**
	 * Fails a caller's transaction if the query finds a row among the latest ones. Unlike
	 * MySQL, PostgreSQL can't act on rows that are newer than the snapshot. The server
	 * raises the error, so that the transaction can't commit.
	 */
	public void failIfSnapshotHides(String query, Collection<? extends Key<?>> keys) throws SQLException {
		if (lookout == null || keys.isEmpty() || statements.dialect() != Dialect.POSTGRESQL
				|| connection.getTransactionIsolation() < Connection.TRANSACTION_REPEATABLE_READ) {
			return;
		}
		lookout.look(this::timeoutSeconds, (latest) -> {
			if (new Query(statements.get(query), latest).with("sched", schedulerName).keys(keys).number() > 0) {
				sql("fail-to-serialize").update();
			}
		});
	}

	/** Runs work that writes, in a transaction whose plain reads may be out of date. */
	<T extends @Nullable Object> T behindSnapshot(Lookout latest, Work<T> work)
			throws SQLException, JobPersistenceException {
		lookout = latest;
		try {
			return work.apply(this);
		}
		finally {
			lookout = null;
		}
	}

	/**
	 * Makes this session part of a caller's transaction.
	 * @param timeout gives the seconds that are left of it, or 0 for no limit
	 */
	void join(IntSupplier timeout) {
		callersTimeout = timeout;
	}

	/** Returns the timeout for a statement that starts now, or 0 for none. */
	private int timeoutSeconds() {
		int left = (callersTimeout != null) ? callersTimeout.getAsInt() : 0;
		return (left > 0 && timeoutSeconds > 0) ? Math.min(left, timeoutSeconds) : Math.max(left, timeoutSeconds);
	}

	void waitForNoLock() {
		waitsForLocks = false;
	}

	int mark() {
		return hooks.size();
	}

	/** Tells the hooks that were added since the mark what became of their work. */
	void settle(int mark, boolean committed) {
		List<Consumer<Boolean>> since = hooks.subList(mark, hooks.size());
		List<Consumer<Boolean>> due = List.copyOf(since);
		since.clear();
		due.forEach((hook) -> hook.accept(committed));
	}

}
