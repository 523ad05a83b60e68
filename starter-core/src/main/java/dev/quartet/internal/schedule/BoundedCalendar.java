package dev.quartet.internal.schedule;

import java.time.Duration;

import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.impl.calendar.BaseCalendar;

import org.springframework.lang.Contract;

/**
 * Ends Quartz's search for a time that a calendar includes, which can otherwise go on for
 * ever. A long search stops at an excluded time. That time is stored, does not fire, and
 * the search goes on from it when it is due.
 */
public final class BoundedCalendar extends BaseCalendar {

	private static final long serialVersionUID = 1L;

	private static final int MAX_STEPS = 100_000;

	private static final int MAX_YEARS = 50;

	private static final long MAX_MILLIS = Duration.ofDays(MAX_YEARS * 365L).toMillis();

	private int steps;

	private long first;

	private BoundedCalendar(Calendar calendar) {
		super(calendar);
	}

	@Contract("!null -> !null")
	public static @Nullable Calendar of(@Nullable Calendar calendar) {
		return (calendar != null) ? new BoundedCalendar(calendar) : null;
	}

	@Override
	public boolean isTimeIncluded(long time) {
		if (steps == 0) {
			first = time;
		}
		// An earlier time than the first has overflowed.
		if (time < first || time <= 0 || ++steps > MAX_STEPS || getBaseCalendar().isTimeIncluded(time)) {
			steps = 0;
			return true;
		}
		if (time - first > MAX_MILLIS) {
			throw new NoTimeLeftException();
		}
		return false;
	}

	/** The calendar leaves the trigger no time to fire. */
	public static final class NoTimeLeftException extends IllegalStateException {

		private static final long serialVersionUID = 1L;

		NoTimeLeftException() {
			super("The calendar excludes every time of the trigger in the next " + MAX_YEARS
					+ " years. Change the calendar, and then call resetTriggerFromErrorState");
		}

	}

}
