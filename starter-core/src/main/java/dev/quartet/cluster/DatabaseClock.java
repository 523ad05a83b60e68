package dev.quartet.cluster;

/**
 * The database's time, carried forward between readings by the monotonic clock. The
 * node's own wall clock plays no part.
 */
public final class DatabaseClock {

	private static final long NANOS_PER_MILLI = 1_000_000;

	private volatile long offsetNanos;

	private boolean known;

	/** Returns milliseconds since 1970. It errs on the early side. */
	public long now() {
		return (System.nanoTime() + offsetNanos) / NANOS_PER_MILLI;
	}

	/** Takes a reading that was asked for at {@code askedNanos} and has just arrived. */
	synchronized void observe(long databaseMillis, long askedNanos) {
		long lowest = databaseMillis * NANOS_PER_MILLI - System.nanoTime();
		long highest = (databaseMillis + 1) * NANOS_PER_MILLI - askedNanos;
		if (!known || offsetNanos < lowest || offsetNanos > highest) {
			offsetNanos = lowest;
			known = true;
		}
	}

}
