package dev.quartet.internal.jdbc;

import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.IdentityHashMap;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;
import org.springframework.scheduling.SchedulingException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The scheduler's part in a Spring transaction. In the same database it uses the caller's
 * connection, which it never commits. Otherwise it keeps a side transaction that follows
 * the caller's: it commits just after it, and rolls back with it.
 */
final class JoinedTransaction implements TransactionSynchronization, PriorityOrdered {

	private static final int SIDE_TIMEOUT_SECONDS = Timeouts.LONG.statementMillis / 1_000;

	private static final int PING_SECONDS = 5;

	private final Database database;

	private final Session session;

	private final @Nullable BorrowedConnection side;

	private final IdentityHashMap<Object, Mark> marks = new IdentityHashMap<>();

	private CallerTransactions.@Nullable Guard guard;

	private boolean finished;

	private @Nullable Exception abortedBy;

	private JoinedTransaction(Database database, Session session, @Nullable BorrowedConnection side) {
		this.database = database;
		this.session = session;
		this.side = side;
	}

	/** Returns the transaction that a call belongs to, or null if it needs its own. */
	static @Nullable JoinedTransaction current(Database database, CallersConnections callers, boolean toWrite)
			throws SQLException, JobPersistenceException {
		if (!TransactionSynchronizationManager.isActualTransactionActive()) {
			return withoutSynchronization(database, callers, toWrite);
		}
		if (!TransactionSynchronizationManager.isSynchronizationActive()) {
			return null;
		}
		if (TransactionSynchronizationManager.getResource(database) instanceof JoinedTransaction joined) {
			// Spring still shows a committed transaction to its afterCommit callbacks.
			return joined.finished ? null : joined;
		}
		boolean committed = CompletionCallbacks.isRunningForCurrentTransaction();
		JoinedTransaction joined = committed ? join(database, null, toWrite, () -> Session.NO_TIMEOUT)
				: join(database, callers.sharedSession(), toWrite, CallersConnections::timeout);
		if (joined != null) {
			TransactionSynchronizationManager.registerSynchronization(joined);
			joined.resume();
		}
		return joined;
	}

	private static @Nullable JoinedTransaction withoutSynchronization(Database database, CallersConnections callers,
			boolean toWrite) throws SQLException, JobPersistenceException {
		UnsynchronizedTransaction transaction = UnsynchronizedTransaction.current();
		if (transaction == null) {
			// A manager that is no bean hides the JDBC transaction around it. The work
			// can
			// still be part of that one, but no hook runs, and polls find the changes.
			Session shared = callers.sharedSession();
			return (shared != null && !CompletionCallbacks.isAnyRunning())
					? new JoinedTransaction(database, shared, null) : null;
		}
		JoinedTransaction joined = transaction.parts.get(database);
		if (joined == null) {
			joined = join(database, callers.sharedSession(), toWrite, CallersConnections::timeout);
			if (joined != null) {
				transaction.parts.put(database, joined);
			}
		}
		return (joined == null || joined.finished) ? null : joined;
	}

	private static @Nullable JoinedTransaction join(Database database, @Nullable Session shared, boolean toWrite,
			Supplier<IntSupplier> timeout) throws SQLException {
		return (shared != null) ? new JoinedTransaction(database, shared, null)
				: toWrite ? beginSide(database, timeout.get()) : null;
	}

	private static JoinedTransaction beginSide(Database database, IntSupplier timeout) throws SQLException {
		BorrowedConnection side = database.borrow(Timeouts.LONG, false, SIDE_TIMEOUT_SECONDS);
		try {
			// A stricter level could refuse the commit, when the caller's is already
			// done.
			TransactionSettings.readCommitted(side.session());
			if (database.isInMemory()) {
				database.begin(side, Timeouts.LONG);
			}
			side.session().join(timeout);
			return new JoinedTransaction(database, side.session(), side);
		}
		catch (SQLException | RuntimeException ex) {
			side.close();
			throw ex;
		}
	}

	void guardCommit(CallerTransactions.@Nullable Guard guard) {
		if (this.guard != null || guard == null) {
			return;
		}
		this.guard = guard;
		if (TransactionSynchronizationManager.isSynchronizationActive()) {
			// On its own, so that it comes after the callbacks that this class precedes.
			TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
				@Override
				public void beforeCommit(boolean readOnly) {
					attempt(guard);
				}
			});
		}
	}

	/** Makes the checks of both synchronizations, where Spring calls neither. */
	void checkBeforeCommit() {
		if (!finished) {
			beforeCommit(false);
			if (guard != null) {
				attempt(guard);
			}
		}
	}

	<T extends @Nullable Object> T run(SqlWork<T> work, boolean refusable)
			throws SQLException, JobPersistenceException {
		if (database.dialect() != Dialect.H2 || database.isInMemory()) {
			return runOrUndo(work, refusable);
		}
		// On H2 a statement's timeout is the connection's, and would outlast the call.
		try (Statement statement = session.connection().createStatement()) {
			int former = statement.getQueryTimeout();
			try {
				return runOrUndo(work, refusable);
			}
			finally {
				if (statement.getQueryTimeout() != former) {
					statement.setQueryTimeout(former);
				}
			}
		}
	}

	/**
	 * A side transaction always takes a savepoint: the caller can't see that an error has
	 * aborted it, and would commit in the belief that its runs are stored.
	 */
	private <T extends @Nullable Object> T runOrUndo(SqlWork<T> work, boolean refusable)
			throws SQLException, JobPersistenceException {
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
				// After a deadlock MySQL has rolled everything back, and would commit
				// whatever follows.
				abortedBy = ex;
				ex.addSuppressed(undoFailure);
			}
			throw ex;
		}
	}

	/**
	 * Ahead of the application's callbacks. They may throw, or call the scheduler and
	 * wait for the very rows that this transaction holds.
	 */
	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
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
		if (!finished) {
			attempt(() -> marks.put(savepoint,
					new Mark((side != null) ? session.connection().setSavepoint() : null, session.mark())));
		}
	}

	@Override
	public void savepointRollback(Object savepoint) {
		if (finished) {
			return;
		}
		// Without a mark, the savepoint is older than all of the scheduler's work.
		Mark mark = marks.getOrDefault(savepoint, new Mark(null, 0));
		if (side != null) {
			attempt(() -> undo(mark));
		}
		else {
			session.runHooks(mark.hooks(), false);
		}
	}

	/** The last moment at which either transaction can still stop the other. */
	@Override
	public void beforeCommit(boolean readOnly) {
		if (abortedBy != null) {
			throw new SchedulingException("The transaction can't commit: the database has rolled it back", abortedBy);
		}
		if (side == null) {
			return;
		}
		attempt(() -> {
			CallersConnections.checkCommittable();
			if (!session.connection().isValid(PING_SECONDS)) {
				throw new SQLException("the connection to the scheduler's database is lost");
			}
		});
	}

	@Override
	public void afterCommit() {
		finish(true);
	}

	/** A side transaction that an afterCommit callback has begun ends only here. */
	@Override
	public void afterCompletion(int status) {
		TransactionSynchronizationManager.unbindResourceIfPossible(database);
		finish(status == STATUS_COMMITTED);
	}

	void finish(boolean wanted) {
		finish(wanted, false);
	}

	void commitBeforeTheCaller() {
		finish(true, true);
	}

	private void finish(boolean wanted, boolean early) {
		if (finished) {
			return;
		}
		finished = true;
		boolean committed = false;
		Runnable restoreInterrupt = database.keepInterrupt();
		try {
			if (wanted && side != null) {
				side.session().connection().commit();
			}
			committed = wanted;
		}
		catch (SQLException ex) {
			throw new SchedulingException(
					(early ? "The transaction can't commit, because" : "The transaction has committed, but")
							+ " what it scheduled may not be stored: " + ex.getMessage(),
					ex);
		}
		finally {
			if (side != null) {
				side.close();
			}
			restoreInterrupt.run();
			session.runHooks(0, committed);
		}
	}

	private void undo(Mark mark) throws SQLException {
		if (mark.savepoint() != null) {
			session.connection().rollback(mark.savepoint());
		}
		else {
			session.connection().rollback();
			TransactionSettings.readCommitted(new Session(session.connection(), database, 0));
		}
		session.runHooks(mark.hooks(), false);
	}

	private static void attempt(CallerTransactions.Guard step) {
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
