package dev.quartet.operations;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.Run;
import dev.quartet.execution.QueuedRun;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Query;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.Tables;
import dev.quartet.rows.TriggerRow;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Reads runs for display. The history has one index range for each outcome, so a page of
 * it is a merge of those ranges.
 */
final class RunReader {

	/** From this many queued runs on, sorting them costs more than finding them. */
	private static final int BUSY = 1_000;

	private final Session session;

	private final Tables tables;

	RunReader(Session session, Tables tables) {
		this.session = session;
		this.tables = tables;
	}

	static @Nullable Instant time(ResultSet row, String column) throws SQLException {
		long millis = row.getLong(column);
		return row.wasNull() ? null : Instant.ofEpochMilli(millis);
	}

	List<RunFacts> running() throws SQLException {
		return session.sql("view-running").list((row) -> {
			String message = row.getString("message");
			return RunFacts.running(row.getString("entry_id"), Keys.job(row), row.getString("instance_name"),
					Instant.ofEpochMilli(row.getLong("sched_time")), Instant.ofEpochMilli(row.getLong("fired_time")),
					(message != null) ? new Run.Progress(row.getInt("percent"), message) : null);
		});
	}

	List<RunFacts> queued(@Nullable JobKey job, String afterId, int limit) throws SQLException {
		Query query = (job != null)
				? session.sql(isBusy(job) ? "view-queued-of-busy-job" : "view-queued-of-job").key(job)
				: session.sql("view-queued");
		return query.with("after", afterId)
			.with("limit", limit)
			.list((row) -> RunFacts.queued(row.getString("trigger_name"), Keys.job(row),
					Instant.ofEpochMilli(row.getLong("next_fire_time"))));
	}

	List<RunFacts> ended(Set<Outcome> outcomes, @Nullable JobKey job, Position before, int limit) throws SQLException {
		List<RunFacts> merged = new ArrayList<>();
		for (Outcome outcome : outcomes) {
			// Once the page is full, only newer attempts than its last can get onto it.
			long floor = (merged.size() == limit) ? merged.get(limit - 1).position().time() : 0;
			long reach = history("view-floor", job, outcome, before, limit).with("floor", floor).number();
			merged.addAll(history("view-attempts", job, outcome, before, limit)
				.with("floor", (reach > 0) ? reach : before.time())
				.with("run", before.runId())
				.with("attempt", before.attempt())
				.list(RunReader::attempt));
			merged.sort(RunFacts.NEWEST_FIRST);
			merged.subList(Math.min(limit, merged.size()), merged.size()).clear();
		}
		return merged;
	}

	@Nullable RunFacts latest(JobKey job) throws SQLException {
		return session.sql("view-latest-attempts-of-job")
			.key(job)
			.list(RunReader::attempt)
			.stream()
			.min(RunFacts.NEWEST_FIRST)
			.orElse(null);
	}

	JobDataMap dataOf(String runId) throws SQLException, JobPersistenceException {
		List<TriggerRow> queued = tables.triggers().rows(session, List.of(QueuedRun.keyOf(runId)));
		return tables.blobs()
			.decodeData(!queued.isEmpty() ? queued.get(0).data()
					: session.sql("view-kept-data")
						.with("run", runId)
						.first((row) -> row.getBytes("job_data"))
						.orElse(null));
	}

	private boolean isBusy(JobKey job) throws SQLException {
		return session.sql("view-count-triggers-of-job").key(job).with("limit", BUSY).number() == BUSY;
	}

	private Query history(String statement, @Nullable JobKey job, Outcome outcome, Position before, int limit) {
		return ((job != null) ? session.sql(statement + "-of-job").key(job) : session.sql(statement))
			.with("outcome", outcome.name())
			.with("ended", before.time())
			.with("limit", limit);
	}

	private static RunFacts attempt(ResultSet row) throws SQLException {
		Attempt attempt = new Attempt(row.getInt("attempt"), row.getString("instance_name"),
				Instant.ofEpochMilli(row.getLong("scheduled_at")), time(row, "started_at"),
				Instant.ofEpochMilli(row.getLong("ended_at")), Outcome.valueOf(row.getString("outcome")),
				row.getString("error"));
		return RunFacts.ended(row.getString("run_id"), Keys.job(row), attempt, row.getBoolean("is_last"));
	}

}
