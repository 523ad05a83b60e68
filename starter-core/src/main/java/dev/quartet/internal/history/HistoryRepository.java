package dev.quartet.internal.history;

import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Query;
import dev.quartet.internal.jdbc.RowBatch;
import dev.quartet.internal.jdbc.RowReader;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.FailedAttempts;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.KeptPayload;
import dev.quartet.internal.run.Labels;
import dev.quartet.spi.AttemptCounts;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

import org.springframework.util.Assert;

/**
 * Writes, reads and prunes the history.
 */
public class HistoryRepository {

	/** A long result reads as empty, and is fetched only when it is asked for. */
	static final String COLUMNS = """
			run_id, attempt, is_last, job_group, job_name, trigger_group, trigger_name, instance_name, scheduled_at, started_at,
			ended_at, outcome, error, CASE WHEN octet_length(result) > 4096 THEN '' ELSE result END AS result""";

	/**
	 * The condition that the run of row {@code t} has failed and holds up its sequence.
	 * Its history is then kept, since a retry needs it.
	 */
	public static final String HOLDS_UP_SEQUENCE = """
			coalesce((SELECT s.state FROM QRTZ_SEQUENCES s WHERE s.run_id = t.run_id), '') = 'FAILED'""";

	/** The {@code concat} call keeps the planner on the index of run ids. */
	static final String OF_RUNS = " WHERE t.run_id IN (:runs) AND concat(t.sched_name, '') = :sched";

	private final Blobs blobs;

	/** How much of a succeeded run's payload is kept. */
	private final int payloadLength;

	private final List<Consumer<List<HistoryEntry>>> listeners = new CopyOnWriteArrayList<>();

	private PruneListener pruneListener = (session, runIds) -> {
	};

	private final List<Consumer<List<AttemptCounts>>> reopenListeners = new CopyOnWriteArrayList<>();

	public HistoryRepository(Blobs blobs, int payloadLength) {
		this.blobs = blobs;
		this.payloadLength = payloadLength;
	}

	public void onPruned(PruneListener listener) {
		pruneListener = listener;
	}

	/** Tells the listener of the entries that this node has committed. */
	public void onRecorded(Consumer<List<HistoryEntry>> listener) {
		listeners.add(listener);
	}

	/** Tells the listener how the runs that this node has reopened change the counts. */
	public void onReopened(Consumer<List<AttemptCounts>> listener) {
		reopenListeners.add(listener);
	}

	public void record(Session session, List<HistoryEntry> entries) throws SQLException, JobPersistenceException {
		if (!entries.isEmpty()) {
			insert(session, entries);
			tellListeners(session, entries);
		}
	}

	/**
	 * Records runs that were removed together. Listeners hear of each job's first entry
	 * as often as the job has entries, so that a transaction need not hold millions.
	 */
	public void recordAlike(Session session, List<HistoryEntry> entries) throws SQLException, JobPersistenceException {
		insert(session, entries);
		for (List<HistoryEntry> ofJob : entries.stream().collect(Collectors.groupingBy(HistoryEntry::job)).values()) {
			tellListeners(session, Collections.nCopies(ofJob.size(), ofJob.get(0).withoutData()));
		}
	}

	void tellOfReopened(Session session, List<HistoryEntry> entries) {
		// Only the counts are held until the commit, since a transaction may reopen
		// millions.
		List<AttemptCounts> counts = AttemptCounts.undoing(entries.stream().map(HistoryEntry::attempt).toList());
		session.afterCommit(() -> reopenListeners.forEach((listener) -> listener.accept(counts)));
	}

	private void tellListeners(Session session, List<HistoryEntry> entries) {
		session.afterCommit(() -> listeners.forEach((listener) -> listener.accept(entries)));
	}

	protected void insert(Session session, List<HistoryEntry> ended) throws SQLException, JobPersistenceException {
		List<HistoryEntry> entries = ended.stream().map(HistoryEntry::storable).toList();
		IdentityHashMap<HistoryEntry, byte @Nullable []> data = new IdentityHashMap<>(entries.size());
		for (HistoryEntry entry : entries) {
			data.put(entry, dataOf(entry));
		}
		RowBatch.into(session, "QRTZ_HISTORY", entries)
			.uuid("run_id", HistoryEntry::runId)
			.number("attempt", (entry) -> entry.attempt().number())
			.flag("is_last", HistoryEntry::last)
			.text("job_group", (entry) -> entry.job().getGroup())
			.text("job_name", (entry) -> entry.job().getName())
			.text("trigger_group", (entry) -> (entry.trigger() != null) ? entry.trigger().getGroup() : null)
			.text("trigger_name", (entry) -> (entry.trigger() != null) ? entry.trigger().getName() : null)
			.text("instance_name", (entry) -> entry.attempt().node())
			.number("scheduled_at", (entry) -> millis(entry.attempt().scheduledAt()))
			.number("started_at", (entry) -> millis(entry.attempt().startedAt()))
			.number("ended_at", (entry) -> millis(entry.attempt().endedAt()))
			.text("outcome", (entry) -> entry.attempt().outcome().name())
			.text("error", (entry) -> session.encodable(entry.attempt().error()))
			.text("result", (entry) -> session.encodable(entry.result()))
			.blob("job_data", data::get)
			.insert();
		RowBatch
			.into(session, "QRTZ_HISTORY_LABELS",
					entries.stream().filter((entry) -> !entry.labels().equals(Labels.NONE)).toList())
			.uuid("run_id", HistoryEntry::runId)
			.number("attempt", (entry) -> entry.attempt().number())
			.number("ended_at", (entry) -> millis(entry.attempt().endedAt()))
			.text("unique_key", (entry) -> entry.labels().key())
			.text("partition_key", (entry) -> entry.labels().partition())
			.text("trace_id", (entry) -> entry.labels().trace())
			.insert();
		FailureRepository.add(session, entries);
	}

	protected final byte @Nullable [] dataOf(HistoryEntry entry) throws JobPersistenceException {
		return (entry.data() != null) ? blobs.encodeData(entry.data())
				: (entry.payload() != null) ? KeptPayload.encode(entry.payload(), payloadLength, blobs) : null;
	}

	public List<HistoryEntry> attempts(Session session, String runId) throws SQLException {
		return attempts(session, List.of(runId));
	}

	/** Returns the attempts of the runs with their labels, each run's oldest first. */
	public List<HistoryEntry> attempts(Session session, List<String> runIds) throws SQLException {
		return attempts(session, runIds, "");
	}

	/** The same for only the attempt of each run that has ended last. */
	public List<HistoryEntry> latestAttempts(Session session, List<String> runIds) throws SQLException {
		return attempts(session, runIds,
				" AND (t.is_last OR t.attempt = (SELECT max(h.attempt) FROM QRTZ_HISTORY h {index PRIMARY} WHERE h.run_id = t.run_id))");
	}

	private static List<HistoryEntry> attempts(Session session, List<String> runIds, String condition)
			throws SQLException {
		return ofRuns(session,
				"SELECT " + COLUMNS + ", " + labelOf("unique_key") + " AS unique_key, " + labelOf("partition_key")
						+ " AS partition_key FROM QRTZ_HISTORY t {index PRIMARY}" + OF_RUNS + condition
						+ " ORDER BY run_id, attempt, ended_at",
				runIds)
			.list((row) -> read(row, null, Labels.read(row)));
	}

	/** Returns the last attempts of those runs that have finished. */
	public List<HistoryEntry> lastAttempts(Session session, Collection<String> runIds) throws SQLException {
		return runIds.isEmpty() ? List.of()
				: session.sql("SELECT " + COLUMNS + " FROM QRTZ_HISTORY WHERE run_id IN (:runs) AND is_last")
					.with("runs", runIds.stream().map(UUID::fromString).toList())
					.list((row) -> read(row, null, Labels.NONE));
	}

	public Optional<String> result(Session session, String runId) throws SQLException {
		return session.sql("SELECT result FROM QRTZ_HISTORY WHERE run_id = :run AND result IS NOT NULL")
			.with("run", UUID.fromString(runId))
			.first(RowReader.TEXT);
	}

	/**
	 * Returns the data of a run that can be retried, or a success's {@link KeptPayload}.
	 */
	public JobDataMap keptData(Session session, String runId) throws SQLException, JobPersistenceException {
		return blobs.decodeData(session
			.sql("""
					SELECT job_data FROM QRTZ_HISTORY WHERE run_id = :run AND concat(sched_name, '') = :sched AND is_last AND job_data IS NOT NULL
					ORDER BY attempt DESC LIMIT 1""")
			.with("run", UUID.fromString(runId))
			.first((row) -> row.getBytes(1))
			.orElse(null));
	}

	/**
	 * Marks a run that ended without success as unfinished, and returns its last entry.
	 * @throws IllegalStateException if the run has been erased. The change must then be
	 * undone
	 */
	public Optional<HistoryEntry> reopen(Session session, String runId) throws SQLException {
		List<AttemptKey> found = session.sql("""
				SELECT run_id, attempt, ended_at FROM QRTZ_HISTORY
				WHERE run_id = :run AND concat(sched_name, '') = :sched AND is_last AND outcome <> 'SUCCEEDED'""")
			.with("run", UUID.fromString(runId))
			.listLatest(AttemptKey::read);
		for (AttemptKey key : found) {
			if (key.bind(session.sql("""
					UPDATE QRTZ_HISTORY {index PRIMARY} SET is_last = FALSE
					WHERE run_id = :run AND attempt = :attempt AND ended_at = :ended AND is_last""")).update() > 0) {
				Optional<HistoryEntry> last = key.bind(session.sql("SELECT " + COLUMNS
						+ ", job_data FROM QRTZ_HISTORY WHERE run_id = :run AND attempt = :attempt AND ended_at = :ended"))
					.first(this::readWithData);
				Assert.state(last.filter(HistoryEntry::isErased).isEmpty(),
						() -> "Run " + runId + " can't be retried: its data has been erased");
				FailureRepository.remove(session, List.of(runId));
				tellOfReopened(session, last.stream().toList());
				return last;
			}
		}
		return Optional.empty();
	}

	/**
	 * Deletes the oldest attempts with this outcome, from a time on, that no other node
	 * is deleting, and returns them.
	 */
	List<AttemptKey> prune(Session session, Outcome outcome, long from, long before, int limit) throws SQLException {
		String expired = " WHERE outcome = :outcome AND sched_name = :sched AND ended_at >= :from AND ended_at < :before"
				+ ((outcome == Outcome.SUCCEEDED) ? "" : " AND NOT (" + HOLDS_UP_SEQUENCE + ")");
		Query query = session.sql(switch (session.dialect()) {
			case POSTGRESQL ->
				"""
						WITH gone AS (DELETE FROM QRTZ_HISTORY WHERE ctid = ANY (ARRAY(
						    SELECT ctid FROM QRTZ_HISTORY t %s ORDER BY ended_at LIMIT :limit FOR UPDATE SKIP LOCKED))
						  RETURNING run_id, attempt, ended_at, is_last),
						labels AS (DELETE FROM QRTZ_HISTORY_LABELS WHERE ctid = ANY (ARRAY(
						    SELECT (SELECT l.ctid FROM QRTZ_HISTORY_LABELS l
						      WHERE l.run_id = g.run_id AND l.attempt = g.attempt AND l.ended_at = g.ended_at) FROM gone g)))
						SELECT run_id, attempt, ended_at, is_last FROM gone"""
					.formatted(expired);
			case MYSQL -> "SELECT run_id, attempt, ended_at, is_last FROM QRTZ_HISTORY t {index quartet_by_time}"
					+ expired + " ORDER BY ended_at LIMIT :limit FOR UPDATE SKIP LOCKED";
			case H2 -> "SELECT run_id, attempt, ended_at, is_last FROM QRTZ_HISTORY t USE INDEX (IDX_QRTZ_H_BY_TIME)"
					+ expired + " LIMIT :limit FOR UPDATE SKIP LOCKED";
		}).with("outcome", outcome.name()).with("from", from).with("before", before).with("limit", limit);
		return finishPruning(session, query, FailedAttempts.OUTCOMES.contains(outcome));
	}

	/**
	 * Deletes the attempts that a query locks, unless it has done so itself as on
	 * PostgreSQL, and the records of the workflows that those have ended.
	 */
	protected List<AttemptKey> finishPruning(Session session, Query attempts, boolean hasFailures) throws SQLException {
		List<Map.Entry<AttemptKey, Boolean>> locked = attempts
			.list((row) -> Map.entry(AttemptKey.read(row), row.getBoolean("is_last")));
		List<AttemptKey> keys = locked.stream().map(Map.Entry::getKey).toList();
		if (session.dialect() != Dialect.POSTGRESQL) {
			AttemptKey.delete(session, keys);
		}
		List<String> ended = locked.stream().filter(Map.Entry::getValue).map((last) -> last.getKey().runId()).toList();
		if (hasFailures) {
			FailureRepository.remove(session, ended);
		}
		WorkflowRecords.delete(session, ended);
		pruneListener.pruned(session, keys.stream().map(AttemptKey::runId).collect(Collectors.toSet()));
		return keys;
	}

	/** Starts a statement that has the runs' ids as {@code :runs}. */
	static Query ofRuns(Session session, String sql, Collection<String> runIds) {
		Query query = session.sql(sql).with("runs", runIds.stream().map(UUID::fromString).toList());
		return session.belongsToCaller() ? query.replanned() : query;
	}

	/** Returns the SQL for a label of row {@code t}. */
	public static String labelOf(String column) {
		return """
				(SELECT l.%1$s FROM QRTZ_HISTORY_LABELS l {index PRIMARY}
				 WHERE l.run_id = t.run_id AND l.attempt = t.attempt AND l.ended_at = t.ended_at)""".formatted(column);
	}

	public static Attempt readAttempt(ResultSet row) throws SQLException {
		Long started = row.getObject("started_at", Long.class);
		return new Attempt(row.getInt("attempt"), row.getString("instance_name"),
				Instant.ofEpochMilli(row.getLong("scheduled_at")),
				(started != null) ? Instant.ofEpochMilli(started) : null, Instant.ofEpochMilli(row.getLong("ended_at")),
				Outcome.valueOf(row.getString("outcome")), row.getString("error"));
	}

	HistoryEntry readWithData(ResultSet row) throws SQLException {
		try {
			return read(row, blobs.decodeData(row.getBytes("job_data")), Labels.NONE);
		}
		catch (JobPersistenceException ex) {
			throw new SQLDataException(ex.getMessage(), "22000", ex);
		}
	}

	private static HistoryEntry read(ResultSet row, @Nullable JobDataMap data, Labels labels) throws SQLException {
		TriggerKey trigger = (row.getString("trigger_name") != null) ? Keys.trigger(row) : null;
		return new HistoryEntry(row.getString("run_id"), Keys.job(row), trigger, readAttempt(row),
				row.getBoolean("is_last"), row.getString("result"), data, labels);
	}

	private static @Nullable Long millis(@Nullable Instant time) {
		return (time != null) ? time.toEpochMilli() : null;
	}

	/** Is called in the transaction that prunes attempts of these runs. */
	@FunctionalInterface
	public interface PruneListener {

		void pruned(Session session, Collection<String> runIds) throws SQLException;

	}

}
