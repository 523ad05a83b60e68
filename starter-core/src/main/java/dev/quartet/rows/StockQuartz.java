package dev.quartet.rows;

import java.sql.SQLException;
import java.util.Collection;
import java.util.List;

import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Query;
import dev.quartet.jdbc.Session;
import org.quartz.JobKey;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;

/**
 * What the tables must show to nodes of stock Quartz, which may come back to a scheduler
 * that they once ran. They keep a no-overlap job from overlapping only by the stored
 * state {@code BLOCKED}. A scheduler that never had such a node pays for none of this.
 */
public final class StockQuartz {

	private static final int BATCH = 1_000;

	/** Keeps a claim quick. A job's further triggers are blocked once stock is seen. */
	private static final int BLOCKED_BY_A_CLAIM = 100;

	private volatile Presence presence = Presence.NEVER;

	/** Looks for stock nodes and their traces. */
	public Presence look(Session session) throws SQLException {
		Presence found = session.sql("stock-presence")
			.first((row) -> (row.getInt("stock_nodes") > 0) ? Presence.PRESENT : Presence.GONE)
			.orElse(Presence.NEVER);
		presence = found;
		return found;
	}

	/**
	 * Makes a stock node's first check-in wait for this transaction. Otherwise it could
	 * read a trigger that is being fired, and fire the same time again.
	 */
	public void keepOut(Session session) throws SQLException {
		if (presence != Presence.NEVER) {
			session.sql("keep-stock-out").strings();
		}
	}

	/** Blocks the triggers of no-overlap jobs that this transaction starts. */
	public void block(Session session, Collection<JobKey> starting) throws SQLException {
		if (presence != Presence.NEVER) {
			for (JobKey job : starting) {
				block(session, job, BLOCKED_BY_A_CLAIM);
			}
		}
	}

	/**
	 * While there are stock nodes, blocks the triggers of the no-overlap jobs that run on
	 * any node. Returns whether there may be more.
	 */
	public boolean blockRunning(Session session) throws SQLException {
		boolean more = false;
		if (presence == Presence.PRESENT) {
			for (JobKey job : session.sql("running-exclusive-jobs").list(Keys::job)) {
				more |= block(session, job, BATCH);
			}
		}
		return more;
	}

	/** Frees the triggers of jobs that have ended. Returns whether there may be more. */
	public boolean unblock(Session session) throws SQLException {
		return presence != Presence.NEVER
				&& change(session, session.sql("triggers-to-unblock"), BATCH, TriggerStates.WAITING);
	}

	private static boolean block(Session session, JobKey job, int limit) throws SQLException {
		return change(session, session.sql("triggers-to-block").key(job), limit, Constants.STATE_BLOCKED);
	}

	private static boolean change(Session session, Query lock, int limit, String state) throws SQLException {
		List<TriggerKey> keys = lock.with("limit", limit).list(Keys::trigger);
		session.sql("set-trigger-state").with("state", state).forEach(keys, Query::key);
		return keys.size() == limit;
	}

	/** Whether a scheduler has nodes of stock Quartz. */
	public enum Presence {

		NEVER, PRESENT, GONE

	}

}
