package dev.quartet.internal.schedule;

import java.time.Duration;
import java.util.Date;

import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.Trigger;
import org.quartz.spi.OperableTrigger;

/**
 * Moves triggers on to their next time. A time that overflows becomes {@link #LATEST}, so
 * that an interval of {@link Long#MAX_VALUE} means "once".
 */
public final class NextTimes {

	/** The last day of the year 9999. */
	public static final long LATEST = 253_402_214_400_000L;

	private NextTimes() {
	}

	/** Tells the trigger that it has fired. */
	public static void advance(OperableTrigger trigger, @Nullable Calendar calendar) {
		Date fired = trigger.getNextFireTime();
		try {
			trigger.triggered(BoundedCalendar.of(calendar));
		}
		catch (BoundedCalendar.NoTimeLeftException ex) {
			// This time still runs. The claim of the next one sets the trigger to ERROR.
			trigger.setNextFireTime(trigger.getFireTimeAfter(fired));
		}
		trigger.setNextFireTime(withoutOverflow(trigger.getNextFireTime(), fired.getTime()));
	}

	/**
	 * Returns the trigger's first time after the given one, as {@link BoundedCalendar}
	 * finds it.
	 */
	public static @Nullable Date after(Trigger trigger, @Nullable Calendar calendar, long time) {
		Calendar bounded = BoundedCalendar.of(calendar);
		Date next = trigger.getFireTimeAfter(new Date(time));
		while (next != null && bounded != null && !bounded.isTimeIncluded(next.getTime())) {
			next = trigger.getFireTimeAfter(next);
		}
		return withoutOverflow(next, time);
	}

	/** Returns whether the trigger's next 25 times lie within a day. */
	public static boolean isFrequent(Trigger trigger) {
		Date first = trigger.getNextFireTime();
		Date last = first;
		for (int i = 0; i < 24 && last != null; i++) {
			last = after(trigger, null, last.getTime());
		}
		return last != null && last.getTime() - first.getTime() < Duration.ofDays(1).toMillis();
	}

	private static @Nullable Date withoutOverflow(@Nullable Date next, long earliest) {
		return (next != null && (next.getTime() < earliest || next.getTime() > LATEST)) ? new Date(LATEST) : next;
	}

}
