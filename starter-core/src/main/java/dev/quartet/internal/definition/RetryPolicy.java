package dev.quartet.internal.definition;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * How often a failed run is tried again, and when.
 *
 * @param retries the attempts after the first
 * @param backoff the wait before the first retry
 * @param maxBackoff the longest wait, unless {@code backoff} is longer still
 */
public record RetryPolicy(int retries, Duration backoff, Duration maxBackoff) {

	private static final double JITTER = 0.2;

	/**
	 * Returns the wait before the next retry. Jitter only lengthens it, except near the
	 * cap, where all runs would otherwise wait equally long.
	 */
	public long waitMillis(int earlierFailures) {
		double cap = (double) Math.max(maxBackoff.toMillis(), backoff.toMillis());
		double wait = Math.min(Math.scalb((double) backoff.toMillis(), earlierFailures), cap / (1 + JITTER));
		return Math.max((long) (wait * (1 + ThreadLocalRandom.current().nextDouble(JITTER))), backoff.toMillis());
	}

}
