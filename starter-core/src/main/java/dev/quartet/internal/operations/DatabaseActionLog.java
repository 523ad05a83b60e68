package dev.quartet.internal.operations;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

import dev.quartet.internal.definition.JobNames;
import dev.quartet.internal.jdbc.Calls;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.RunWriter;
import dev.quartet.spi.Action;
import dev.quartet.spi.ActionLog;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;

/**
 * Keeps manual actions in the database. Each new one clears out those that have expired.
 */
public final class DatabaseActionLog implements ActionLog {

	private static final Table<String> ACTIONS = Table.byText("QRTZ_ACTIONS", "action_id");

	private final Calls calls;

	private final RunWriter runs;

	public DatabaseActionLog(Calls calls, RunWriter runs) {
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
				return session.sql("SELECT * FROM QRTZ_ACTIONS WHERE action_id = :id AND sched_name = :sched")
					.with("id", action.id())
					.first(DatabaseActionLog::read)
					.orElseThrow();
			}
			if (!runs.insert(session, List.of(run)).isEmpty()) {
				throw new IllegalArgumentException("The job '" + JobNames.of(run.job()) + "' no longer exists");
			}
			return action;
		});
	}

	@Override
	public List<Action> ofJob(JobKey job, int limit) throws JobPersistenceException {
		return calls.read((session) -> session
			.sql("""
					SELECT * FROM QRTZ_ACTIONS WHERE job_name = :name AND job_name >= :name AND job_group = :group AND sched_name = :sched
					ORDER BY acted_at DESC LIMIT :limit""")
			.key(job)
			.with("limit", limit)
			.list(DatabaseActionLog::read));
	}

	@Override
	public List<Action> onRun(String runId, int limit) throws JobPersistenceException {
		return calls.read((session) -> session.sql("""
				SELECT * FROM QRTZ_ACTIONS WHERE target = :run AND concat(sched_name, '') = :sched
				ORDER BY acted_at + 0 DESC LIMIT :limit""")
			.with("run", runId)
			.with("limit", limit)
			.list(DatabaseActionLog::read));
	}

	private static boolean insert(Session session, Action action) throws SQLException {
		session.sql("DELETE FROM QRTZ_ACTIONS WHERE acted_at < :before AND concat(sched_name, '') = :sched")
			.with("before", action.time().minus(KEPT).toEpochMilli())
			.update();
		return !ACTIONS.batch(session, List.of(action), Action::id)
			.number("acted_at", (one) -> one.time().toEpochMilli())
			.text("actor", Action::actor)
			.text("kind", (one) -> one.kind().name())
			.text("job_group", (one) -> one.job().getGroup())
			.text("job_name", (one) -> one.job().getName())
			.text("target", Action::target)
			.text("fingerprint", Action::fingerprint)
			.insertNew(Lock.KEEP)
			.isEmpty();
	}

	private static Action read(ResultSet row) throws SQLException {
		return new Action(row.getString("action_id"), Instant.ofEpochMilli(row.getLong("acted_at")),
				row.getString("actor"), Action.Kind.valueOf(row.getString("kind")), Keys.job(row),
				row.getString("target"), row.getString("fingerprint"));
	}

}
