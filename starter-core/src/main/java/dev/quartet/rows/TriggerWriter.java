package dev.quartet.rows;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Date;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import dev.quartet.cluster.Broadcaster;
import dev.quartet.cluster.News;
import dev.quartet.jdbc.Blobs;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import dev.quartet.schedule.ZonedCronTrigger;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.spi.OperableTrigger;

/**
 * Stores new and replaced triggers.
 */
public final class TriggerWriter {

	private final Blobs blobs;

	private final JobRows jobs;

	private final TriggerRows triggers;

	private final Blocking blocking;

	private final Broadcaster broadcaster;

	public TriggerWriter(Blobs blobs, JobRows jobs, TriggerRows triggers, Blocking blocking, Broadcaster broadcaster) {
		this.blobs = blobs;
		this.jobs = jobs;
		this.triggers = triggers;
		this.blocking = blocking;
		this.broadcaster = broadcaster;
	}

	/** Stores triggers, as paused where their group or their job's group is. */
	public void store(Session session, Collection<? extends Trigger> all, boolean replace)
			throws SQLException, JobPersistenceException {
		Map<TriggerKey, OperableTrigger> byKey = new HashMap<>();
		for (Trigger trigger : all) {
			if (byKey.put(trigger.getKey(), (OperableTrigger) trigger) != null && !replace) {
				throw new ObjectAlreadyExistsException(trigger);
			}
		}
		for (List<TriggerKey> chunk : Chunks.of(Keys.inLockOrder(byKey.keySet()))) {
			storeChunk(session, chunk.stream().map(byKey::get).toList(), replace);
		}
	}

	/** Writes over a trigger that this transaction has locked. */
	public void overwrite(Session session, TriggerRows.Locked old, OperableTrigger trigger, String state)
			throws SQLException, JobPersistenceException {
		JobKey job = trigger.getJobKey();
		if (!job.equals(old.job())) {
			requireJob(trigger, jobs.keep(session, List.of(job)));
		}
		Encoded row = encode(trigger, state);
		update(session, List.of(old), Map.of(old.key(), row));
		finish(session, List.of(row));
	}

	private void storeChunk(Session session, List<OperableTrigger> chunk, boolean replace)
			throws SQLException, JobPersistenceException {
		PauseMarkers paused = PauseMarkers.keep(session, chunk);
		Map<String, Calendar> calendars = CalendarRows.keep(session, blobs, chunk);
		Set<JobKey> existing = jobs.keep(session, chunk.stream().map(Trigger::getJobKey).toList());
		Set<JobKey> held = blocking.held(session, existing);
		Map<TriggerKey, Encoded> pending = new LinkedHashMap<>();
		for (OperableTrigger trigger : chunk) {
			requireJob(trigger, existing);
			String ready = held.contains(trigger.getJobKey()) ? TriggerStates.BLOCKED : TriggerStates.WAITING;
			pending.put(trigger.getKey(),
					encode(ZonedCronTrigger.adopt(trigger, calendars.get(trigger.getCalendarName())),
							paused.covers(trigger) ? TriggerStates.PAUSED : ready));
		}
		List<Encoded> rows = List.copyOf(pending.values());
		// A trigger that is deleted between the two steps goes round again.
		while (!pending.isEmpty()) {
			insert(session, pending.values()).forEach(pending::remove);
			if (!pending.isEmpty() && !replace) {
				throw new ObjectAlreadyExistsException(pending.values().iterator().next().trigger());
			}
			List<TriggerRows.Locked> old = triggers.lock(session, pending.keySet());
			update(session, old, pending);
			old.forEach((row) -> pending.remove(row.key()));
		}
		paused.markNewGroups(session, chunk);
		finish(session, rows);
	}

	private static void requireJob(Trigger trigger, Set<JobKey> existing) throws JobPersistenceException {
		if (!existing.contains(trigger.getJobKey())) {
			throw new JobPersistenceException(
					"The job (" + trigger.getJobKey() + ") referenced by the trigger does not exist.");
		}
	}

	private Encoded encode(OperableTrigger trigger, String state) throws JobPersistenceException {
		Limits.check("A trigger", trigger.getKey(), trigger.getDescription());
		return new Encoded(trigger, state, TriggerDetails.of(trigger, blobs),
				blobs.encodeData(trigger.getJobDataMap()));
	}

	private void finish(Session session, List<Encoded> rows) throws SQLException {
		Map<TriggerKey, TriggerDetails> details = new LinkedHashMap<>();
		long earliest = News.NEVER;
		for (Encoded row : rows) {
			details.put(row.trigger().getKey(), row.details());
			earliest = Math.min(earliest, Objects.requireNonNullElse(row.next(), News.NEVER));
		}
		TriggerDetails.store(session, details);
		broadcaster.announce(session, News.due(earliest));
	}

	private static List<TriggerKey> insert(Session session, Collection<Encoded> rows) throws SQLException {
		return session.sql("insert-triggers")
			.keys(rows.stream().map((row) -> row.trigger().getKey()).toList())
			.texts("jobGroup", rows, (row) -> row.trigger().getJobKey().getGroup())
			.texts("jobName", rows, (row) -> row.trigger().getJobKey().getName())
			.texts("description", rows, (row) -> row.trigger().getDescription())
			.numbers("next", rows, Encoded::next)
			.numbers("previous", rows, (row) -> TriggerRow.previousOf(row.trigger()))
			.numbers("priority", rows, (row) -> row.trigger().getPriority())
			.texts("state", rows, Encoded::state)
			.texts("type", rows, (row) -> row.details().type())
			.numbers("start", rows, (row) -> row.trigger().getStartTime().getTime())
			.numbers("end", rows, Encoded::end)
			.texts("calendar", rows, (row) -> row.trigger().getCalendarName())
			.numbers("misfire", rows, (row) -> row.trigger().getMisfireInstruction())
			.blobs("data", rows, Encoded::data)
			.list(Keys::trigger);
	}

	private void update(Session session, List<TriggerRows.Locked> old, Map<TriggerKey, Encoded> rows)
			throws SQLException {
		List<TriggerRows.Locked> retyped = new ArrayList<>();
		session.sql("update-trigger").forEach(old, (query, locked) -> {
			Encoded row = Objects.requireNonNull(rows.get(locked.key()));
			OperableTrigger trigger = row.trigger();
			if (!locked.type().equals(row.details().type())) {
				retyped.add(locked);
			}
			query.key(locked.key())
				.with("jobGroup", trigger.getJobKey().getGroup())
				.with("jobName", trigger.getJobKey().getName())
				.with("description", trigger.getDescription())
				.with("next", row.next())
				.with("previous", TriggerRow.previousOf(trigger))
				.with("priority", trigger.getPriority())
				.with("state", blocking.stateOfRewritten(session, trigger.getJobKey(), row.state()))
				.with("type", row.details().type())
				.with("start", trigger.getStartTime().getTime())
				.with("end", row.end())
				.with("calendar", trigger.getCalendarName())
				.with("misfire", trigger.getMisfireInstruction())
				.with("data", row.data());
		});
		if (!retyped.isEmpty()) {
			session.sql("delete-old-details")
				.keys(retyped.stream().map(TriggerRows.Locked::key).toList())
				.texts("type", retyped, TriggerRows.Locked::type)
				.number();
		}
	}

	@SuppressWarnings("ArrayRecordComponent")
	private record Encoded(OperableTrigger trigger, String state, TriggerDetails details, byte @Nullable [] data) {

		/**
		 * A time up to 1970 would read back as "never", and it is just as overdue at 1.
		 */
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
