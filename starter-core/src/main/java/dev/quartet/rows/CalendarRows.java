package dev.quartet.rows;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

import dev.quartet.cluster.DatabaseClock;
import dev.quartet.jdbc.Blobs;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import dev.quartet.schedule.BoundedCalendar;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobPersistenceException;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.spi.OperableTrigger;

/**
 * Stores and reads calendars.
 */
public final class CalendarRows {

	private final Blobs blobs;

	private final TriggerRows triggers;

	private final TriggerWriter writer;

	private final DatabaseClock clock;

	private final Duration misfireThreshold;

	public CalendarRows(Blobs blobs, TriggerRows triggers, TriggerWriter writer, DatabaseClock clock,
			Duration misfireThreshold) {
		this.blobs = blobs;
		this.triggers = triggers;
		this.writer = writer;
		this.clock = clock;
		this.misfireThreshold = misfireThreshold;
	}

	/** Returns the triggers' calendars, which can't be deleted during the transaction. */
	static Map<String, Calendar> keep(Session session, Blobs blobs, Collection<? extends Trigger> triggers)
			throws SQLException, JobPersistenceException {
		Map<String, Calendar> calendars = new HashMap<>();
		for (String name : triggers.stream()
			.map(Trigger::getCalendarName)
			.filter(Objects::nonNull)
			.distinct()
			.toList()) {
			Limits.check("A calendar's name", name, Limits.NAME);
			for (byte[] bytes : session.sql("keep-calendar").with("name", name).list((row) -> row.getBytes(1))) {
				calendars.put(name, blobs.decode(bytes, Calendar.class));
			}
		}
		return calendars;
	}

	public @Nullable Calendar find(Session session, @Nullable String name)
			throws SQLException, JobPersistenceException {
		if (name == null) {
			return null;
		}
		Optional<byte[]> bytes = session.sql("calendar").with("name", name).first((row) -> row.getBytes(1));
		return bytes.isPresent() ? blobs.decode(bytes.get(), Calendar.class) : null;
	}

	public List<String> names(Session session) throws SQLException {
		return session.sql("calendar-names").strings();
	}

	public void store(Session session, String name, Calendar calendar, boolean replace, boolean updateTriggers)
			throws SQLException, JobPersistenceException {
		Limits.check("A calendar's name", name, Limits.NAME);
		byte[] bytes = blobs.encode(calendar);
		while (session.sql("insert-calendar").with("name", name).with("calendar", bytes).update() == 0) {
			if (!replace) {
				throw new ObjectAlreadyExistsException("Calendar with name '" + name + "' already exists.");
			}
			if (session.sql("update-calendar").with("name", name).with("calendar", bytes).update() > 0) {
				if (updateTriggers) {
					updateTriggers(session, name, calendar);
				}
				return;
			}
		}
	}

	public boolean isInUse(Session session, String name) throws SQLException {
		session.sql("lock-calendar").with("name", name).strings();
		return !keysOfTriggers(session, name).isEmpty();
	}

	public boolean remove(Session session, String name) throws SQLException, JobPersistenceException {
		if (isInUse(session, name)) {
			throw new JobPersistenceException(
					"The calendar '" + name + "' can't be removed while a trigger refers to it.");
		}
		return session.sql("delete-calendar").with("name", name).update() > 0;
	}

	private void updateTriggers(Session session, String name, Calendar calendar)
			throws SQLException, JobPersistenceException {
		for (TriggerRows.Locked locked : triggers.lock(session, keysOfTriggers(session, name))) {
			Long next = locked.next();
			// Quartz counts from now for a trigger that has not fired, and would drop a
			// due time.
			if (next == null || locked.is(Trigger.TriggerState.ERROR)
					|| (next <= clock.now() && calendar.isTimeIncluded(next))) {
				continue;
			}
			for (OperableTrigger trigger : triggers.find(session, List.of(locked.key()))) {
				try {
					trigger.updateWithNewCalendar(BoundedCalendar.of(calendar), misfireThreshold.toMillis());
				}
				catch (BoundedCalendar.NoTimeLeftException ex) {
					// The claim of its next time sets it to ERROR, with the cause in the
					// history.
					continue;
				}
				writer.overwrite(session, locked, trigger,
						(trigger.getNextFireTime() != null) ? locked.state() : TriggerStates.COMPLETE);
			}
		}
	}

	private static List<TriggerKey> keysOfTriggers(Session session, String name) throws SQLException {
		return session.sql("trigger-keys-of-calendar").with("name", name).list(Keys::trigger);
	}

}
