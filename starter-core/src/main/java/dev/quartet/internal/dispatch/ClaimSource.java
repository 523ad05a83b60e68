package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.util.List;

import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.execution.Load;
import org.quartz.JobPersistenceException;

/**
 * One of the two places that runs come from: due triggers, or the queue. Only the
 * dispatcher's thread calls it.
 */
interface ClaimSource {

	/** Claims what is due and fits the load. It sets the time of its next claim. */
	List<Claimed> claim(Lease lease, Load load) throws SQLException, JobPersistenceException;

	/** Finds out what is due, if that takes a step of its own. */
	default void refresh(Load load) throws SQLException, JobPersistenceException {
	}

	/** Forgets what it knew of due work, and looks again after the given time. */
	void postpone(long millis);

}
