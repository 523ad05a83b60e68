package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.RowBatch;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.schedule.StandInCron;
import dev.quartet.internal.schedule.ZonedCronTrigger;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;
import org.quartz.spi.OperableTrigger;

import static dev.quartet.internal.store.QuartzTables.TRIGGERS;

/**
 * Stores new and replaced triggers.
 */
public final class TriggerWriter {

	private final Blobs blobs;

	private final JobRepository jobs;

	private final TriggerRepository triggers;

	private final CalendarRepository calendars;

	private final Coexistence coexistence;

	private final Notifier notifier;

	public TriggerWriter(Blobs blobs, JobRepository jobs, TriggerRepository triggers, CalendarRepository calendars,
			Coexistence coexistence, Notifier notifier) {
		this.blobs = blobs;
		this.jobs = jobs;
		this.triggers = triggers;
		this.calendars = calendars;
		this.coexistence = coexistence;
		this.notifier = notifier;
	}

	/** Stores triggers, as paused where their group or their job's group is. */
	public void store(Session session, Collection<? extends Trigger> all, boolean replace)
			throws SQLException, JobPersistenceException {
		store(session, keep(session, all), replace);
	}

	/**
	 * Keeps the pause markers and calendars of triggers that are about to be stored.
	 * Those are locked before any job or trigger.
	 */
	Kept keep(Session session, Collection<? extends Trigger> all) throws SQLException, JobPersistenceException {
		PauseMarkers paused = PauseMarkers.keep(session, all);
		Map<String, @Nullable Calendar> byName = new HashMap<>();
		for (String name : all.stream()
			.map(Trigger::getCalendarName)
			.filter(Objects::nonNull)
			.distinct()
			.sorted()
			.toList()) {
			byName.put(name, calendars.keep(session, name));
		}
		return new Kept(all, paused, byName);
	}

	void store(Session session, Kept kept, boolean replace) throws SQLException, JobPersistenceException {
		Map<TriggerKey, OperableTrigger> byKey = new HashMap<>();
		for (Trigger trigger : kept.triggers()) {
			if (byKey.put(trigger.getKey(), (OperableTrigger) trigger) != null && !replace) {
				throw new ObjectAlreadyExistsException(trigger);
			}
		}
		for (List<TriggerKey> chunk : Chunks.of(Keys.inLockOrder(byKey.keySet()))) {
			storeChunk(session, chunk.stream().map(byKey::get).toList(), kept, replace);
		}
		kept.paused().markNewGroups(session, kept.triggers());
	}

	/** Stores a new trigger, or else locks and returns the one that has its key. */
	public @Nullable LockedTrigger storeOrLock(Session session, OperableTrigger trigger)
			throws SQLException, JobPersistenceException {
		List<OperableTrigger> one = List.of(trigger);
		Kept kept = keep(session, one);
		List<Encoded> rows = List.copyOf(prepare(session, one, kept).values());
		// A trigger that is deleted between the two steps is inserted in the next round.
		while (!insertNew(session, rows)) {
			List<LockedTrigger> old = triggers.lock(session, List.of(trigger.getKey()));
			if (!old.isEmpty()) {
				return old.get(0);
			}
		}
		kept.paused().markNewGroups(session, one);
		finish(session, rows);
		return null;
	}

	/** Writes over a trigger that this transaction has locked. */
	public void overwrite(Session session, LockedTrigger old, OperableTrigger trigger, String state)
			throws SQLException, JobPersistenceException {
		JobKey job = trigger.getJobKey();
		if (!job.equals(old.job())) {
			requireJob(trigger, jobs.keep(session, List.of(job)));
		}
		Encoded row = encode(trigger, state, old.previous() == TriggerRow.NEW);
		update(session, List.of(old), Map.of(old.key(), row));
		finish(session, List.of(row));
	}

	private void storeChunk(Session session, List<OperableTrigger> chunk, Kept kept, boolean replace)
			throws SQLException, JobPersistenceException {
		Map<TriggerKey, Encoded> pending = prepare(session, chunk, kept);
		List<Encoded> rows = List.copyOf(pending.values());
		// A trigger that is deleted between the two steps is inserted in the next round.
		while (!pending.isEmpty()) {
			batch(session, pending.values(), Encoded::state).insertNew(Lock.UPDATE).forEach(pending::remove);
			if (!pending.isEmpty() && !replace) {
				throw new ObjectAlreadyExistsException(pending.values().iterator().next().trigger());
			}
			List<LockedTrigger> old = triggers.lock(session, pending.keySet());
			update(session, old, pending);
			old.forEach((row) -> pending.remove(row.key()));
		}
		finish(session, rows);
	}

	/**
	 * On MySQL, callers whose insert has failed share a lock on the row, and deadlock
	 * when they go on to change it. The insert that locks it instead does not say whether
	 * the row is new, so a state that no stored trigger has tells that.
	 */
	private boolean insertNew(Session session, List<Encoded> one) throws SQLException {
		if (session.dialect() != Dialect.MYSQL) {
			return !batch(session, one, Encoded::state).insertNew(Lock.UPDATE).isEmpty();
		}
		batch(session, one, (row) -> Constants.STATE_DELETED).insertOrLock();
		boolean isNew = triggers.lock(session, List.of(one.get(0).trigger().getKey()))
			.stream()
			.anyMatch((row) -> row.is(Trigger.TriggerState.NONE));
		if (isNew) {
			batch(session, one, Encoded::state).update();
		}
		return isNew;
	}

	/** Keeps the triggers' jobs, and returns the triggers' new rows. */
	private Map<TriggerKey, Encoded> prepare(Session session, List<OperableTrigger> chunk, Kept kept)
			throws SQLException, JobPersistenceException {
		Set<JobKey> existing = jobs.keep(session, chunk.stream().map(Trigger::getJobKey).toList());
		Set<JobKey> held = coexistence.heldJobs(session, existing);
		Map<TriggerKey, Encoded> pending = new LinkedHashMap<>();
		for (OperableTrigger trigger : chunk) {
			requireJob(trigger, existing);
			String ready = held.contains(trigger.getJobKey()) ? TriggerStates.BLOCKED : TriggerStates.WAITING;
			pending.put(trigger.getKey(),
					encode(ZonedCronTrigger.adopt(trigger, kept.calendars().get(trigger.getCalendarName())),
							kept.paused().covers(trigger) ? TriggerStates.PAUSED : ready, true));
		}
		return pending;
	}

	private static void requireJob(Trigger trigger, Set<JobKey> existing) throws JobPersistenceException {
		if (!existing.contains(trigger.getJobKey())) {
			throw new JobPersistenceException(
					"The job (" + trigger.getJobKey() + ") referenced by the trigger does not exist.");
		}
	}

	private Encoded encode(OperableTrigger trigger, String state, boolean isNew) throws JobPersistenceException {
		ColumnLimits.check("A trigger", trigger.getKey(), trigger.getDescription());
		long previous = (isNew && trigger.getPreviousFireTime() == null) ? TriggerRow.NEW
				: TriggerRow.previousOf(trigger);
		OperableTrigger stored = StandInCron.toStored(trigger);
		return new Encoded(stored, state, previous, TriggerDetails.of(stored, blobs),
				blobs.encodeData(stored.getJobDataMap()));
	}

	private void update(Session session, List<LockedTrigger> old, Map<TriggerKey, Encoded> rows) throws SQLException {
		Function<LockedTrigger, Encoded> replacement = (locked) -> Objects.requireNonNull(rows.get(locked.key()));
		batch(session, old.stream().map(replacement).toList(),
				(row) -> coexistence.stateOfRewritten(session, row.trigger().getJobKey(), row.state()))
			.update();
		TriggerDetailRepository.delete(session,
				old.stream()
					.filter((locked) -> !locked.type().equals(replacement.apply(locked).details().type()))
					.toList());
	}

	private void finish(Session session, List<Encoded> rows) throws SQLException {
		Map<TriggerKey, TriggerDetails> details = new LinkedHashMap<>();
		long earliest = Notification.NEVER;
		for (Encoded row : rows) {
			details.put(row.trigger().getKey(), row.details());
			earliest = Math.min(earliest, Objects.requireNonNullElse(row.next(), Notification.NEVER));
		}
		TriggerDetailRepository.store(session, details);
		notifier.announce(session, Notification.triggerDue(earliest));
	}

	private static RowBatch<TriggerKey, Encoded> batch(Session session, Collection<Encoded> rows,
			Function<Encoded, String> state) {
		return TRIGGERS.batch(session, rows, (row) -> row.trigger().getKey())
			.text("job_group", (row) -> row.trigger().getJobKey().getGroup())
			.text("job_name", (row) -> row.trigger().getJobKey().getName())
			.text("description", (row) -> row.trigger().getDescription())
			.number("next_fire_time", Encoded::next)
			.number("prev_fire_time", Encoded::previous)
			.number("priority", (row) -> row.trigger().getPriority())
			.text("trigger_state", state)
			.text("trigger_type", (row) -> row.details().type())
			.number("start_time", (row) -> row.trigger().getStartTime().getTime())
			.number("end_time", Encoded::end)
			.text("calendar_name", (row) -> row.trigger().getCalendarName())
			.number("misfire_instr", (row) -> row.trigger().getMisfireInstruction())
			.blob("job_data", Encoded::data);
	}

	/** Triggers to store, with the pauses and calendars that apply to them. */
	record Kept(Collection<? extends Trigger> triggers, PauseMarkers paused,
			Map<String, @Nullable Calendar> calendars) {
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Encoded(OperableTrigger trigger, String state, long previous, TriggerDetails details,
			byte @Nullable [] data) {

		/** A time up to 1970 would read back as "never", so it is stored as 1. */
		@Nullable Long next() {
			Long next = TriggerRow.nextOf(trigger);
			return (next != null) ? Long.valueOf(Math.max(next, 1)) : null;
		}

		long end() {
			Date end = trigger.getEndTime();
			return (end != null) ? end.getTime() : 0;
		}

	}

}
