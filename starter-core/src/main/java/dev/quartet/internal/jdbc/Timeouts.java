package dev.quartet.internal.jdbc;

/**
 * How long a transaction of the scheduler's own waits for a lock and for a statement. The
 * socket waits a little longer than the statement.
 */
public enum Timeouts {

	/**
	 * For claims and completions. They give up on a lock long before the database would
	 * look for a deadlock, so they never make an application's transaction its victim.
	 */
	SHORT(50, 5_000),

	/** For finding out which row of a batch is locked. */
	MINIMAL(2, 5_000),

	/** For membership and recovery. */
	MEDIUM(500, 5_000),

	/** For calls of the application, which may change many rows, and housekeeping. */
	LONG(30_000, 120_000),

	/** For changing a table. Others queue behind it while it waits for its lock. */
	ALTER_TABLE(1_000, 86_400_000);

	final int lockMillis;

	final int statementMillis;

	Timeouts(int lockMillis, int statementMillis) {
		this.lockMillis = lockMillis;
		this.statementMillis = statementMillis;
	}

	/** Returns whether a database that counts in seconds should not wait at all. */
	boolean isShort() {
		return lockMillis <= SHORT.lockMillis;
	}

	/**
	 * Returns the idle time after which the server ends a transaction, which frees a
	 * frozen node's locks. The transaction that holds stock Quartz's lock is idle during
	 * a table change, and stock Quartz waits 50 s for that lock.
	 */
	int idleMillis() {
		return (this == ALTER_TABLE) ? 45_000 : 8_000;
	}

	int socketMillis() {
		return statementMillis + 1_000;
	}

}
