package dev.quartet.firing;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import dev.quartet.cluster.News;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.Removals;
import dev.quartet.support.Text;
import org.quartz.JobKey;
import org.quartz.TriggerKey;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Frees triggers that are stuck in a state that Quartet never leaves them in, such as
 * after stock Quartz or a hand edit, and reports them.
 */
final class Repairs {

	private static final Logger logger = LoggerFactory.getLogger(Repairs.class);

	private static final int BATCH = 1_000;

	private static final int MAX_REPORTED = 10;

	private final Node node;

	Repairs(Node node) {
		this.node = node;
	}

	/** Returns whether there may be more. */
	boolean freeStuckTriggers(Session session) throws SQLException {
		List<TriggerKey> freed = session.sql("repair-states").with("limit", BATCH).list(Keys::trigger);
		if (!freed.isEmpty()) {
			node.broadcaster().announce(session, News.DUE_NOW);
			session
				.afterCommit(() -> logger.warn("Repaired {} triggers that were ACQUIRED or BLOCKED with no owner: {}",
						freed.size(), Text.oneLine(freed.subList(0, Math.min(freed.size(), MAX_REPORTED)))));
		}
		return freed.size() == BATCH;
	}

	/**
	 * Deletes triggers that will never fire again and have no run left to delete them.
	 * This reads the whole table, so it is done rarely. Returns whether there may be
	 * more.
	 */
	boolean deleteLeftovers(Session session) throws SQLException {
		Map<TriggerKey, Long> leftovers = new LinkedHashMap<>();
		List<JobKey> jobs = session.sql("leftover-triggers").with("limit", BATCH).list((row) -> {
			leftovers.put(Keys.trigger(row), row.getLong("prev_fire_time"));
			return Keys.job(row);
		});
		Removals removals = node.tables().removals();
		List<JobKey> perishable = removals.lockPerishableJobs(session, jobs);
		removals.deleteSpent(session, leftovers);
		removals.removeLapsedJobs(session, perishable);
		return leftovers.size() == BATCH;
	}

}
