package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;

import dev.quartet.internal.cluster.ClusterState;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.AttemptResult;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;

/**
 * The store's hooks for sharing its tables with nodes of another kind, such as stock
 * Quartz or an older Quartet. While one is alive, Quartet stores but does not fire. A
 * scheduler that never had one pays for none of this.
 */
public interface Coexistence {

	/** Returns whether a node of stock Quartz was alive at the last check. */
	boolean othersAreAlive();

	/**
	 * Returns whether stock Quartz has ever used this scheduler, so that {@code BLOCKED}
	 * is a stored state.
	 */
	boolean othersHaveRun();

	/**
	 * Is called before a transaction changes rows that exist, and before it takes any
	 * other lock.
	 */
	void beforeChange(Session session) throws SQLException;

	/**
	 * Returns whether a node that has no check-in may be alive all the same, so that what
	 * it has started must be left to it for now.
	 */
	boolean mayBeAlive(Session session, String node) throws SQLException;

	/** Is told what a claim has found out about the members. */
	void notice(ClusterState cluster);

	/** Is called first in a claim. */
	void beforeClaim(Session session) throws SQLException;

	/**
	 * Is called last in a claim, with what it did about jobs that must not overlap.
	 * @param refused triggers that it locked but may not fire, because their job is busy
	 * @param idle jobs that it could have started, but did not
	 * @param started jobs that it started
	 */
	void afterClaim(Session session, List<TriggerRow> refused, List<JobKey> idle, List<JobKey> started)
			throws SQLException;

	/** Is called when a transaction has stored the results of attempts. */
	void afterCompletion(Session session, List<AttemptResult> results) throws SQLException;

	/**
	 * Returns those of the jobs whose new or resumed triggers must be stored as
	 * {@code BLOCKED}.
	 */
	Set<JobKey> heldJobs(Session session, Collection<JobKey> jobs) throws SQLException;

	/** Returns the state to store for a trigger that is written over. */
	String stateOfRewritten(Session session, JobKey job, String wanted);

	/**
	 * Returns whether a job's queued runs belong in {@link RunTriggers}, where nodes of
	 * another kind find them.
	 * @param className the job's stored class, if it has been read
	 */
	boolean keepsRunsAsTriggers(JobKey job, @Nullable String className);

}
