package dev.quartet.operations;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

import dev.quartet.execution.JobNames;
import dev.quartet.execution.QueuedRun;
import dev.quartet.jdbc.Calls;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.RunRows;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Keeps manual actions in the database. Each new one clears out those that have expired.
 */
final class DatabaseActionLog implements ActionLog {

	private final Calls calls;

	private final RunRows runs;

	DatabaseActionLog(Calls calls, RunRows runs) {
		this.calls = calls;
		this.runs = runs;
	}

	@Override
	public void record(Action action) throws JobPersistenceException {
		calls.write((session) -> insert(session, action));
	}

	@Override
	public Action start(Action action, QueuedRun run) throws JobPersistenceException {
		return calls.writeOrUndo((session) -> {
			if (!insert(session, action)) {
				return session.sql("view-action").with("id", action.id()).first(DatabaseActionLog::read).orElseThrow();
			}
			if (!runs.insert(session, List.of(run)).isEmpty()) {
				throw new IllegalArgumentException("The job '" + JobNames.of(run.job()) + "' no longer exists");
			}
			return action;
		});
	}

	@Override
	public List<Action> ofJob(JobKey job, int limit) throws JobPersistenceException {
		return calls.read((session) -> session.sql("view-actions-of-job")
			.key(job)
			.with("limit", limit)
			.list(DatabaseActionLog::read));
	}

	@Override
	public List<Action> onRun(String runId, int limit) throws JobPersistenceException {
		return calls.read((session) -> session.sql("view-actions-on-run")
			.with("run", runId)
			.with("limit", limit)
			.list(DatabaseActionLog::read));
	}

	private static boolean insert(Session session, Action action) throws SQLException {
		session.sql("prune-actions").with("before", action.time().minus(KEPT).toEpochMilli()).update();
		return session.sql("insert-action")
			.with("id", action.id())
			.with("time", action.time().toEpochMilli())
			.with("actor", action.actor())
			.with("kind", action.kind().name())
			.key(action.job())
			.with("target", action.target())
			.with("fingerprint", action.fingerprint())
			.update() > 0;
	}

	private static Action read(ResultSet row) throws SQLException {
		return new Action(row.getString("action_id"), Instant.ofEpochMilli(row.getLong("acted_at")),
				row.getString("actor"), Action.Kind.valueOf(row.getString("kind")), Keys.job(row),
				row.getString("target"), row.getString("fingerprint"));
	}

}
