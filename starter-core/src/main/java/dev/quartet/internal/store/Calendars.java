package dev.quartet.internal.store;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.schedule.BoundedCalendar;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.spi.OperableTrigger;

/**
 * Replaces and removes calendars, with what that means for their triggers.
 */
public final class Calendars {

	private final CalendarRepository calendars;

	private final TriggerRepository triggers;

	private final TriggerWriter writer;

	private final DatabaseClock clock;

	private final Duration misfireThreshold;

	public Calendars(CalendarRepository calendars, TriggerRepository triggers, TriggerWriter writer,
			DatabaseClock clock, Duration misfireThreshold) {
		this.calendars = calendars;
		this.triggers = triggers;
		this.writer = writer;
		this.clock = clock;
		this.misfireThreshold = misfireThreshold;
	}

	public @Nullable Calendar find(Session session, @Nullable String name)
			throws SQLException, JobPersistenceException {
		return calendars.find(session, name);
	}

	public List<String> names(Session session) throws SQLException {
		return calendars.names(session);
	}

	/** Locks all calendars, and returns their names. */
	List<String> lockAll(Session session) throws SQLException {
		List<String> names = names(session).stream().sorted().toList();
		for (String name : names) {
			calendars.lock(session, name);
		}
		return names;
	}

	public void store(Session session, String name, Calendar calendar, boolean replace, boolean updateTriggers)
			throws SQLException, JobPersistenceException {
		if (calendars.store(session, name, calendar, replace) && updateTriggers) {
			for (LockedTrigger locked : triggers.lock(session, triggers.keysOfCalendar(session, name))) {
				update(session, locked, calendar);
			}
		}
	}

	public boolean isInUse(Session session, String name) throws SQLException {
		calendars.lock(session, name);
		return !triggers.keysOfCalendar(session, name).isEmpty();
	}

	/** Returns whether the calendar existed. */
	public boolean remove(Session session, String name) throws SQLException, JobPersistenceException {
		boolean exists = calendars.lock(session, name);
		if (!triggers.keysOfCalendar(session, name).isEmpty()) {
			throw new JobPersistenceException(
					"The calendar '" + name + "' can't be removed while a trigger refers to it.");
		}
		if (exists) {
			calendars.delete(session, name);
		}
		return exists;
	}

	private void update(Session session, LockedTrigger locked, Calendar calendar)
			throws SQLException, JobPersistenceException {
		Long next = locked.next();
		// Quartz counts from now for a trigger that has not fired, and would drop a due
		// time.
		if (next == null || locked.is(Trigger.TriggerState.ERROR)
				|| (next <= clock.now() && calendar.isTimeIncluded(next))) {
			return;
		}
		OperableTrigger trigger = Objects.requireNonNull(triggers.find(session, locked.key()));
		try {
			trigger.updateWithNewCalendar(BoundedCalendar.of(calendar), misfireThreshold.toMillis());
		}
		catch (BoundedCalendar.NoTimeLeftException ex) {
			// The claim of its next time sets it to ERROR, with the cause in the history.
			return;
		}
		writer.overwrite(session, locked, trigger,
				(trigger.getNextFireTime() != null) ? locked.state() : TriggerStates.COMPLETE);
	}

}
