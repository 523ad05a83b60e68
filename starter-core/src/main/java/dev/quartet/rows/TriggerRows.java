package dev.quartet.rows;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;

import dev.quartet.jdbc.Blobs;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.OperableTrigger;

/**
 * Reads, locks and deletes triggers, and sets their state.
 */
public final class TriggerRows {

	private final Blobs blobs;

	public TriggerRows(Blobs blobs) {
		this.blobs = blobs;
	}

	public List<TriggerRow> rows(Session session, Collection<TriggerKey> keys) throws SQLException {
		return keys.isEmpty() ? List.of() : session.sql("triggers").keys(keys).list(TriggerRow::read);
	}

	public List<OperableTrigger> find(Session session, Collection<TriggerKey> keys)
			throws SQLException, JobPersistenceException {
		List<OperableTrigger> triggers = new ArrayList<>();
		for (TriggerRow row : rows(session, keys)) {
			triggers.add(row.decode(blobs));
		}
		return triggers;
	}

	public Trigger.TriggerState state(Session session, TriggerKey key) throws SQLException {
		return session.sql("trigger-state")
			.key(key)
			.first((row) -> TriggerStates.of(row.getString("trigger_state"), row.getBoolean("is_blocked")))
			.orElse(Trigger.TriggerState.NONE);
	}

	public List<String> groups(Session session, GroupMatcher<TriggerKey> matcher) throws SQLException {
		return Groups.matching(session, "trigger-groups", matcher);
	}

	public List<TriggerKey> keysInGroups(Session session, Collection<String> groups) throws SQLException {
		return session.sql("trigger-keys").texts("groups", groups).list(Keys::trigger);
	}

	public List<TriggerKey> keysOfJobs(Session session, Collection<JobKey> jobs) throws SQLException {
		return session.sql("trigger-keys-of-jobs").keys(jobs).list(Keys::trigger);
	}

	public List<JobKey> jobsOf(Session session, Collection<TriggerKey> keys) throws SQLException {
		return session.sql("jobs-of-triggers").keys(keys).list(Keys::job);
	}

	/** Locks the triggers that exist, and returns their latest state. */
	public List<Locked> lock(Session session, Collection<TriggerKey> keys) throws SQLException {
		return keys.isEmpty() ? List.of()
				: session.sql("lock-triggers")
					.keys(Keys.inLockOrder(keys))
					.list((row) -> new Locked(Keys.trigger(row), Keys.job(row), row.getString("trigger_state"),
							row.getString("trigger_type"), nextOf(row)));
	}

	/** Gives the state to those of the triggers that pass the test. */
	public int setState(Session session, Collection<TriggerKey> keys, Predicate<Locked> test, String state)
			throws SQLException {
		int changed = 0;
		for (List<TriggerKey> chunk : Chunks.of(Keys.inLockOrder(keys))) {
			List<Locked> passed = lock(session, chunk).stream().filter(test).toList();
			session.sql("set-trigger-state").with("state", state).forEach(passed, (query, row) -> query.key(row.key()));
			changed += passed.size();
		}
		return changed;
	}

	private static @Nullable Long nextOf(ResultSet row) throws SQLException {
		long next = row.getLong("next_fire_time");
		return (row.wasNull() || next == TriggerRow.NEVER) ? null : next;
	}

	/**
	 * A trigger whose row this transaction has locked.
	 */
	public record Locked(TriggerKey key, JobKey job, String state, String type, @Nullable Long next) {

		public boolean is(Trigger.TriggerState expected) {
			return TriggerStates.of(state, false) == expected;
		}

	}

}
