package dev.quartet.internal.operations;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import dev.quartet.spi.Action;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;

/**
 * Stores and reads the audit log of manual actions.
 */
final class ActionRepository {

	/** An action is kept at least this long, and with it its idempotency key. */
	private static final Duration KEPT = Duration.ofDays(90);

	private static final Table<String> ACTIONS = Table.byText("QRTZ_ACTIONS", "action_id");

	/** Returns false if the id is taken. Also deletes the actions that have expired. */
	boolean insert(Session session, Row row) throws SQLException {
		Action action = row.action();
		session.sql("DELETE FROM QRTZ_ACTIONS WHERE acted_at < :before AND concat(sched_name, '') = :sched")
			.with("before", action.time().minus(KEPT).toEpochMilli())
			.update();
		return !ACTIONS.batch(session, List.of(row), Row::id)
			.number("acted_at", (same) -> action.time().toEpochMilli())
			.text("actor", (same) -> action.actor())
			.text("kind", (same) -> action.kind().name())
			.text("job_group", (same) -> row.job().getGroup())
			.text("job_name", (same) -> row.job().getName())
			.text("target", (same) -> action.target())
			.text("fingerprint", Row::fingerprint)
			.insertNew(Lock.KEEP)
			.isEmpty();
	}

	Row get(Session session, String id) throws SQLException {
		return session.sql("SELECT * FROM QRTZ_ACTIONS WHERE action_id = :id AND sched_name = :sched")
			.with("id", id)
			.first((row) -> new Row(id, Keys.job(row), read(row), row.getString("fingerprint")))
			.orElseThrow();
	}

	List<Action> ofJob(Session session, JobKey job, int limit) throws SQLException {
		return session
			.sql("""
					SELECT * FROM QRTZ_ACTIONS WHERE job_name = :name AND job_name >= :name AND job_group = :group AND sched_name = :sched
					ORDER BY acted_at DESC LIMIT :limit""")
			.key(job)
			.with("limit", limit)
			.list(ActionRepository::read);
	}

	List<Action> ofRun(Session session, String runId, int limit) throws SQLException {
		return session.sql("""
				SELECT * FROM QRTZ_ACTIONS WHERE target = :run AND concat(sched_name, '') = :sched
				ORDER BY acted_at + 0 DESC LIMIT :limit""")
			.with("run", runId)
			.with("limit", limit)
			.list(ActionRepository::read);
	}

	private static Action read(ResultSet row) throws SQLException {
		return new Action(Instant.ofEpochMilli(row.getLong("acted_at")), row.getString("actor"),
				Action.Kind.valueOf(row.getString("kind")), row.getString("target"));
	}

	/** An action with the columns that are not shown. Equal ids mean the same request. */
	record Row(String id, JobKey job, Action action, @Nullable String fingerprint) {
	}

}
