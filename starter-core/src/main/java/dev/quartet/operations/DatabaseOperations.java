package dev.quartet.operations;

import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

import dev.quartet.Outcome;
import dev.quartet.execution.HistoryEntry;
import dev.quartet.firing.Node;
import dev.quartet.jdbc.Calls;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import dev.quartet.store.ClusterNode;
import dev.quartet.support.BackgroundLoop;
import dev.quartet.support.BackgroundLoops;
import dev.quartet.support.Text;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the whole cluster from its tables, so every node gives the same answers.
 */
final class DatabaseOperations implements Operations {

	private static final Logger logger = LoggerFactory.getLogger(DatabaseOperations.class);

	private static final int CHECK_INS_UNTIL_SILENT = 3;

	private final ClusterNode cluster;

	private final Node node;

	private final Calls calls;

	private final ActivityWriter writer;

	private final BackgroundLoop loop;

	private final ActionLog actions;

	DatabaseOperations(ClusterNode cluster, Activity activity, BackgroundLoops loops) {
		this.cluster = cluster;
		this.node = cluster.parts();
		this.calls = cluster.calls();
		this.writer = new ActivityWriter(node.database(), node.membership(), activity);
		this.loop = loops.add("activity", writer);
		this.actions = new DatabaseActionLog(calls, node.tables().runs());
		cluster.beforeLeaving(this::writeLastCounts);
	}

	@Override
	public void onRecorded(Consumer<List<HistoryEntry>> listener) {
		node.tables().history().onRecorded(listener);
	}

	@Override
	public Standing standing() {
		return new Standing(node.id(), true, node.membership().lease().isValid(),
				cluster.worker().isHeldByStockNodes());
	}

	@Override
	public List<NodeFacts> nodes() throws JobPersistenceException {
		long now = node.now();
		return calls.read((session) -> session.sql("view-nodes").list((row) -> {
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
		return calls.read((session) -> Set.copyOf(session.sql("view-nodes-declaring").key(job).strings()));
	}

	@Override
	public Backlog backlog() throws JobPersistenceException {
		long now = node.now();
		return calls.read((session) -> session.sql("view-backlog")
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
		return calls.read((session) -> session.sql("view-activity")
			.with("since", since.toEpochMilli())
			.list((row) -> new Minute(row.getLong("minute_start"), row.getLong("succeeded"), row.getLong("failed"),
					row.getLong("started"), row.getLong("lateness_sum"), row.getLong("lateness_max"))));
	}

	@Override
	public Map<JobKey, Instant> lastSuccesses() throws JobPersistenceException {
		return calls.read((session) -> session.sql("view-last-successes")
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
		return calls.read((session) -> runs(session).running());
	}

	@Override
	public List<RunFacts> queued(@Nullable JobKey job, String afterId, int limit) throws JobPersistenceException {
		return calls.read((session) -> runs(session).queued(job, afterId, limit));
	}

	@Override
	public List<RunFacts> ended(Set<Outcome> outcomes, @Nullable JobKey job, Position before, int limit)
			throws JobPersistenceException {
		return calls.read((session) -> runs(session).ended(outcomes, job, before, limit));
	}

	@Override
	public JobDataMap dataOf(String runId) throws JobPersistenceException {
		return calls.read((session) -> runs(session).dataOf(runId));
	}

	@Override
	public ActionLog actions() {
		return actions;
	}

	private void writeLastCounts() {
		// A loop that has outlived its stop is stuck on the database, as this would be.
		if (loop.isAlive()) {
			return;
		}
		try {
			writer.step();
		}
		catch (SQLException | JobPersistenceException ex) {
			logger.warn("This node's last runs are missing from charts and from times of last success: {}",
					Text.oneLine(ex));
		}
	}

	private ScheduleReader schedule(Session session) {
		return new ScheduleReader(session, node.tables());
	}

	private RunReader runs(Session session) {
		return new RunReader(session, node.tables());
	}

}
