package dev.quartet.internal.deploy;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;

import org.jspecify.annotations.Nullable;
import org.quartz.CalendarIntervalTrigger;
import org.quartz.SimpleTrigger;
import org.quartz.Trigger;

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

	private static final long MINUTE = Duration.ofMinutes(1).toMillis();

	private static final long HOUR = Duration.ofHours(1).toMillis();

	private static final long DAY = Duration.ofDays(1).toMillis();

	/**
	 * Returns whether the start or end was moved on purpose, in a way that changes when
	 * the trigger fires. "Now" and "in an hour" give other times at every start-up, and
	 * are no change.
	 */
	boolean hasMovedFrom(Version stored, Trigger trigger) {
		if (moved(end, stored.end, stored)) {
			return true;
		}
		if (start == null || stored.start == null || !moved(start, stored.start, stored)) {
			return false;
		}
		// A single run that is put off by a day looks like "tomorrow", and must not come
		// early.
		boolean once = trigger instanceof SimpleTrigger simple && simple.getRepeatCount() == 0;
		if (!once && followsStartUp(start, stored.start, stored.declaredAt)) {
			return false;
		}
		boolean countsFromStart = !once
				&& (trigger instanceof SimpleTrigger || trigger instanceof CalendarIntervalTrigger);
		return Math.max(start, stored.start) > declaredAt || (countsFromStart && isAnchored());
	}

	/**
	 * Returns whether the start is a fixed point in the past that anchors the schedule.
	 */
	boolean isAnchored() {
		return start != null && start < declaredAt - START_UP_MILLIS;
	}

	/**
	 * Returns whether both starts look rounded from their start-ups, as "the next full
	 * hour" and "today at 02:00" are.
	 */
	private boolean followsStartUp(long time, long former, long formerlyAt) {
		boolean byTheHour = Math.abs(time - declaredAt) <= HOUR && Math.abs(former - formerlyAt) <= HOUR
				&& (time % MINUTE == 0) == (former % MINUTE == 0) && former <= declaredAt;
		// The start may have been computed in UTC, which has no clock changes.
		boolean sameTimeOfDay = local(time).toLocalTime().equals(local(former).toLocalTime())
				|| (time - former) % DAY == 0;
		boolean byTheDay = sameTimeOfDay && (declaredAt / DAY != formerlyAt / DAY
				|| !local(declaredAt).toLocalDate().equals(local(formerlyAt).toLocalDate()))
		// These reach as far as "the first of the month", "yesterday" and "tomorrow".
				&& former >= formerlyAt - 32 * DAY && time >= formerlyAt - 2 * DAY && time <= declaredAt + 2 * DAY;
		return time > former && (byTheHour || byTheDay);
	}

	private static LocalDateTime local(long time) {
		return LocalDateTime.ofInstant(Instant.ofEpochMilli(time), ZoneId.systemDefault());
	}

	private boolean moved(@Nullable Long time, @Nullable Long former, Version stored) {
		return time != null && former != null && !time.equals(former)
				&& Math.abs((time - declaredAt) - (former - stored.declaredAt)) > START_UP_MILLIS;
	}

}
