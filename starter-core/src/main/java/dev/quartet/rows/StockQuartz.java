package dev.quartet.rows;

import java.sql.SQLException;
import java.util.List;
import java.util.Map;

import dev.quartet.execution.Firing;
import dev.quartet.execution.JobCatalog;
import dev.quartet.execution.MethodJob;
import dev.quartet.execution.QueuedRun;
import dev.quartet.jdbc.Session;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.TriggerKey;

/**
 * What Quartet owes to nodes of stock Quartz, which may come back at any moment to a
 * scheduler that they once ran. A scheduler that never had one pays for none of this.
 * <p>
 * They read and then write under one lock, so whoever changes a row shares that lock. And
 * they fire whatever is {@code WAITING}, which {@link Blocking} takes care of.
 */
public final class StockQuartz {

	/** A stock node makes this lock's row at its first check-in, and the row stays. */
	public static final String STATE_ACCESS = "STATE_ACCESS";

	public static final String TRIGGER_ACCESS = "TRIGGER_ACCESS";

	private final JobCatalog catalog;

	private volatile Presence presence = Presence.NEVER;

	StockQuartz(JobCatalog catalog) {
		this.catalog = catalog;
	}

	/** Looks for stock nodes and their traces. */
	public Traces look(Session session) throws SQLException {
		List<Map.Entry<String, Boolean>> rows = session.sql("stock-presence")
			.list((row) -> Map.entry(row.getString("lock_name"), row.getInt("stock_nodes") > 0));
		List<String> locks = rows.stream().map(Map.Entry::getKey).toList();
		Presence found = !locks.contains(STATE_ACCESS) ? Presence.NEVER
				: rows.get(0).getValue() ? Presence.PRESENT : Presence.GONE;
		presence = found;
		return new Traces(found, locks);
	}

	/** Returns whether there were stock nodes at the last look. */
	public boolean isPresent() {
		return presence == Presence.PRESENT;
	}

	/**
	 * Waits for stock's changes, and makes further ones wait for this transaction. It
	 * comes before every other lock. Quartet's transactions don't wait for each other.
	 */
	public void lock(Session session) throws SQLException {
		if (isAdopted()) {
			session.sql("share-trigger-access").strings();
		}
	}

	/**
	 * Makes a starting stock node wait for this claim. Otherwise it could read a trigger
	 * that is being fired, and fire that time again or write it back.
	 */
	public void keepOut(Session session) throws SQLException {
		if (isAdopted()) {
			session.sql("keep-stock-out").strings();
			// Beside a stock node the claim takes nothing, and need not queue for its
			// lock.
			if (!isPresent() || look(session).presence() != Presence.PRESENT) {
				lock(session);
			}
		}
	}

	/**
	 * Returns the flag for a firing's row. Null is true for Quartet and false for stock,
	 * whose check-ins would all fail if it had to recover a job that it can't load.
	 */
	public @Nullable Boolean requestsRecovery(Firing firing) {
		boolean recoverable = firing.traits().recoverable();
		return (recoverable && isAdopted() && isMethod(firing.job())) ? null : Boolean.valueOf(recoverable);
	}

	/**
	 * Returns the state for a trigger that has just fired for the last time. Stock
	 * deletes a dead node's {@code COMPLETE} triggers, and with them the only copy of the
	 * runs that it does not recover.
	 */
	public String stateOfSpent(TriggerKey trigger, JobKey job) {
		return (isAdopted() && QueuedRun.isRun(trigger) && isMethod(job)) ? TriggerStates.EXECUTING
				: TriggerStates.COMPLETE;
	}

	/** Returns the declared jobs that stock can't load. */
	public List<JobKey> methods() {
		return catalog.details().stream().map(JobDetail::getKey).filter(this::isMethod).toList();
	}

	boolean isAdopted() {
		return presence != Presence.NEVER;
	}

	boolean isMethod(JobKey job) {
		JobDetail declared = catalog.detail(job);
		return declared != null && declared.getJobClass() == MethodJob.class;
	}

	/** Whether a scheduler has nodes of stock Quartz. */
	public enum Presence {

		NEVER, PRESENT, GONE

	}

	/**
	 * What a look found.
	 *
	 * @param presence whether there are stock nodes
	 * @param locks the scheduler's rows in {@code LOCKS}
	 */
	public record Traces(Presence presence, List<String> locks) {
	}

}
