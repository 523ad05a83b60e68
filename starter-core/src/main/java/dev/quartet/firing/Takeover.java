package dev.quartet.firing;

import java.sql.SQLException;
import java.util.List;
import java.util.Set;

import dev.quartet.execution.MethodJob;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Query;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.RunRows;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes back what nodes of stock Quartz could not run, once the last of them has gone.
 */
final class Takeover {

	/** A row of {@code LOCKS} that stays from a stock node's sighting to the takeover. */
	static final String MARK = "QUARTET_TAKEOVER";

	private static final Logger logger = LoggerFactory.getLogger(Takeover.class);

	private final Node node;

	private final Session session;

	Takeover(Node node, Session session) {
		this.node = node;
		this.session = session;
	}

	/**
	 * Returns whether it is done.
	 * @param sighted whether any node has seen stock since the last takeover
	 */
	boolean takeBack(boolean sighted) throws SQLException, JobPersistenceException {
		node.tables().stock().lock(session);
		if (node.membership().fence(session, node.membership().lease()).hasStockNodes()) {
			return false;
		}
		if (sighted) {
			session.sql("delete-lock").with("name", MARK).update();
			resetErrors();
			releaseKeys();
		}
		requeueDroppedRuns();
		return true;
	}

	/** Stock sets a trigger to ERROR when it can't load the job's class. */
	private void resetErrors() throws SQLException {
		List<TriggerKey> keys = session.sql("own-triggers-in-error")
			.with("class", MethodJob.class.getName())
			.list(Keys::trigger);
		if (!keys.isEmpty()) {
			node.tables().pauses().resetErrors(session, keys);
			session.afterCommit(() -> logger.info("Reset {} triggers that stock Quartz could not run", keys.size()));
		}
	}

	/** Stock deletes a run's trigger without a thought for its unique key. */
	private void releaseKeys() throws SQLException {
		List<RunRows.UniqueKey> ownerless = session.sql("keys-without-runs")
			.list((row) -> new RunRows.UniqueKey(new JobKey(row.getString("job_name")), row.getString("unique_key"),
					row.getString("run_id")));
		node.tables().runs().releaseKeys(session, ownerless);
	}

	/** Stock deletes a dead node's firings, and recovers none of an annotated method. */
	private void requeueDroppedRuns() throws SQLException {
		List<TriggerKey> found = session.sql("dropped-runs").list(Keys::trigger);
		if (found.isEmpty()) {
			return;
		}
		// A peer may have requeued and claimed them before this has their locks.
		node.tables().triggers().lock(session, found);
		List<TriggerKey> keys = session.sql("dropped-runs")
			.list(Keys::trigger)
			.stream()
			.filter(Set.copyOf(found)::contains)
			.toList();
		session.sql("rewind-dropped-run").forEach(keys, Query::key);
		node.tables().pauses().resetErrors(session, keys);
		keys.forEach((key) -> session.afterCommit(() -> logger
			.warn("Run {} starts again, because its node died and stock Quartz could not recover it", key.getName())));
	}

}
