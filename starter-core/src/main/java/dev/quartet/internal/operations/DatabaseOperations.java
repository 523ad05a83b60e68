package dev.quartet.internal.operations;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

import dev.quartet.Outcome;
import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Calls;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.TriggerRow;
import dev.quartet.spi.ActionLog;
import dev.quartet.spi.Backlog;
import dev.quartet.spi.JobFacts;
import dev.quartet.spi.Minute;
import dev.quartet.spi.NodeFacts;
import dev.quartet.spi.Operations;
import dev.quartet.spi.Position;
import dev.quartet.spi.RunFacts;
import dev.quartet.spi.TriggerFacts;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * Reads the whole cluster from its tables, so every node gives the same answers.
 */
public final class DatabaseOperations implements Operations {

	private static final int CHECK_INS_UNTIL_SILENT = 3;

	private final Calls calls;

	private final DatabaseClock clock;

	private final Supplier<Standing> standing;

	private final TriggerRepository triggers;

	private final HistoryRepository history;

	private final Blobs blobs;

	private final ActionLog actions;

	public DatabaseOperations(Calls calls, DatabaseClock clock, Supplier<Standing> standing, TriggerRepository triggers,
			HistoryRepository history, Blobs blobs, ActionLog actions) {
		this.calls = calls;
		this.clock = clock;
		this.standing = standing;
		this.triggers = triggers;
		this.history = history;
		this.blobs = blobs;
		this.actions = actions;

	}

	@Override
	public void onRecorded(Consumer<List<HistoryEntry>> listener) {
		history.onRecorded(listener);
	}

	@Override
	public Standing standing() {
		return standing.get();
	}

	@Override
	public List<NodeFacts> nodes() throws JobPersistenceException {
		long now = clock.now();
		return calls.read((session) -> session
			.sql("""
					SELECT s.instance_name, s.last_checkin_time, s.checkin_interval, n.token, n.joined_at, n.threads, n.only_jobs
					FROM QRTZ_SCHEDULER_STATE s
					LEFT JOIN QRTZ_NODES n ON n.sched_name = s.sched_name AND n.instance_name = s.instance_name
					WHERE s.sched_name = :sched
					ORDER BY s.instance_name""")
			.list((row) -> {
				long checkIn = row.getLong("last_checkin_time");
				String onlyJobs = row.getString("only_jobs");
				return new NodeFacts(row.getString("instance_name"), row.getString("token") == null,
						now - checkIn > CHECK_INS_UNTIL_SILENT * row.getLong("checkin_interval"),
						RunReader.time(row, "joined_at"), Instant.ofEpochMilli(checkIn), row.getInt("threads"),
						(onlyJobs != null) ? onlyJobs.lines().sorted().toList() : List.of());
			}));
	}

	@Override
	public Set<String> nodesDeclaring(JobKey job) throws JobPersistenceException {
		return calls.read((session) -> Set.copyOf(session
			.sql("""
					SELECT n.instance_name FROM QRTZ_NODES n
					WHERE n.sched_name = :sched AND (
					    SELECT count(*) FROM QRTZ_NODE_DECLARATIONS d
					    WHERE d.sched_name = :sched AND d.token = n.token AND d.kind = 'JOB' AND d.item_group = :group AND d.item_name = :name) > 0""")
			.key(job)
			.strings()));
	}

	@Override
	public Backlog backlog() throws JobPersistenceException {
		long now = clock.now();
		return calls.read((session) -> session
			.sql("""
					SELECT count(*) AS due, count(CASE WHEN next_fire_time < :late THEN 1 END) AS late, min(next_fire_time) AS oldest,
					       (SELECT count(*) FROM (
					           SELECT 1 AS one FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_state = 'ERROR' LIMIT :limit) e
					       ) AS in_error,
					       (SELECT count(*) FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND state = 'EXECUTING') AS running
					FROM ((SELECT next_fire_time FROM QRTZ_TRIGGERS
					       WHERE sched_name = :sched AND trigger_state = 'WAITING' AND next_fire_time <= :now
					       ORDER BY next_fire_time LIMIT :limit)
					      UNION ALL
					      (SELECT next_fire_time FROM QRTZ_TRIGGERS
					       WHERE sched_name = :sched AND trigger_state = 'BLOCKED' AND next_fire_time BETWEEN 1 AND :now
					       ORDER BY next_fire_time LIMIT :limit)
					      ORDER BY next_fire_time LIMIT :limit) d""")
			.with("now", now)
			.with("late", now - Backlog.LATE.toMillis())
			.with("limit", Backlog.LIMIT)
			.first((row) -> new Backlog(row.getInt("due"), row.getInt("late"),
					Duration.ofMillis((row.getInt("due") > 0) ? now - row.getLong("oldest") : 0),
					row.getInt("in_error"), row.getInt("running")))
			.orElseThrow());
	}

	@Override
	public List<Minute> activity(Instant since) throws JobPersistenceException {
		return calls.read((session) -> session.sql("""
				SELECT minute_start, sum(succeeded) AS succeeded, sum(failed) AS failed, sum(started) AS started,
				       sum(lateness_sum) AS lateness_sum, max(lateness_max) AS lateness_max
				FROM QRTZ_ACTIVITY WHERE sched_name = :sched AND minute_start >= :since
				GROUP BY minute_start ORDER BY minute_start""")
			.with("since", since.toEpochMilli())
			.list((row) -> new Minute(row.getLong("minute_start"), row.getLong("succeeded"), row.getLong("failed"),
					row.getLong("started"), row.getLong("lateness_sum"), row.getLong("lateness_max"))));
	}

	@Override
	public Map<JobKey, Instant> lastSuccesses() throws JobPersistenceException {
		return calls.read((session) -> session
			.sql("SELECT job_group, job_name, ended_at FROM QRTZ_LAST_SUCCESSES WHERE sched_name = :sched")
			.list((row) -> Map.entry(Keys.job(row), Instant.ofEpochMilli(row.getLong("ended_at"))))
			.stream()
			.collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
	}

	@Override
	public List<JobKey> jobKeys(String text, @Nullable JobKey after, int limit) throws JobPersistenceException {
		return calls.read((session) -> schedule(session).jobKeys(text, after, limit));
	}

	@Override
	public List<JobFacts> jobs(List<JobKey> keys) throws JobPersistenceException {
		return calls.read((session) -> schedule(session).jobs(keys));
	}

	@Override
	public List<TriggerKey> scheduleKeys(@Nullable TriggerKey after, int limit) throws JobPersistenceException {
		return calls.read((session) -> schedule(session).scheduleKeys(after, limit));
	}

	@Override
	public List<TriggerKey> errorKeys(@Nullable TriggerKey after, int limit) throws JobPersistenceException {
		return calls.read((session) -> schedule(session).errorKeys(after, limit));
	}

	@Override
	public List<TriggerFacts> triggers(List<TriggerKey> keys) throws JobPersistenceException {
		return calls.read((session) -> schedule(session).triggers(keys));
	}

	@Override
	public List<RunFacts> running() throws JobPersistenceException {
		return calls.read((session) -> new RunReader(session).running());
	}

	@Override
	public List<RunFacts> queued(@Nullable JobKey job, String afterId, int limit) throws JobPersistenceException {
		return calls.read((session) -> new RunReader(session).queued(job, afterId, limit));
	}

	@Override
	public List<RunFacts> ended(Set<Outcome> outcomes, @Nullable JobKey job, Position before, int limit)
			throws JobPersistenceException {
		return calls.read((session) -> new RunReader(session).ended(outcomes, job, before, limit));
	}

	@Override
	public JobDataMap dataOf(String runId) throws JobPersistenceException {
		return calls.read((session) -> {
			List<TriggerRow> queued = triggers.rows(session, List.of(QueuedRun.keyOf(runId)));
			return queued.isEmpty() ? history.keptData(session, runId) : blobs.decodeData(queued.get(0).data());
		});
	}

	@Override
	public ActionLog actions() {
		return actions;
	}

	private ScheduleReader schedule(Session session) {
		return new ScheduleReader(session, triggers, blobs);
	}

}
