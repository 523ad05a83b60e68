package dev.quartet.jdbc;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import dev.quartet.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.JobPersistenceException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.jdbc.support.JdbcUtils;
import org.springframework.util.DigestUtils;

/**
 * The scheduler's own transactions. Each has bounded waits and READ COMMITTED isolation,
 * and leaves no setting behind in its connection.
 */
public final class Database {

	private static final Logger logger = LoggerFactory.getLogger(Database.class);

	private static final int MAX_DEADLOCKS = 5;

	private static final int MYSQL_DEADLOCK = 1213;

	private static final int H2_DEADLOCK = 40001;

	private static final int MYSQL_LOCK_TIMEOUT = 1205;

	private static final int MYSQL_NOWAIT = 3572;

	private static final int H2_LOCK_TIMEOUT = 50200;

	private static final String POSTGRES_READ_ONLY = "25006";

	private static final Set<Integer> MYSQL_READ_ONLY = Set.of(1290, 1792, 1836);

	private static final String POSTGRES_DENIED = "42501";

	private static final Set<Integer> MYSQL_DENIED = Set.of(1044, 1142);

	private final Connections connections;

	private final PoolWatch pool;

	private final AtomicInteger epoch = new AtomicInteger();

	private final String schedulerName;

	private final Dialect dialect;

	private final TableNames tables;

	private final Statements statements;

	private final Semaphore callSlots;

	private final Lookout lookout = new Lookout(this);

	private volatile String tag = "quartet";

	private volatile boolean needsIsolation;

	public Database(Connections connections, String schedulerName, String tablePrefix) throws SQLException {
		this.connections = connections;
		this.pool = new PoolWatch(connections.pool());
		this.schedulerName = schedulerName;
		this.callSlots = new Semaphore(connections.forCalls(), true);
		try (Connection connection = connections.pool().getConnection()) {
			this.dialect = Dialect.of(connection);
			this.tables = TableNames.of(tablePrefix, dialect, connection);
		}
		this.statements = new Statements(dialect, tables);
	}

	public static boolean isLockTimeout(Throwable failure) {
		return failure instanceof SQLException sql
				&& ("55P03".equals(sql.getSQLState()) || sql.getErrorCode() == MYSQL_LOCK_TIMEOUT
						|| sql.getErrorCode() == MYSQL_NOWAIT || sql.getErrorCode() == H2_LOCK_TIMEOUT);
	}

	/** Returns whether nodes can tell each other news through the database. */
	public boolean carriesNews() {
		return dialect == Dialect.POSTGRESQL;
	}

	/** Returns a name that all nodes of this scheduler share, and no others. */
	public String channel() {
		String identity = tables.schema() + "\n" + tables.prefix() + "\n" + schedulerName;
		return "quartet_" + DigestUtils.md5DigestAsHex(identity.getBytes(StandardCharsets.UTF_8));
	}

	/** Marks later transactions as those of a membership, so that peers can end them. */
	public void actAs(String token) {
		tag = tagOf(token);
		epoch.incrementAndGet();
	}

	/**
	 * Returns a number that changes whenever a connection that is being held may lead to
	 * a former primary.
	 */
	public int epoch() {
		return epoch.get();
	}

	/** Returns whether work is going without a connection because none can be opened. */
	public boolean cannotConnect() {
		return pool.cannotConnect();
	}

	/**
	 * Discards a connection whose failure shows that a new one may do better: it leads to
	 * a standby, or its login has been replaced.
	 * @return what to throw
	 */
	public SQLException afterFailure(Borrowed borrowed, SQLException failure) {
		if (POSTGRES_READ_ONLY.equals(failure.getSQLState()) || MYSQL_READ_ONLY.contains(failure.getErrorCode())) {
			borrowed.discard();
			epoch.incrementAndGet();
			return new SQLTransientConnectionException("The database's server is read-only: " + failure.getMessage(),
					failure.getSQLState(), failure.getErrorCode(), failure);
		}
		if (POSTGRES_DENIED.equals(failure.getSQLState()) || MYSQL_DENIED.contains(failure.getErrorCode())) {
			borrowed.discard();
		}
		return failure;
	}

	public void endTransactionsOf(Session session, String token) throws SQLException {
		Query end = session.sql("end-transactions").with("tag", tagOf(token));
		if (dialect != Dialect.POSTGRESQL) {
			end.number();
			return;
		}
		// A login may end its own sessions, but a role that it has switched to may not.
		Savepoint asRole = session.connection().setSavepoint();
		try (Statement statement = session.connection().createStatement()) {
			statement.execute("SET LOCAL ROLE NONE");
			end.number();
		}
		catch (SQLException ex) {
			if (!POSTGRES_DENIED.equals(ex.getSQLState())) {
				throw ex;
			}
			logger.warn("This login may not end the sessions of an evicted node: {}", Text.oneLine(ex));
		}
		session.connection().rollback(asRole);
	}

	/**
	 * Runs work in a transaction. {@link Patience#PATIENT} work shares a limited part of
	 * the pool, so that it can't starve the node's own duties.
	 */
	public <T extends @Nullable Object> T transaction(Patience patience, Work<T> work)
			throws SQLException, JobPersistenceException {
		for (int deadlocks = 0;; deadlocks++) {
			try {
				Borrowed borrowed = borrow(patience, false, 0);
				return complete(borrowed, (session) -> {
					begin(borrowed, patience);
					T result = work.apply(session);
					session.connection().commit();
					return result;
				});
			}
			catch (SQLException ex) {
				if (!isDeadlock(ex) || deadlocks == MAX_DEADLOCKS) {
					throw ex;
				}
			}
		}
	}

	/**
	 * Runs work that consists of one named statement, which PostgreSQL does in one round
	 * trip.
	 */
	public <T extends @Nullable Object> T statement(Patience patience, Work<T> work)
			throws SQLException, JobPersistenceException {
		return (dialect == Dialect.POSTGRESQL)
				? complete(borrow(patience, true, patience.statementMillis / 1_000), work)
				: transaction(patience, work);
	}

	/** Borrows a connection in auto-commit mode, for a duty that keeps it. */
	public Borrowed hold(Duration socketWait) throws SQLException {
		return open(true, (int) socketWait.toMillis(), 0, () -> {
		});
	}

	Borrowed borrow(Patience patience, boolean autoCommit, int timeoutSeconds) throws SQLException {
		if (patience != Patience.PATIENT) {
			return open(autoCommit, patience.socketMillis(), timeoutSeconds, () -> {
			});
		}
		takeCallSlot();
		return open(autoCommit, patience.socketMillis(), timeoutSeconds, callSlots::release);
	}

	Session session(Connection connection, int timeoutSeconds) {
		return new Session(connection, statements, schedulerName, timeoutSeconds);
	}

	/** Prepares work for writing in a caller's transaction, whatever its isolation. */
	<T extends @Nullable Object> Work<T> joining(Work<T> work) {
		// On PostgreSQL, asking for the level costs a round trip, and few calls need it.
		return (session) -> (dialect == Dialect.POSTGRESQL || (dialect == Dialect.MYSQL
				&& session.connection().getTransactionIsolation() >= Connection.TRANSACTION_REPEATABLE_READ))
						? session.behindSnapshot(lookout, work) : work.apply(session);
	}

	/**
	 * Returns whether a transaction can still commit after one of its statements failed.
	 */
	boolean outlivesErrors() {
		return dialect != Dialect.POSTGRESQL;
	}

	Connections connections() {
		return connections;
	}

	Statements statements() {
		return statements;
	}

	String schedulerName() {
		return schedulerName;
	}

	Dialect dialect() {
		return dialect;
	}

	TableNames tables() {
		return tables;
	}

	private <T extends @Nullable Object> T complete(Borrowed borrowed, Work<T> work)
			throws SQLException, JobPersistenceException {
		boolean committed = false;
		try (borrowed) {
			try {
				T result = work.apply(borrowed.session());
				committed = true;
				return result;
			}
			catch (SQLException ex) {
				throw afterFailure(borrowed, ex);
			}
		}
		finally {
			borrowed.session().settle(0, committed);
		}
	}

	static boolean isDeadlock(SQLException failure) {
		return "40P01".equals(failure.getSQLState()) || failure.getErrorCode() == MYSQL_DEADLOCK
				|| failure.getErrorCode() == H2_DEADLOCK;
	}

	void begin(Borrowed borrowed, Patience patience) throws SQLException {
		Session session = borrowed.session();
		if (dialect == Dialect.POSTGRESQL) {
			beginOnPostgres(session, patience);
			return;
		}
		// Here settings belong to the connection, and don't end with the transaction.
		borrowed.beforeReturn(() -> session.sql("end").update());
		session.sql("begin")
			.with("tag", tag)
			.with("lockMillis", patience.lockMillis)
			.with("idleMillis", patience.idleMillis())
			.update();
		if (dialect == Dialect.MYSQL && patience.isHasty()) {
			session.waitForNoLock();
		}
	}

	private void beginOnPostgres(Session session, Patience patience) throws SQLException {
		if (needsIsolation) {
			session.sql("read-committed").update();
		}
		boolean readCommitted = session.sql("begin")
			.with("tag", tag)
			.with("lockMillis", String.valueOf(patience.lockMillis))
			.with("statementMillis", String.valueOf(patience.statementMillis))
			.with("idleMillis", String.valueOf(patience.idleMillis()))
			.list((row) -> row.getBoolean("read_committed"))
			.get(0);
		if (!readCommitted) {
			// Only where the pool or the server has another default is the round trip
			// spent.
			needsIsolation = true;
			session.connection().rollback();
			beginOnPostgres(session, patience);
		}
	}

	private Borrowed open(boolean autoCommit, int socketMillis, int timeoutSeconds, Runnable afterReturn)
			throws SQLException {
		Connection connection = null;
		try {
			connection = pool.getConnection();
			Borrowed borrowed = new Borrowed(session(connection, timeoutSeconds), autoCommit, socketMillis,
					afterReturn);
			if (dialect == Dialect.H2) {
				// It has no statement that sets the level of only one transaction.
				borrowed.readCommitted();
			}
			return borrowed;
		}
		catch (SQLException | RuntimeException ex) {
			JdbcUtils.closeConnection(connection);
			afterReturn.run();
			throw ex;
		}
	}

	private void takeCallSlot() throws SQLException {
		try {
			if (!callSlots.tryAcquire() && !callSlots.tryAcquire(Patience.PATIENT.lockMillis, TimeUnit.MILLISECONDS)) {
				throw new SQLTransientConnectionException("All " + connections.forCalls()
						+ " connections for calls to the scheduler stayed busy; see quartet.datasource.hikari");
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new SQLTransientConnectionException("Interrupted while waiting for a connection", ex);
		}
	}

	private static String tagOf(String token) {
		return "quartet " + token;
	}

}
