package dev.quartet.internal.deploy;

import java.time.Duration;

import org.jspecify.annotations.Nullable;

/**
 * One version of a declared item, as a node's code has it or as it was last applied.
 *
 * @param fingerprint its digest
 * @param declaredAt the moment against which its start and end may be relative
 * @param start a trigger's start time
 * @param end a trigger's end time
 */
record Version(String fingerprint, long declaredAt, @Nullable Long start, @Nullable Long end) {

	/** How much the time from a bean's creation to its registration may vary. */
	private static final long START_UP_MILLIS = Duration.ofMinutes(2).toMillis();

	/**
	 * Returns whether the start or end was moved on purpose. "Now" and "in an hour" give
	 * other times at every start-up, and are no change.
	 */
	boolean hasMovedFrom(Version stored) {
		boolean startsLater = start != null && start > declaredAt;
		return (startsLater && moved(start, stored.start, stored)) || moved(end, stored.end, stored);
	}

	/**
	 * Returns whether the start is a fixed point in the past that anchors the schedule.
	 */
	boolean isAnchored() {
		return start != null && start < declaredAt - START_UP_MILLIS;
	}

	private boolean moved(@Nullable Long time, @Nullable Long former, Version stored) {
		return time != null && former != null && !time.equals(former)
				&& Math.abs((time - declaredAt) - (former - stored.declaredAt)) > START_UP_MILLIS;
	}

}
