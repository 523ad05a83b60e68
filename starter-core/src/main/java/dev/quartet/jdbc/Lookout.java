package dev.quartet.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.Semaphore;

import org.jspecify.annotations.Nullable;

/**
 * Shows a caller's transaction what has been committed since its snapshot. A locking read
 * would too, but under REPEATABLE READ it locks the gaps between rows, and other nodes
 * could insert nothing there until the caller had finished.
 */
final class Lookout {

	private static final Duration SOCKET_WAIT = Duration.ofMillis(Patience.PATIENT.socketMillis());

	/** However many callers there are, they leave the pool to the node's own duties. */
	private final Semaphore slots = new Semaphore(2, true);

	private final Database database;

	private volatile @Nullable String admission;

	Lookout(Database database) {
		this.database = database;
	}

	void look(Look look) throws SQLException {
		slots.acquireUninterruptibly();
		try (Borrowed borrowed = database.hold(SOCKET_WAIT)) {
			look.at(new Sql.Target(borrowed.session().connection(), 0, null));
		}
		finally {
			slots.release();
		}
	}

	/**
	 * Lets one statement lock rows that are newer than the snapshot. Since 11.6 MariaDB
	 * would by default roll the caller's transaction back, whenever a trigger had just
	 * fired. The setting came with patch releases, so the server is asked for it.
	 */
	String admitNewerRows(Connection caller, String statement) throws SQLException {
		String prefix = admission;
		if (prefix == null) {
			try (Statement question = caller.createStatement();
					ResultSet setting = question.executeQuery("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'")) {
				prefix = setting.next() ? "/*M! SET STATEMENT innodb_snapshot_isolation = OFF FOR */ " : "";
			}
			admission = prefix;
		}
		return prefix + statement;
	}

	/** A read on a connection that sees the latest commits. */
	@FunctionalInterface
	interface Look {

		void at(Sql.Target latest) throws SQLException;

	}

}
