package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

import dev.quartet.internal.jdbc.Blobs;
import dev.quartet.internal.jdbc.RowBatch;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.ClaimedRun;
import dev.quartet.internal.run.QueuedRun;
import org.quartz.JobKey;

/**
 * Enqueues, claims and ends runs with one statement each.
 */
final class PostgresRunRepository extends RunRepository {

	PostgresRunRepository(Blobs blobs) {
		super(blobs);
	}

	@Override
	public List<QueuedRun> claim(Session session, LaneRepository.Range range, Claim claim) throws SQLException {
		return inOrder(range
			.bind(session.sql("WITH due AS (SELECT t.ctid, " + SIZE + " AS bytes " + range.sql(session)
					+ " FOR NO KEY UPDATE SKIP LOCKED) UPDATE QRTZ_RUNS t SET " + CLAIM
					+ """
							 WHERE t.ctid = ANY (ARRAY(SELECT ctid FROM (
							  SELECT ctid, sum(bytes) OVER (ROWS UNBOUNDED PRECEDING) - bytes AS bytes_before FROM due) sized
							  WHERE bytes_before < :maxBytes))
							RETURNING\s"""
					+ COLUMNS))
			.with("maxBytes", Chunks.MAX_BYTES)
			.with("claim", claim.id())
			.with("node", claim.node())
			.with("at", claim.at())
			.with("recoverable", claim.recoverable())
			.list(this::readRun));
	}

	/**
	 * IS TRUE keeps the planner from making a join, which it might start at the table.
	 */
	@Override
	public Map<String, Optional<String>> deleteClaimed(Session session, List<ClaimedRun> attempts) throws SQLException {
		return attempts.isEmpty() ? Map.of() : byAttempt(session.sql("""
				DELETE FROM QRTZ_RUNS WHERE run_id = ANY (:ids::text[]::uuid[])
				  AND ((run_id, claim_id) IN (SELECT * FROM unnest(:ids::text[]::uuid[], :claims::bigint[]))) IS TRUE
				RETURNING run_id, attempt, claim_id, follower_id""")
			.texts("ids", attempts, ClaimedRun::runId)
			.numbers("claims", attempts, ClaimedRun::claimId)
			.list(RunRepository::readFollower));
	}

	/** As one statement, it is atomic without a transaction. */
	@Override
	boolean insertIfJobExists(Session session, JobKey job, RowBatch<QueuedRun, QueuedRun> rows) throws SQLException {
		return rows.insertIf("""
				SELECT FROM QRTZ_JOB_DETAILS
				WHERE sched_name = :sched AND job_group = :job_group AND job_name = :job_name FOR KEY SHARE""");
	}

}
