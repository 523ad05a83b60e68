package dev.quartet.internal.history;

import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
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
import dev.quartet.internal.jdbc.Table;
import dev.quartet.internal.run.HistoryEntry;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * Writes, reads and prunes the history.
 */
public class HistoryRepository {

	/** A long result reads as empty, and is fetched only when it is asked for. */
	private static final String COLUMNS = """
			run_id, attempt, is_last, job_group, job_name, trigger_group, trigger_name, instance_name, scheduled_at, started_at,
			ended_at, outcome, error, CASE WHEN octet_length(result) > 4096 THEN '' ELSE result END AS result""";

	/** For MySQL and H2, which compare the key's numbers with text. */
	private static final Table<RowKey> ROWS = Table.of("QRTZ_HISTORY", List.of("run_id", "attempt", "ended_at"),
			RowKey::values, RowKey::read);

	private final Blobs blobs;

	private final List<Consumer<List<HistoryEntry>>> listeners = new CopyOnWriteArrayList<>();

	public HistoryRepository(Blobs blobs) {
		this.blobs = blobs;
	}

	/** Tells the listener of the entries that this node has committed. */
	public void onRecorded(Consumer<List<HistoryEntry>> listener) {
		listeners.add(listener);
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

	private void tellListeners(Session session, List<HistoryEntry> entries) {
		session.afterCommit(() -> listeners.forEach((listener) -> listener.accept(entries)));
	}

	protected void insert(Session session, List<HistoryEntry> entries) throws SQLException, JobPersistenceException {
		IdentityHashMap<HistoryEntry, byte @Nullable []> data = new IdentityHashMap<>();
		for (HistoryEntry entry : entries) {
			if (entry.data() != null) {
				data.put(entry, blobs.encodeData(entry.data()));
			}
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
	}

	/** The {@code concat} call keeps the planner on the index of run ids. */
	public List<HistoryEntry> attempts(Session session, String runId) throws SQLException {
		return session.sql("SELECT " + COLUMNS
				+ " FROM QRTZ_HISTORY WHERE run_id = :run AND concat(sched_name, '') = :sched ORDER BY attempt, ended_at")
			.with("run", UUID.fromString(runId))
			.list((row) -> read(row, null));
	}

	/** Returns the last attempts of those runs that have finished. */
	public List<HistoryEntry> lastAttempts(Session session, Collection<String> runIds) throws SQLException {
		return runIds.isEmpty() ? List.of()
				: session.sql("SELECT " + COLUMNS + " FROM QRTZ_HISTORY WHERE run_id IN (:runs) AND is_last")
					.with("runs", runIds.stream().map(UUID::fromString).toList())
					.list((row) -> read(row, null));
	}

	public Optional<String> result(Session session, String runId) throws SQLException {
		return session.sql("SELECT result FROM QRTZ_HISTORY WHERE run_id = :run AND result IS NOT NULL")
			.with("run", UUID.fromString(runId))
			.first(RowReader.TEXT);
	}

	/** Returns the data that a run which can be retried has left. */
	public JobDataMap keptData(Session session, String runId) throws SQLException, JobPersistenceException {
		return blobs.decodeData(session
			.sql("""
					SELECT job_data FROM QRTZ_HISTORY WHERE run_id = :run AND concat(sched_name, '') = :sched AND job_data IS NOT NULL
					ORDER BY attempt DESC LIMIT 1""")
			.with("run", UUID.fromString(runId))
			.first((row) -> row.getBytes(1))
			.orElse(null));
	}

	/**
	 * Marks a run that ended without success as unfinished, and returns its last entry.
	 */
	public Optional<HistoryEntry> reopen(Session session, String runId) throws SQLException {
		List<RowKey> found = session.sql("""
				SELECT run_id, attempt, ended_at FROM QRTZ_HISTORY
				WHERE run_id = :run AND concat(sched_name, '') = :sched AND is_last AND outcome <> 'SUCCEEDED'""")
			.with("run", UUID.fromString(runId))
			.listLatest(RowKey::read);
		for (RowKey key : found) {
			if (key.bind(session.sql("""
					UPDATE QRTZ_HISTORY {index PRIMARY} SET is_last = FALSE
					WHERE run_id = :run AND attempt = :attempt AND ended_at = :ended AND is_last""")).update() > 0) {
				return key.bind(session.sql("SELECT " + COLUMNS
						+ ", job_data FROM QRTZ_HISTORY WHERE run_id = :run AND attempt = :attempt AND ended_at = :ended"))
					.first(this::readWithData);
			}
		}
		return Optional.empty();
	}

	/**
	 * Deletes the oldest attempts with this outcome that no other node is deleting, and
	 * returns how many.
	 */
	int prune(Session session, Outcome outcome, long before, int limit) throws SQLException {
		Query query = session.sql(switch (session.dialect()) {
			case POSTGRESQL ->
				"""
						DELETE FROM QRTZ_HISTORY WHERE ctid = ANY (ARRAY(
						  SELECT ctid FROM QRTZ_HISTORY WHERE outcome = :outcome AND sched_name = :sched AND ended_at < :before
						  ORDER BY ended_at LIMIT :limit FOR UPDATE SKIP LOCKED))""";
			case MYSQL -> """
					SELECT run_id, attempt, ended_at FROM QRTZ_HISTORY {index quartet_by_time}
					WHERE outcome = :outcome AND sched_name = :sched AND ended_at < :before
					ORDER BY ended_at LIMIT :limit FOR UPDATE SKIP LOCKED""";
			case H2 ->
				"""
						SELECT run_id, attempt, ended_at FROM QRTZ_HISTORY USE INDEX (IDX_QRTZ_H_BY_TIME)
						WHERE outcome = :outcome AND sched_name = :sched AND ended_at < :before LIMIT :limit FOR UPDATE SKIP LOCKED""";
		}).with("outcome", outcome.name()).with("before", before).with("limit", limit);
		if (session.dialect() == Dialect.POSTGRESQL) {
			return query.update();
		}
		List<RowKey> locked = query.list(RowKey::read);
		ROWS.rows(session, locked).delete();
		return locked.size();
	}

	public static Attempt readAttempt(ResultSet row) throws SQLException {
		Long started = row.getObject("started_at", Long.class);
		return new Attempt(row.getInt("attempt"), row.getString("instance_name"),
				Instant.ofEpochMilli(row.getLong("scheduled_at")),
				(started != null) ? Instant.ofEpochMilli(started) : null, Instant.ofEpochMilli(row.getLong("ended_at")),
				Outcome.valueOf(row.getString("outcome")), row.getString("error"));
	}

	private HistoryEntry readWithData(ResultSet row) throws SQLException {
		try {
			return read(row, blobs.decodeData(row.getBytes("job_data")));
		}
		catch (JobPersistenceException ex) {
			throw new SQLDataException(ex.getMessage(), "22000", ex);
		}
	}

	private static HistoryEntry read(ResultSet row, @Nullable JobDataMap data) throws SQLException {
		TriggerKey trigger = (row.getString("trigger_name") != null) ? Keys.trigger(row) : null;
		return new HistoryEntry(row.getString("run_id"), Keys.job(row), trigger, readAttempt(row),
				row.getBoolean("is_last"), row.getString("result"), data);
	}

	private static @Nullable Long millis(@Nullable Instant time) {
		return (time != null) ? time.toEpochMilli() : null;
	}

	private record RowKey(String runId, long attempt, long endedAt) {

		static RowKey read(ResultSet row) throws SQLException {
			return new RowKey(row.getString("run_id"), row.getLong("attempt"), row.getLong("ended_at"));
		}

		List<String> values() {
			return List.of(runId, String.valueOf(attempt), String.valueOf(endedAt));
		}

		Query bind(Query query) {
			return query.with("run", UUID.fromString(runId)).with("attempt", attempt).with("ended", endedAt);
		}

	}

}
