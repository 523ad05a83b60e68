package dev.quartet.jdbc;

import java.security.Guard;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Arrays;
import java.util.IdentityHashMap;

import javax.sql.DataSource;

import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.scheduling.SchedulingException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The scheduler's part in a Spring transaction. In the same database it uses the caller's
 * connection. Otherwise it keeps a side transaction that follows the caller's: it commits
 * just after it, and rolls back with it.
 */
final class JoinedTransaction implements TransactionSynchronization {

	private static final int SIDE_TIMEOUT_SECONDS = Patience.PATIENT.statementMillis / 1_000;

	private final Database database;

	private final Session session;

	private final @Nullable Borrowed side;

	private final IdentityHashMap<Object, Mark> marks = new IdentityHashMap<>();

	private Calls.@Nullable Guard guard;

	private boolean completing;

	private boolean writtenWhileCompleting = true;

	private JoinedTransaction(Database database, Session session, @Nullable Borrowed side) {
		this.database = database;
		this.session = session;
		this.side = side;
	}

	static @Nullable JoinedTransaction current(Database database, boolean toWrite) throws SQLException {
		if (!TransactionSynchronizationManager.isSynchronizationActive()
				|| !TransactionSynchronizationManager.isActualTransactionActive()) {
			return null;
		}
		if (TransactionSynchronizationManager.getResource(database) instanceof JoinedTransaction joined) {
			return joined;
		}
		Connection shared = callersConnection(database.connections());
		if (shared == null && !toWrite) {
			return null;
		}
		JoinedTransaction joined;
		if (shared != null) {
			joined = new JoinedTransaction(database, database.session(shared, 0), null);
		}
		else {
			Borrowed side = database.borrow(Patience.PATIENT, false, SIDE_TIMEOUT_SECONDS);
			joined = new JoinedTransaction(database, side.session(), side);
		}
		TransactionSynchronizationManager.registerSynchronization(joined);
		joined.resume();
		return joined;
	}

	private static @Nullable Connection callersConnection(Connections connections) throws SQLException {
		for (DataSource source : Arrays.<@Nullable DataSource>asList(connections.pool(), connections.application())) {
			if (source != null
					&& TransactionSynchronizationManager.getResource(source) instanceof ConnectionHolder holder
					&& !holder.getConnection().getAutoCommit()) {
				return holder.getConnection();
			}
		}
		return null;
	}

	void guardCommit(Calls.@Nullable Guard guard) {
		this.guard = guard;
		writtenWhileCompleting |= completing;
	}

	/**
	 * Runs work. A side transaction always takes a savepoint: the caller can't see that
	 * an error has spoilt it, and would commit in the belief that its runs are stored.
	 */
	<T extends @Nullable Object> T run(Work<T> work, boolean refusable) throws SQLException, JobPersistenceException {
		if (!refusable && side == null) {
			return work.apply(session);
		}
		Mark mark = new Mark(session.connection().setSavepoint(), session.mark());
		try {
			T result = work.apply(session);
			session.connection().releaseSavepoint(mark.savepoint());
			return result;
		}
		catch (SQLException | JobPersistenceException | RuntimeException ex) {
			try {
				undo(mark);
			}
			catch (SQLException undoFailure) {
				ex.addSuppressed(undoFailure);
			}
			throw ex;
		}
	}

	@Override
	public void suspend() {
		TransactionSynchronizationManager.unbindResource(database);
	}

	@Override
	public void resume() {
		TransactionSynchronizationManager.bindResource(database, this);
	}

	@Override
	public void savepoint(Object savepoint) {
		attempt(() -> marks.put(savepoint,
				new Mark((side != null) ? session.connection().setSavepoint() : null, session.mark())));
	}

	@Override
	public void savepointRollback(Object savepoint) {
		// Without a mark, the savepoint is older than all of the scheduler's work.
		Mark mark = marks.getOrDefault(savepoint, new Mark(null, 0));
		if (side != null) {
			attempt(() -> undo(mark));
		}
		else {
			session.settle(mark.hooks(), false);
		}
	}

	@Override
	public void beforeCommit(boolean readOnly) {
		if (guard != null) {
			attempt(guard);
		}
	}

	@Override
	public void beforeCompletion() {
		completing = true;
		writtenWhileCompleting = false;
	}

	@Override
	public void afterCommit() {
		if (side != null) {
			commit();
		}
	}

	@Override
	public void afterCompletion(int status) {
		TransactionSynchronizationManager.unbindResourceIfPossible(database);
		try {
			// Spring still shows the finished transaction to its afterCommit callbacks.
			// What
			// they wrote began a new one, which nobody else is going to commit.
			if (status == STATUS_COMMITTED && writtenWhileCompleting) {
				commit();
			}
			session.settle(0, status == STATUS_COMMITTED);
		}
		finally {
			if (side != null) {
				side.close();
			}
		}
	}

	private void commit() {
		try {
			attempt(session.connection()::commit);
		}
		catch (SchedulingException ex) {
			session.settle(0, false);
			throw ex;
		}
	}

	private void undo(Mark mark) throws SQLException {
		if (mark.savepoint() != null) {
			session.connection().rollback(mark.savepoint());
		}
		else {
			session.connection().rollback();
		}
		session.settle(mark.hooks(), false);
	}

	private static void attempt(Calls.Guard step) {
		try {
			step.check();
		}
		catch (SQLException | JobPersistenceException ex) {
			throw new SchedulingException("The scheduler's part of the transaction failed: " + ex.getMessage(), ex);
		}
	}

	private record Mark(@Nullable Savepoint savepoint, int hooks) {

	}

}
