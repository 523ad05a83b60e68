package dev.quartet.operations;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

import dev.quartet.execution.QueuedRun;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.Tables;
import dev.quartet.rows.TriggerRow;
import dev.quartet.rows.TriggerStates;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.utils.Key;

/**
 * Reads jobs and triggers for display. A row that can't be decoded is described, so that
 * it spoils no page.
 */
final class ScheduleReader {

	private static final TriggerKey FIRST = new TriggerKey("", "");

	private static final int TRIGGERS_PER_JOB = JobFacts.Queued.LIMIT + JobFacts.MAX_SCHEDULES;

	private final Session session;

	private final Tables tables;

	ScheduleReader(Session session, Tables tables) {
		this.session = session;
		this.tables = tables;
	}

	/**
	 * Databases disagree on the case of other letters than ASCII's, so those match
	 * anything.
	 */
	List<JobKey> jobKeys(String text, @Nullable JobKey after, int limit) throws SQLException {
		String pattern = ("%" + text + "%").replaceAll("[^A-Za-z0-9.-]+", "%").toLowerCase(Locale.ROOT);
		return session.sql("view-job-keys")
			.key((after != null) ? after : FIRST)
			.with("pattern", pattern)
			.with("limit", limit)
			.list(Keys::job);
	}

	List<JobFacts> jobs(List<JobKey> keys) throws SQLException {
		List<JobFacts> jobs = new ArrayList<>();
		for (JobKey key : keys) {
			List<Stub> triggers = session.sql("view-triggers-of-job")
				.key(key)
				.with("limit", TRIGGERS_PER_JOB)
				.list(Stub::read);
			List<TriggerFacts> schedules = triggers(
					schedulesAmong(key, triggers).stream().sorted().limit(JobFacts.MAX_SCHEDULES).toList());
			JobFacts.Queued queue = JobFacts.Queued.of(triggers.stream()
				.filter((stub) -> stub.isRun() && stub.next() > 0)
				.map((stub) -> new JobFacts.Queued.Entry(stub.state(), Instant.ofEpochMilli(stub.next())))
				.toList());
			RunFacts last = new RunReader(session, tables).latest(key);
			session.sql("view-job")
				.key(key)
				.first((row) -> new JobFacts(key, row.getString("description"), row.getString("job_class_name"),
						row.getBoolean("is_nonconcurrent"), row.getLong("pauses") > 0,
						RunReader.time(row, "orphaned_at"), schedules, queue, last))
				.ifPresent(jobs::add);
		}
		return jobs;
	}

	/** Reads the groups before the queue and those after it, but never the queue. */
	List<TriggerKey> scheduleKeys(@Nullable TriggerKey after, int limit) throws SQLException {
		TriggerKey from = (after != null) ? after : FIRST;
		List<TriggerKey> keys = new ArrayList<>(keys("view-schedules-before-queue", from, limit));
		keys.addAll(keys("view-schedules-in-group-after-queue", from, limit));
		keys.addAll(keys("view-schedules-in-later-groups", from, limit));
		return keys.stream().limit(limit).toList();
	}

	List<TriggerKey> errorKeys(@Nullable TriggerKey after, int limit) throws SQLException {
		return keys("view-error-triggers", (after != null) ? after : FIRST, limit);
	}

	List<TriggerFacts> triggers(List<TriggerKey> keys) throws SQLException {
		return tables.triggers()
			.rows(session, keys)
			.stream()
			.sorted(Comparator.comparingInt((row) -> keys.indexOf(row.key())))
			.map(this::describe)
			.toList();
	}

	private List<TriggerKey> schedulesAmong(JobKey job, List<Stub> triggers) throws SQLException {
		List<TriggerKey> schedules = triggers.stream().filter((stub) -> !stub.isRun()).map(Stub::key).toList();
		boolean crowdedOut = triggers.size() == TRIGGERS_PER_JOB && schedules.size() < JobFacts.MAX_SCHEDULES;
		return crowdedOut ? keys("view-schedules-of-busy-job", job, JobFacts.MAX_SCHEDULES) : schedules;
	}

	private List<TriggerKey> keys(String statement, Key<?> key, int limit) throws SQLException {
		return session.sql(statement).key(key).with("limit", limit).list(Keys::trigger);
	}

	private TriggerFacts describe(TriggerRow row) {
		Trigger.TriggerState state = TriggerStates.of(row.state(), false);
		try {
			return new TriggerFacts(row.key(), row.job(), state, row.decode(tables.blobs()), null);
		}
		catch (JobPersistenceException ex) {
			return new TriggerFacts(row.key(), row.job(), state, null, ex.getMessage());
		}
	}

	private record Stub(TriggerKey key, Trigger.TriggerState state, long next) {

		static Stub read(ResultSet row) throws SQLException {
			return new Stub(Keys.trigger(row), TriggerStates.of(row.getString("trigger_state"), false),
					row.getLong("next_fire_time"));
		}

		boolean isRun() {
			return QueuedRun.GROUP.equals(key.getGroup());
		}

	}

}
