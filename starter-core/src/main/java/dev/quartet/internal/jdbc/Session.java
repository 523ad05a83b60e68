package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;

import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;

/**
 * A connection during one transaction, which may be the caller's.
 */
public final class Session {

	static final IntSupplier NO_TIMEOUT = () -> 0;

	private final Connection connection;

	private final Database database;

	private final int timeoutSeconds;

	private final List<Consumer<Boolean>> hooks = new ArrayList<>();

	private @Nullable IntSupplier callersTimeout;

	private SqlRenderer.Mode mode = SqlRenderer.Mode.NORMAL;

	private boolean writingForCaller;

	private boolean snapshot;

	private boolean polled;

	Session(Connection connection, Database database, int timeoutSeconds) {
		this.connection = connection;
		this.database = database;
		this.timeoutSeconds = timeoutSeconds;
	}

	/** Starts a statement, in the SQL that {@link SqlRenderer} describes. */
	public Query sql(String text) {
		return new Query(this, text);
	}

	/** Runs a statement as it is written: with no parameters, renaming or timeout. */
	public void execute(String text) throws SQLException {
		try (Statement statement = connection.createStatement()) {
			statement.execute(text);
		}
	}

	public Dialect dialect() {
		return database.dialect();
	}

	/** Returns whether this is part of a transaction of the application. */
	public boolean belongsToCaller() {
		return callersTimeout != null;
	}

	/**
	 * Returns whether this writes in a caller's REPEATABLE READ transaction on MySQL.
	 * There plain reads are out of date, and locking a row that does not exist locks the
	 * gap around it. So rows are first found among the latest, and then locked by their
	 * key.
	 */
	public boolean readsFromSnapshot() {
		return snapshot;
	}

	/** Returns free text in a form that the database's encoding can hold. */
	public @Nullable String encodable(@Nullable String text) {
		return (text == null || database.storesUnicode) ? text : TextEncoding.escape(text);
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

	public Connection connection() {
		return connection;
	}

	/**
	 * Fails a caller's transaction if the query finds a row among the latest ones. Unlike
	 * MySQL, PostgreSQL can't act on rows that are newer than the snapshot. The server
	 * raises the error, so that the transaction can't commit.
	 */
	public void failIfSnapshotHides(Read<Boolean> query) throws SQLException {
		// Asking for the level costs a round trip, so only the few calls that need it do.
		if (writingForCaller && dialect() == Dialect.POSTGRESQL && isRepeatableRead() && readCommitted(query)) {
			sql("""
					DO $$ BEGIN
					  RAISE serialization_failure USING MESSAGE = 'could not serialize access due to a concurrent change of the schedule';
					END $$""")
				.update();
		}
	}

	/** Runs work that writes in a caller's transaction, whatever its isolation. */
	<T extends @Nullable Object> T writeForCaller(SqlWork<T> work) throws SQLException, JobPersistenceException {
		writingForCaller = true;
		snapshot = dialect() == Dialect.MYSQL && isRepeatableRead();
		mode = (snapshot && database.hasSnapshotIsolation) ? SqlRenderer.Mode.NO_SNAPSHOT_ISOLATION
				: SqlRenderer.Mode.NORMAL;
		try {
			return work.apply(this);
		}
		finally {
			writingForCaller = false;
			snapshot = false;
			mode = SqlRenderer.Mode.NORMAL;
		}
	}

	<T> T readCommitted(Read<T> read) throws SQLException {
		return database.readCommitted(this::timeoutSeconds, read);
	}

	Database database() {
		return database;
	}

	String schedulerName() {
		return database.schedulerName();
	}

	ParsedSql parse(String text) {
		return database.renderer.render(text, mode);
	}

	/** Every statement is prepared here, so that each has its timeout. */
	PreparedStatement prepare(String text) throws SQLException {
		int timeout = timeoutSeconds();
		if (database.isInMemory()) {
			// Only a pause of the process, as in a debugger, could reach the limit there.
			return connection.prepareStatement(text);
		}
		PreparedStatement statement = connection
			.prepareStatement((timeout > 0) ? SqlRenderer.withTimeout(text, timeout) : text);
		if (timeout > 0) {
			statement.setQueryTimeout(timeout);
		}
		return statement;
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
		mode = SqlRenderer.Mode.NO_LOCK_WAIT;
	}

	boolean waitsForNoLock() {
		return mode == SqlRenderer.Mode.NO_LOCK_WAIT;
	}

	/** Returns true only once in a transaction; see {@link PolledInsert}. */
	boolean takeFirstPoll() {
		boolean first = !polled;
		polled = true;
		return first;
	}

	int mark() {
		return hooks.size();
	}

	/** Tells the hooks that were added since the mark what became of their work. */
	void runHooks(int mark, boolean committed) {
		List<Consumer<Boolean>> since = hooks.subList(mark, hooks.size());
		List<Consumer<Boolean>> due = List.copyOf(since);
		since.clear();
		due.forEach((hook) -> hook.accept(committed));
	}

	private boolean isRepeatableRead() throws SQLException {
		return connection.getTransactionIsolation() >= Connection.TRANSACTION_REPEATABLE_READ;
	}

	/** A read on a connection that sees the latest commits. */
	@FunctionalInterface
	public interface Read<T> {

		T from(Session committed) throws SQLException;

	}

}
