package dev.quartet.jdbc;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Semaphore;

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

	/** A read on a connection that sees the latest commits. */
	@FunctionalInterface
	interface Look {

		void at(Sql.Target latest) throws SQLException;

	}

}
