package dev.quartet.internal.store;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

import dev.quartet.internal.jdbc.Dialect;
import dev.quartet.internal.jdbc.Lock;
import dev.quartet.internal.jdbc.RowBatch;
import dev.quartet.internal.jdbc.RowReader;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.jdbc.Table;
import dev.quartet.internal.run.QueuedRun;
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
	static String take(Session session, RunKey key) throws SQLException {
		if (session.dialect() == Dialect.MYSQL) {
			return takeOnMySql(session, key);
		}
		while (batch(session, key).insertNew(Lock.KEEP).isEmpty()) {
			List<String> holder = KEYS.row(session, key.values()).select("t.run_id", RowReader.TEXT);
			if (!holder.isEmpty()) {
				return holder.get(0);
			}
		}
		return key.runId();
	}

	/**
	 * Takes those of the distinct keys that are free, and returns the runs that got
	 * theirs.
	 */
	static List<String> takeFree(Session session, List<RunKey> keys) throws SQLException {
		Set<List<String>> taken = Set
			.copyOf(KEYS.batch(session, keys, RunKey::values).uuid("run_id", RunKey::runId).insertNew(Lock.KEEP));
		return keys.stream().filter((key) -> taken.contains(key.values())).map(RunKey::runId).toList();
	}

	/**
	 * Takes the free keys and inserts their runs, if the job exists, and returns those
	 * runs' ids. This is one statement, for PostgreSQL outside a transaction. It waits
	 * only 50 ms for a lock, because it holds the other keys meanwhile.
	 */
	static List<String> takeAndInsert(List<RunKey> keys, RowBatch<?, QueuedRun> runs) throws SQLException {
		return runs.insertWithin("""
				WITH taken AS (
				  INSERT INTO QRTZ_RUN_KEYS (sched_name, job_name, unique_key, run_id)
				  SELECT :sched, :job_name, n.* FROM unnest(:keys::text[], :ids::text[]::uuid[]) n
				  WHERE EXISTS (
				    SELECT FROM QRTZ_JOB_DETAILS
				    WHERE sched_name = :sched AND job_group = :job_group AND job_name = :job_name
				      AND set_config('lock_timeout', '50', true) IS NOT NULL FOR KEY SHARE)
				  ON CONFLICT DO NOTHING RETURNING run_id)
				%s WHERE k.c0 = ANY (ARRAY(SELECT run_id FROM taken)) RETURNING run_id""")
			.texts("keys", keys, RunKey::key)
			.texts("ids", keys, RunKey::runId)
			.strings();
	}

	/** Returns the first of the runs for each key that no run has. It locks nothing. */
	static List<QueuedRun> withFreeKeys(Session session, List<QueuedRun> keyed) throws SQLException {
		Map<List<String>, QueuedRun> byKey = new LinkedHashMap<>();
		keyed.forEach((run) -> byKey.putIfAbsent(RunKey.of(run).values(), run));
		KEYS.rows(session, byKey.keySet()).keys().forEach(byKey::remove);
		return List.copyOf(byKey.values());
	}

	/** Fails at once if one of the keys is taken or locked. Only MariaDB takes this. */
	static void takeOrFail(Session session, List<RunKey> keys) throws SQLException {
		KEYS.batch(session, keys, RunKey::values).uuid("run_id", RunKey::runId).insertWithoutWaiting();
	}

	/**
	 * It takes no lock or an exclusive one, since two who share a lock can't both write.
	 */
	private static String takeOnMySql(Session session, RunKey key) throws SQLException {
		List<String> holder = KEYS.row(session, key.values()).selectUnchanged("t.run_id", RowReader.TEXT);
		if (holder.isEmpty()) {
			batch(session, key).insertOrLock();
			holder = KEYS.row(session, key.values()).lock(Lock.UPDATE).expected().select("t.run_id", RowReader.TEXT);
		}
		return holder.get(0);
	}

	private static RowBatch<List<String>, RunKey> batch(Session session, RunKey key) {
		return KEYS.batch(session, List.of(key), RunKey::values).uuid("run_id", RunKey::runId);
	}

	static List<String> holdersOf(Session session, JobKey job, String key) throws SQLException {
		return KEYS.row(session, List.of(job.getName(), key)).selectLatest("t.run_id", RowReader.TEXT);
	}

	/** Gives a key to another run, if the former one still has it. */
	static void passOn(Session session, RunKey key, String next) throws SQLException {
		KEYS.row(session, key.values()).failIfLocked();
		session.sql("""
				UPDATE QRTZ_RUN_KEYS SET run_id = :next{uuid}
				WHERE sched_name = :sched AND job_name = :job AND unique_key = :key AND run_id = :run{uuid}""")
			.with("next", next)
			.with("job", key.job())
			.with("key", key.key())
			.with("run", key.runId())
			.update();
	}

	static void release(Session session, List<RunKey> keys) throws SQLException {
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

	/**
	 * Returns whether a key's run exists. It is one statement, because the run may be
	 * moving from one table to the other.
	 */
	public static boolean isStored(Session session, String runId) throws SQLException {
		return !session
			.sql("""
					SELECT 1 FROM QRTZ_RUNS WHERE run_id = :run{uuid}
					UNION ALL
					SELECT 1 FROM QRTZ_TRIGGERS WHERE sched_name = :sched AND trigger_group = 'QUARTET_RUNS' AND trigger_name = :run""")
			.with("run", runId)
			.listLatest((row) -> true)
			.isEmpty();
	}

	/** A job's unique key, and the run that has it. */
	record RunKey(String job, String key, String runId) {

		static RunKey of(QueuedRun run) {
			return new RunKey(run.job().getName(), Objects.requireNonNull(run.run().uniqueKey()), run.id());
		}

		static RunKey read(ResultSet row) throws SQLException {
			return new RunKey(row.getString("job_name"), row.getString("unique_key"), row.getString("run_id"));
		}

		List<String> values() {
			return List.of(job, key);
		}

	}

}
