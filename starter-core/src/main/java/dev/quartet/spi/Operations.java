package dev.quartet.spi;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

import dev.quartet.Outcome;
import dev.quartet.internal.run.HistoryEntry;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDataMap;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * The cluster as an operator sees it. Lists are read from a position onwards, and counts
 * stop at a limit, so that large tables cost no more than small ones.
 */
public interface Operations {

	/** Tells the listener of the attempts that this node has put into the history. */
	void onRecorded(Consumer<List<HistoryEntry>> listener);

	/** Returns this node's standing, without asking the database. */
	Standing standing();

	List<NodeFacts> nodes() throws JobPersistenceException;

	/** Returns the ids of the nodes whose code declares the job. */
	Set<String> nodesDeclaring(JobKey job) throws JobPersistenceException;

	Backlog backlog() throws JobPersistenceException;

	/** Returns the minutes in which attempts ended, oldest first. A day is kept. */
	List<Minute> activity(Instant since) throws JobPersistenceException;

	/** Returns when each declared job last succeeded, on any node. */
	Map<JobKey, Instant> lastSuccesses() throws JobPersistenceException;

	/**
	 * Returns keys in order.
	 * @param text lets the store leave out keys that don't contain it in any letter case
	 */
	List<JobKey> jobKeys(String text, @Nullable JobKey after, int limit) throws JobPersistenceException;

	/** Describes those of the jobs that exist. */
	List<JobFacts> jobs(List<JobKey> keys) throws JobPersistenceException;

	/** Returns, in order, the keys of the triggers that are not queued runs. */
	List<TriggerKey> scheduleKeys(@Nullable TriggerKey after, int limit) throws JobPersistenceException;

	/** Returns, in order, the keys of the triggers in the state ERROR. */
	List<TriggerKey> errorKeys(@Nullable TriggerKey after, int limit) throws JobPersistenceException;

	/** Describes those of the triggers that exist. */
	List<TriggerFacts> triggers(List<TriggerKey> keys) throws JobPersistenceException;

	/** Returns what all nodes have claimed, in no order. */
	List<RunFacts> running() throws JobPersistenceException;

	/** Returns queued runs in the order of their ids, which is that of their creation. */
	List<RunFacts> queued(@Nullable JobKey job, String afterId, int limit) throws JobPersistenceException;

	/** Returns the attempts before a position, newest first. */
	List<RunFacts> ended(Set<Outcome> outcomes, @Nullable JobKey job, Position before, int limit)
			throws JobPersistenceException;

	/** Returns the data of a run that is unfinished or can be retried. */
	JobDataMap dataOf(String runId) throws JobPersistenceException;

	ActionLog actions();

	/**
	 * How this node stands in its cluster.
	 *
	 * @param node its id
	 * @param clustered false for the in-memory store
	 * @param member whether it has checked in recently enough to count as alive
	 * @param heldByStockNodes whether it fires nothing because stock Quartz is running
	 */
	record Standing(String node, boolean clustered, boolean member, boolean heldByStockNodes) {
	}

}
