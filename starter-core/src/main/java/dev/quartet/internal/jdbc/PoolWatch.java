package dev.quartet.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

import javax.sql.DataSource;

/**
 * Takes connections from the pool, and tells a pool that can't connect from a busy one.
 */
final class PoolWatch {

	/** A pool that gives out connections more often than this still serves the node. */
	private static final Duration MAX_GAP = Duration.ofSeconds(1);

	private final DataSource pool;

	private final AtomicInteger waiting = new AtomicInteger();

	private volatile long unservedSinceNanos;

	private volatile boolean failedToConnect;

	PoolWatch(DataSource pool) {
		this.pool = pool;
	}

	Connection getConnection() throws SQLException {
		if (waiting.get() == 0 && !failedToConnect) {
			unservedSinceNanos = System.nanoTime();
		}
		waiting.incrementAndGet();
		try {
			Connection connection = pool.getConnection();
			unservedSinceNanos = System.nanoTime();
			failedToConnect = false;
			return connection;
		}
		catch (SQLException ex) {
			failedToConnect = ConnectFailures.isFromDriver(ex);
			throw ex;
		}
		finally {
			waiting.decrementAndGet();
		}
	}

	boolean cannotConnect() {
		boolean failing = failedToConnect
				|| (waiting.get() > 0 && pool instanceof ConnectFailures failures && failures.isFailingToConnect());
		return failing && System.nanoTime() - unservedSinceNanos > MAX_GAP.toNanos();
	}

}
