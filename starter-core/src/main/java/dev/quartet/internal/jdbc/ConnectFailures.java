package dev.quartet.internal.jdbc;

import java.sql.SQLException;

/**
 * A pool that reports at once when it can't open connections. Other pools report it only
 * by an exception, when a wait for a connection times out.
 */
public interface ConnectFailures {

	/** Returns whether the pool has room, and its last attempt to connect failed. */
	boolean isFailingToConnect();

	/** A driver's failure has an SQL state. That of a busy pool has none. */
	static boolean isFromDriver(Throwable failure) {
		for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
			if (cause instanceof SQLException sql && sql.getSQLState() != null) {
				return true;
			}
		}
		return false;
	}

}
