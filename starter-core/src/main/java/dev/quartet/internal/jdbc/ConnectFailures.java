package dev.quartet.internal.jdbc;

import java.sql.SQLException;

/**
 * A pool that tells at once when it can't open connections. Other pools tell only by what
 * they throw, when a wait for a connection has run out.
 */
public interface ConnectFailures {

	/** Returns whether the pool has room, and its last attempt to connect failed. */
	boolean isFailingToConnect();

	/** Drivers give each failure a state. A pool that is merely busy gives none. */
	static boolean isFromDriver(Throwable failure) {
		for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
			if (cause instanceof SQLException sql && sql.getSQLState() != null) {
				return true;
			}
		}
		return false;
	}

}
