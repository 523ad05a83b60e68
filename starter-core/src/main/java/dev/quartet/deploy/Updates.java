package dev.quartet.deploy;

import java.sql.SQLException;
import java.util.Date;
import java.util.List;
import java.util.Optional;

import dev.quartet.ConfigurationException;
import dev.quartet.execution.JobCatalog;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.JobRow;
import dev.quartet.rows.Tables;
import dev.quartet.rows.TriggerRow;
import dev.quartet.rows.TriggerRows;
import dev.quartet.rows.TriggerStates;
import dev.quartet.schedule.BoundedCalendar;
import dev.quartet.schedule.NextTimes;
import dev.quartet.schedule.ZonedCronTrigger;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.CronTrigger;
import org.quartz.DailyTimeIntervalTrigger;
import org.quartz.JobDataMap;
import org.quartz.JobDetail;
import org.quartz.JobPersistenceException;
import org.quartz.SimpleTrigger;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.spi.OperableTrigger;

/**
 * Writes a changed declaration, and keeps what the change does not touch: pauses, the
 * next fire time, and the data that runs have left.
 */
final class Updates {

	private final Tables tables;

	private final JobCatalog catalog;

	private final Fingerprints fingerprints;

	Updates(Tables tables, JobCatalog catalog, Fingerprints fingerprints) {
		this.tables = tables;
		this.catalog = catalog;
		this.fingerprints = fingerprints;
	}

	void job(Session session, JobDetail declared, @Nullable Applied before)
			throws SQLException, JobPersistenceException {
		JobDetail job = (JobDetail) declared.clone();
		if (job.isPersistJobDataAfterExecution()) {
			session.sql("lock-jobs").keys(List.of(job.getKey())).with("evenDurable", true).list(Keys::job);
			Optional<JobRow> row = tables.jobs().row(session, job.getKey());
			if (row.isPresent()) {
				JobDataMap formerly = (before != null) ? tables.blobs().decodeData(before.data())
						: declared.getJobDataMap();
				keepUnchanged(tables.blobs().decodeData(row.get().data()), formerly, job.getJobDataMap());
			}
		}
		tables.jobs().store(session, List.of(job), true);
	}

	/**
	 * Stores a trigger.
	 * @param moved whether its start or end has changed
	 * @param known whether an earlier version was applied, even if that has finished
	 */
	void trigger(Session session, Trigger declared, Version version, boolean moved, boolean known, long now)
			throws SQLException, JobPersistenceException {
		JobDetail job = catalog.detail(declared.getJobKey());
		if (job != null) {
			tables.jobs().storeIfAbsent(session, job);
		}
		Calendar calendar = tables.calendars().find(session, declared.getCalendarName());
		if (calendar == null && declared.getCalendarName() != null) {
			throw new ConfigurationException("The trigger " + declared.getKey() + " names the calendar '"
					+ declared.getCalendarName() + "', which does not exist.", "Declare a Calendar bean of that name.");
		}
		OperableTrigger trigger = ZonedCronTrigger.adopt((OperableTrigger) ((OperableTrigger) declared).clone(),
				calendar);
		List<TriggerRows.Locked> locked = tables.triggers().lock(session, List.of(trigger.getKey()));
		OperableTrigger old = locked.isEmpty() ? null : readable(session, trigger.getKey());
		if (old != null && old.getNextFireTime() != null && !moved
				&& fingerprints.schedule(old).equals(fingerprints.schedule(trigger))) {
			old.setJobKey(trigger.getJobKey());
			old.setDescription(trigger.getDescription());
			old.setPriority(trigger.getPriority());
			old.setMisfireInstruction(trigger.getMisfireInstruction());
			old.setJobDataMap(trigger.getJobDataMap());
			trigger = old;
		}
		else {
			try {
				plan(trigger, version, calendar, old, known || old != null, now);
			}
			catch (BoundedCalendar.NoTimeLeftException ex) {
				throw new ConfigurationException("The calendar '" + declared.getCalendarName()
						+ "' excludes every time of the trigger " + declared.getKey() + ".",
						"Change one of the two, or remove the trigger.", ex);
			}
		}
		if (trigger.getNextFireTime() == null) {
			tables.removals().deleteTriggers(session, List.of(trigger.getKey()));
		}
		else if (locked.isEmpty()) {
			tables.writer().store(session, List.of(trigger), true);
		}
		else {
			boolean paused = locked.get(0).is(Trigger.TriggerState.PAUSED);
			tables.writer()
				.overwrite(session, locked.get(0), trigger, paused ? TriggerStates.PAUSED : TriggerStates.WAITING);
		}
	}

	/**
	 * Sets the first time of a new schedule. A change makes up for nothing in the past.
	 */
	private static void plan(OperableTrigger trigger, Version version, @Nullable Calendar calendar,
			@Nullable OperableTrigger old, boolean change, long now) {
		long fired = (old != null) ? TriggerRow.previousOf(old) : -1;
		Date end = trigger.getEndTime();
		boolean startsNow = trigger.getStartTime().getTime() <= version.declaredAt() && !version.isAnchored();
		if (startsNow && (end == null || end.getTime() > now)) {
			// "Now" is the database's. A running interval goes on from its last run.
			long resumed = (fired > 0 && trigger instanceof SimpleTrigger simple)
					? fired + Math.min(simple.getRepeatInterval(), NextTimes.LATEST - fired) : now;
			trigger.setStartTime(new Date((end == null) ? Math.max(now, resumed) : now));
		}
		Date first = trigger.computeFirstFireTime(BoundedCalendar.of(calendar));
		boolean onTheClock = trigger instanceof CronTrigger || trigger instanceof DailyTimeIntervalTrigger;
		boolean passed = first != null && first.getTime() <= Math.max(now, fired)
				&& (onTheClock || (change && !startsNow && trigger.getFireTimeAfter(first) != null));
		if (passed) {
			trigger.setNextFireTime(NextTimes.after(trigger, calendar, Math.max(now, fired)));
		}
		if (fired > 0) {
			trigger.setPreviousFireTime(new Date(fired));
		}
	}

	/** Where the declared value of a key is as it was, the stored value stands. */
	private void keepUnchanged(JobDataMap stored, JobDataMap formerly, JobDataMap declared)
			throws JobPersistenceException {
		for (String key : stored.keySet()) {
			if (fingerprints.ofValue(formerly.get(key)).equals(fingerprints.ofValue(declared.get(key)))) {
				declared.put(key, stored.get(key));
			}
		}
	}

	@Nullable OperableTrigger readable(Session session, TriggerKey key) throws SQLException {
		try {
			return tables.triggers().find(session, List.of(key)).stream().findFirst().orElse(null);
		}
		catch (JobPersistenceException unreadable) {
			return null;
		}
	}

}
