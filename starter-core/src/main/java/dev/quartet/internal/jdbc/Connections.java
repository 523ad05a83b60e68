package dev.quartet.internal.jdbc;

import java.util.function.Predicate;

import javax.sql.DataSource;

import org.jspecify.annotations.Nullable;

/**
 * Where the scheduler gets its connections.
 *
 * @param pool the scheduler's pool
 * @param poolSize how many connections the pool gives out at most
 * @param application the application's data source, if it leads to the same database
 * @param mayShare whether another data source may carry the scheduler's statements, if it
 * turns out to lead there too
 * @param memory the database behind the pool, in memory mode
 */
public record Connections(DataSource pool, int poolSize, @Nullable DataSource application,
		Predicate<DataSource> mayShare, @Nullable PrivateDatabase memory) {

	/** Check-in and the listener each keep one, and a migration takes three. */
	public static final int MIN_POOL_SIZE = 4;

	/** For check-in, listening, notifying, claims, completions and recovery. */
	private static final int RESERVED = 6;

	public Connections(DataSource pool, int poolSize, @Nullable DataSource application) {
		this(pool, poolSize, application, (other) -> false, null);
	}

	/** Returns how many connections the application's calls may hold at once. */
	int forCalls() {
		return Math.max(poolSize - RESERVED, poolSize / 2 - 1);
	}

}
