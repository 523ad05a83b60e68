package dev.quartet.history;

import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.execution.HistoryEntry;
import dev.quartet.jdbc.Blobs;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * Writes and reads the history table.
 */
public final class History {

	private final Blobs blobs;

	private final TextEncoding encoding = new TextEncoding();

	private final List<Consumer<List<HistoryEntry>>> listeners = new CopyOnWriteArrayList<>();

	public History(Blobs blobs) {
		this.blobs = blobs;
	}

	/** Tells the listener of the entries that this node has committed. */
	public void onRecorded(Consumer<List<HistoryEntry>> listener) {
		listeners.add(listener);
	}

	public TextEncoding encoding() {
		return encoding;
	}

	public void record(Session session, List<HistoryEntry> entries) throws SQLException, JobPersistenceException {
		if (entries.isEmpty()) {
			return;
		}
		byte[] @Nullable [] data = new byte[entries.size()][];
		for (int i = 0; i < data.length; i++) {
			JobDataMap kept = entries.get(i).data();
			byte[] encoded = (kept != null) ? blobs.encodeData(kept) : null;
			if (encoded != null) {
				data[i] = encoded;
			}
		}
		UnaryOperator<@Nullable String> text = encoding.of(session);
		session.sql("insert-history")
			.texts("run", entries, HistoryEntry::runId)
			.numbers("attempt", entries, (entry) -> entry.attempt().number())
			.flags("last", entries, HistoryEntry::last)
			.texts("jobGroup", entries, (entry) -> entry.job().getGroup())
			.texts("jobName", entries, (entry) -> entry.job().getName())
			.texts("group", entries, (entry) -> (entry.trigger() != null) ? entry.trigger().getGroup() : null)
			.texts("name", entries, (entry) -> (entry.trigger() != null) ? entry.trigger().getName() : null)
			.texts("node", entries, (entry) -> entry.attempt().node())
			.numbers("scheduled", entries, (entry) -> millis(entry.attempt().scheduledAt()))
			.numbers("started", entries, (entry) -> millis(entry.attempt().startedAt()))
			.numbers("ended", entries, (entry) -> millis(entry.attempt().endedAt()))
			.texts("outcome", entries, (entry) -> entry.attempt().outcome().name())
			.texts("error", entries, (entry) -> text.apply(entry.attempt().error()))
			.texts("result", entries, (entry) -> text.apply(entry.result()))
			.with("data", data)
			.update();
		session.afterCommit(() -> listeners.forEach((listener) -> listener.accept(entries)));
	}

	public List<HistoryEntry> attempts(Session session, String runId) throws SQLException {
		return session.sql("attempts").with("run", runId).list((row) -> read(row, null));
	}

	public List<HistoryEntry> lastAttempts(Session session, Collection<String> runIds) throws SQLException {
		return session.sql("last-attempts").texts("runs", runIds).list((row) -> read(row, null));
	}

	public Optional<String> result(Session session, String runId) throws SQLException {
		return session.sql("result").with("run", runId).strings().stream().findFirst();
	}

	/**
	 * Marks a run that ended without success as unfinished, and returns its last entry.
	 */
	public Optional<HistoryEntry> reopen(Session session, String runId) throws SQLException {
		return session.sql("reopen-run").with("run", runId).first((row) -> {
			try {
				return read(row, blobs.decodeData(row.getBytes("job_data")));
			}
			catch (JobPersistenceException ex) {
				throw new SQLDataException(ex.getMessage(), "22000", ex);
			}
		});
	}

	private static HistoryEntry read(ResultSet row, @Nullable JobDataMap data) throws SQLException {
		Long started = row.getObject("started_at", Long.class);
		Attempt attempt = new Attempt(row.getInt("attempt"), row.getString("instance_name"),
				Instant.ofEpochMilli(row.getLong("scheduled_at")),
				(started != null) ? Instant.ofEpochMilli(started) : null, Instant.ofEpochMilli(row.getLong("ended_at")),
				Outcome.valueOf(row.getString("outcome")), row.getString("error"));
		TriggerKey trigger = (row.getString("trigger_name") != null) ? Keys.trigger(row) : null;
		return new HistoryEntry(row.getString("run_id"), Keys.job(row), trigger, attempt, row.getBoolean("is_last"),
				row.getString("result"), data);
	}

	private static @Nullable Long millis(@Nullable Instant time) {
		return (time != null) ? time.toEpochMilli() : null;
	}

}
