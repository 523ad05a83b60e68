package dev.quartet.internal.jdbc;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.IntSupplier;

/**
 * Shows a caller's transaction what has been committed since its snapshot. A locking read
 * would too, but under REPEATABLE READ it locks the gaps between rows, and other nodes
 * could insert nothing there until the caller had finished.
 */
public final class CommittedReader {

	private static final Duration SOCKET_WAIT = Duration.ofMillis(Timeouts.LONG.socketMillis());

	/** However many callers there are, they leave the pool to the node's own duties. */
	private final Semaphore slots = new Semaphore(2, true);

	private final Database database;

	CommittedReader(Database database) {
		this.database = database;
	}

	<T> T read(IntSupplier timeout, Read<T> read) throws SQLException {
		slots.acquireUninterruptibly();
		try (BorrowedConnection borrowed = database.hold(SOCKET_WAIT)) {
			borrowed.session().join(timeout);
			return read.from(borrowed.session());
		}
		finally {
			slots.release();
		}
	}

	/** A read on a connection that sees the latest commits. */
	@FunctionalInterface
	public interface Read<T> {

		T from(Session committed) throws SQLException;

	}

}
