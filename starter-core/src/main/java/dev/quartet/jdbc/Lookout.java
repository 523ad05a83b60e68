package dev.quartet.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;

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

	private volatile @Nullable Boolean hasSnapshotIsolation;

	Lookout(Database database) {
		this.database = database;
	}

	void look(IntSupplier timeout, Look look) throws SQLException {
		slots.acquireUninterruptibly();
		try (Borrowed borrowed = database.hold(SOCKET_WAIT)) {
			look.at(new Sql.Target(borrowed.session().connection(), timeout, null));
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
	String admitNewerRows(Sql.Target caller, String statement) throws SQLException {
		Boolean hasSetting = hasSnapshotIsolation;
		if (hasSetting == null) {
			try (Statement question = caller.connection().createStatement();
					ResultSet setting = question.executeQuery("SHOW VARIABLES LIKE 'innodb_snapshot_isolation'")) {
				hasSetting = setting.next();
			}
			hasSnapshotIsolation = hasSetting;
		}
		if (!hasSetting) {
			return statement;
		}
		// MariaDB's driver sends a timeout as a SET STATEMENT, which this one replaces.
		int timeout = caller.timeout().getAsInt();
		return "/*M! SET STATEMENT innodb_snapshot_isolation = OFF"
				+ ((timeout > 0) ? ", max_statement_time = " + timeout : "") + " FOR */ " + statement;
	}

	/** A read on a connection that sees the latest commits. */
	@FunctionalInterface
	interface Look {

		void at(Sql.Target latest) throws SQLException;

	}

}
