package dev.quartet.internal.jdbc;

/**
 * The locks that a query can take on its rows until the transaction ends.
 */
public enum Lock {

	/** Others may keep and update the row, but not delete it. */
	KEEP("{keep}", "{keep}"),

	/** For an update. On PostgreSQL it does not wait for those who keep the row. */
	UPDATE("FOR NO KEY UPDATE", "FOR UPDATE"),

	/** For a deletion. It waits for those who keep the row. */
	DELETE("FOR UPDATE", "FOR UPDATE"),

	/**
	 * Like {@link #KEEP}, but leaves out the rows that are being deleted. Except on
	 * PostgreSQL, it is exclusive.
	 */
	TRY_KEEP("FOR KEY SHARE SKIP LOCKED", "FOR UPDATE SKIP LOCKED"),

	/** Like {@link #UPDATE}, but leaves out the rows that are locked. */
	TRY_UPDATE("FOR NO KEY UPDATE SKIP LOCKED", "FOR UPDATE SKIP LOCKED"),

	/** Like {@link #DELETE}, but leaves out the rows that are locked. */
	TRY_DELETE("FOR UPDATE SKIP LOCKED", "FOR UPDATE SKIP LOCKED");

	private final String postgres;

	private final String others;

	Lock(String postgres, String others) {
		this.postgres = postgres;
		this.others = others;
	}

	String clause(Dialect dialect) {
		return (dialect == Dialect.POSTGRESQL) ? postgres : others;
	}

	boolean waits() {
		return this == KEEP || this == UPDATE || this == DELETE;
	}

}
