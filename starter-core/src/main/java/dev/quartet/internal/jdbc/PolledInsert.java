package dev.quartet.internal.jdbc;

import java.sql.SQLException;
import java.time.Duration;

/**
 * Keeps callers who insert the same key on MariaDB from deadlocking. When an insert is
 * rolled back, InnoDB turns the lock of everyone who waits for its row into a lock on the
 * gap, and two of them then block each other's insert. So a caller does not wait in the
 * server, but tries again.
 * <p>
 * The server can't see a real deadlock among such callers. That is why only a
 * transaction's first key is polled, and only for a while.
 */
final class PolledInsert {

	private static final Duration LIMIT = Duration.ofSeconds(5);

	private static final long MAX_PAUSE_MILLIS = 200;

	private PolledInsert() {
	}

	/** MySQL can't refuse to wait, and a server may roll everything back if it does. */
	static boolean isPossible(Session session) throws SQLException {
		return session.dialect() == Dialect.MYSQL
				&& session.sql("SELECT 0 /*M! + 1 - @@innodb_rollback_on_timeout */").number() == 1;
	}

	static void run(Session session, String sql, Insert insert) throws SQLException {
		boolean polls = session.database().pollsInserts && session.takeFirstPoll();
		if (!polls || !poll(sql + SqlRenderer.NO_WAIT, insert)) {
			insert.execute(sql);
		}
	}

	/** Returns whether the insert went through. */
	private static boolean poll(String sql, Insert insert) throws SQLException {
		long deadline = System.nanoTime() + LIMIT.toNanos();
		for (long pause = 2; System.nanoTime() - deadline < 0; pause = Math.min(2 * pause, MAX_PAUSE_MILLIS)) {
			try {
				insert.execute(sql);
				return true;
			}
			catch (SQLException ex) {
				if (!SqlErrors.isLockTimeout(ex)) {
					throw ex;
				}
			}
			try {
				Thread.sleep(pause);
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
				return false;
			}
		}
		return false;
	}

	/** Binds and runs the insert. */
	@FunctionalInterface
	interface Insert {

		void execute(String sql) throws SQLException;

	}

}
