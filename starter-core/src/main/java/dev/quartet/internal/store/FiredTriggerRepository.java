package dev.quartet.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

import dev.quartet.Run;
import dev.quartet.internal.cluster.NodeRepository;
import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.KeyedRows;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.RowReader;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import dev.quartet.internal.run.ClaimedRun;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;

/**
 * The attempts that nodes have claimed, with their progress and the requests to cancel
 * them. An attempt's row of {@code FIRED_TRIGGERS} is the proof that its node owns it.
 */
public final class FiredTriggerRepository {

	/**
	 * The state of an attempt that has not started. Its row asks for recovery, so stock
	 * Quartz would not drop it.
	 */
	public static final String RESERVED = "RESERVED";

	private static final Table<String> FIRED = Table.byText("QRTZ_FIRED_TRIGGERS", "entry_id");

	private static final Table<String> NOTES = Table.byText("QRTZ_RUN_NOTES", "entry_id");

	private FiredTriggerRepository() {
	}

	public static void insert(Session session, List<ClaimedRun> runs, long now, String state,
			Function<ClaimedRun, @Nullable Boolean> recoveryFlag) throws SQLException {
		if (!runs.isEmpty()) {
			FIRED.batch(session, runs, ClaimedRun::id)
				.constant("instance_name", runs.get(0).node())
				.constant("fired_time", now)
				.constant("state", state)
				.text("trigger_group", (run) -> run.trigger().getGroup())
				.text("trigger_name", (run) -> run.trigger().getName())
				.text("job_group", (run) -> run.job().getGroup())
				.text("job_name", (run) -> run.job().getName())
				.number("sched_time", ClaimedRun::scheduledAt)
				.number("priority", (run) -> run.source().priority())
				.flag("is_nonconcurrent", (run) -> run.traits().exclusive())
				.flag("requests_recovery", recoveryFlag)
				.insert();
		}
	}

	/**
	 * Marks reserved attempts as started if the node is still a member, and returns how
	 * many it marked.
	 */
	public static int markStarted(Session session, List<String> ids, String node, String token) throws SQLException {
		KeyedRows<String> rows = FIRED.rows(session, ids);
		if (session.dialect() == Dialect.POSTGRESQL) {
			rows.where("""
					EXISTS (SELECT FROM QRTZ_NODES
					  WHERE sched_name = :sched AND instance_name = :node AND token = :token FOR KEY SHARE)""");
		}
		else if (NodeRepository.keep(session, node, token).isEmpty()) {
			return 0;
		}
		return rows.with("node", node).with("token", token).update("state = 'EXECUTING', requests_recovery = FALSE");
	}

	/** Deletes the attempts' rows, and returns the ids of those that existed. */
	public static List<String> delete(Session session, List<String> ids) throws SQLException {
		return FIRED.rows(session, ids).take();
	}

	/**
	 * Deletes the notes of attempts whose rows are deleted, and returns the ids of those
	 * that were cancelled.
	 */
	public static List<String> deleteNotes(Session session, Collection<String> ids) throws SQLException {
		List<Map.Entry<String, Boolean>> notes = session
			.sql("SELECT entry_id, is_cancelled FROM QRTZ_RUN_NOTES WHERE entry_id IN (:ids)")
			.with("ids", ids)
			.list((row) -> Map.entry(row.getString(1), row.getBoolean(2)));
		session.sql("DELETE FROM QRTZ_RUN_NOTES WHERE entry_id = :id")
			.forEach(notes, (query, note) -> query.with("id", note.getKey()));
		return notes.stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
	}

	public static Optional<RunningAttempt> running(Session session, String runId) throws SQLException {
		return session.sql("""
				SELECT f.job_group, f.job_name, f.instance_name, n.percent, n.message
				FROM QRTZ_FIRED_TRIGGERS f LEFT JOIN QRTZ_RUN_NOTES n ON n.entry_id = f.entry_id
				WHERE f.sched_name = :sched AND f.entry_id LIKE :ids""")
			.with("ids", runId + "/%")
			.first((row) -> new RunningAttempt(Keys.job(row), row.getString("instance_name"), progressOf(row)));
	}

	/** Asks the run's attempt to stop, and returns whether it has one. */
	public static boolean requestCancel(Session session, String runId) throws SQLException {
		List<String> found = session
			.sql("SELECT entry_id FROM QRTZ_FIRED_TRIGGERS WHERE sched_name = :sched AND entry_id LIKE :ids")
			.with("ids", runId + "/%")
			.listLatest(RowReader.TEXT);
		// On PostgreSQL, the weaker lock lets a prefetched attempt still be marked as
		// started.
		List<String> locked = FIRED.rows(session, found)
			.lock((session.dialect() == Dialect.POSTGRESQL) ? Lock.KEEP : Lock.UPDATE)
			.expected()
			.keys();
		NOTES.batch(session, locked, (id) -> id).constant("is_cancelled", true).upsert("entry_id");
		return !locked.isEmpty();
	}

	public static List<String> cancelled(Session session) throws SQLException {
		return session.sql("SELECT entry_id FROM QRTZ_RUN_NOTES WHERE sched_name = :sched AND is_cancelled").strings();
	}

	/** Stores the progress of those attempts whose rows exist and are not locked. */
	public static void storeProgress(Session session, Map<String, Run.Progress> progress) throws SQLException {
		Function<String, Run.Progress> latest = (id) -> Objects.requireNonNull(progress.get(id));
		NOTES.batch(session, FIRED.rows(session, progress.keySet()).lock(Lock.TRY_DELETE).keys(), (id) -> id)
			.number("percent", (id) -> latest.apply(id).percent())
			.text("message", (id) -> session.encodable(latest.apply(id).message()))
			.upsert("entry_id");
	}

	public static Run.@Nullable Progress progressOf(ResultSet row) throws SQLException {
		String message = row.getString("message");
		return (message != null) ? new Run.Progress(row.getInt("percent"), message) : null;
	}

	/** An attempt that a node has claimed. */
	public record RunningAttempt(JobKey job, String node, Run.@Nullable Progress progress) {

	}

}
