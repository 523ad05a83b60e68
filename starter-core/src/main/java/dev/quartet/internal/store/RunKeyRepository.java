package dev.quartet.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;

import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.RowReader;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import org.quartz.JobKey;

/**
 * The unique keys of unfinished runs.
 */
public final class RunKeyRepository {

	private static final Table<List<String>> KEYS = Table.of("QRTZ_RUN_KEYS", List.of("job_name", "unique_key"),
			(key) -> key, (row) -> List.of(row.getString("job_name"), row.getString("unique_key")));

	private RunKeyRepository() {
	}

	/** Gives the key to the run if it is free, and returns the run that has it. */
	public static String take(Session session, RunKey key) throws SQLException {
		while (KEYS.batch(session, List.of(key), RunKey::values)
			.uuid("run_id", RunKey::runId)
			.insertNew(Lock.KEEP)
			.isEmpty()) {
			List<String> holder = KEYS.row(session, key.values())
				.lockIfInSnapshot(Lock.KEEP)
				.expected()
				.select("t.run_id", RowReader.TEXT);
			if (!holder.isEmpty()) {
				return holder.get(0);
			}
		}
		return key.runId();
	}

	public static void release(Session session, List<RunKey> keys) throws SQLException {
		KEYS.rows(session, keys.stream().map(RunKey::values).toList()).failIfLocked();
		session.sql("""
				DELETE FROM QRTZ_RUN_KEYS
				WHERE sched_name = :sched AND job_name = :job AND unique_key = :key AND run_id = :run""")
			.forEach(keys,
					(query, key) -> query.with("job", key.job())
						.with("key", key.key())
						.with("run", UUID.fromString(key.runId())));
	}

	/** Releases the key of a run whose data, which names the key, can't be read. */
	public static void releaseUnknown(Session session, JobKey job, String runId) throws SQLException {
		release(session,
				session.sql("""
						SELECT job_name, unique_key, run_id FROM QRTZ_RUN_KEYS
						WHERE sched_name = :sched AND job_name = :job AND run_id = :run""")
					.with("job", job.getName())
					.with("run", UUID.fromString(runId))
					.listLatest(RunKey::read));
	}

	/** Releases the keys whose runs have no trigger. */
	public static void releaseOwnerless(Session session) throws SQLException {
		release(session, session
			.sql("""
					SELECT job_name, unique_key, run_id FROM QRTZ_RUN_KEYS k
					WHERE sched_name = :sched AND (SELECT 1 FROM QRTZ_TRIGGERS t
					  WHERE t.sched_name = :sched AND t.trigger_group = 'QUARTET_RUNS' AND t.trigger_name = concat(k.run_id, '')) IS NULL""")
			.list(RunKey::read));
	}

	/** A job's unique key, and the run that has it. */
	public record RunKey(String job, String key, String runId) {

		static RunKey read(ResultSet row) throws SQLException {
			return new RunKey(row.getString("job_name"), row.getString("unique_key"), row.getString("run_id"));
		}

		List<String> values() {
			return List.of(job, key);
		}

	}

}
