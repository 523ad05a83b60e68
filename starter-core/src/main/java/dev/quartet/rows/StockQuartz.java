package dev.quartet.rows;

import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import dev.quartet.execution.Firing;
import dev.quartet.execution.JobCatalog;
import dev.quartet.execution.MethodJob;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;

/**
 * What Quartet owes to nodes of stock Quartz, which may come back at any moment to a
 * scheduler that they once ran. A scheduler that never had one pays for none of this.
 * <p>
 * They read and then write under one lock, so whoever changes a row shares that lock. And
 * they fire whatever is {@code WAITING}, so a trigger that may not be ready for them is
 * stored as {@code BLOCKED}, and a watch frees it under the lock after the commit.
 */
public final class StockQuartz {

	/** A stock node makes this lock's row at its first check-in, and the row stays. */
	public static final String STATE_ACCESS = "STATE_ACCESS";

	public static final String TRIGGER_ACCESS = "TRIGGER_ACCESS";

	/** Spares the next claim of a job with a backlog from blocking all of it again. */
	private static final int FREED_BY_A_COMPLETION = 20;

	private final JobCatalog catalog;

	private volatile Presence presence = Presence.NEVER;

	private volatile Runnable wakeWatch = () -> {
	};

	StockQuartz(JobCatalog catalog) {
		this.catalog = catalog;
	}

	/** Says how to wake the duty that blocks and frees what a transaction could not. */
	public void watchedBy(Runnable wake) {
		wakeWatch = wake;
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

	/** Blocks the triggers of no-overlap jobs that this transaction starts. */
	public void block(Session session, Collection<JobKey> starting) throws SQLException {
		for (JobKey job : isAdopted() ? starting : List.<JobKey>of()) {
			if (!isMethod(job)) {
				List<TriggerKey> keys = triggersOf(session, job, TriggerStates.WAITING, Integer.MAX_VALUE);
				if (move(session, keys, TriggerStates.WAITING, TriggerStates.BLOCKED) < keys.size()) {
					session.afterCommit(wakeWatch);
				}
			}
		}
	}

	/**
	 * Blocks triggers of no-overlap jobs that this claim has locked and may not start. A
	 * peer that is starting such a job has had to skip them.
	 */
	public void setAside(Session session, List<TriggerRow> locked) throws SQLException {
		if (isAdopted()) {
			List<TriggerKey> keys = locked.stream().filter((row) -> !isMethod(row.job())).map(TriggerRow::key).toList();
			if (move(session, keys, TriggerStates.WAITING, TriggerStates.BLOCKED) > 0) {
				session.afterCommit(wakeWatch);
			}
		}
	}

	/** Frees the next triggers of no-overlap jobs that this transaction ends. */
	public void unblock(Session session, Collection<JobKey> ending) throws SQLException {
		for (JobKey job : isAdopted() ? ending : List.<JobKey>of()) {
			if (!isMethod(job)) {
				List<TriggerKey> keys = triggersOf(session, job, TriggerStates.BLOCKED, FREED_BY_A_COMPLETION);
				if (move(session, keys, TriggerStates.BLOCKED, TriggerStates.WAITING) < keys.size()) {
					session.afterCommit(wakeWatch);
				}
			}
		}
	}

	/** Gives the other stock nodes what a dead one had acquired and not yet fired. */
	public void release(Session session, List<TriggerKey> acquired) throws SQLException {
		if (isAdopted()) {
			move(session, acquired, Constants.STATE_ACQUIRED, TriggerStates.WAITING);
		}
	}

	/**
	 * Gives a job's earliest triggers of one state another, unless they are locked.
	 * Returns how many have changed.
	 */
	public int move(Session session, JobKey job, String from, String to, int limit) throws SQLException {
		return move(session, triggersOf(session, job, from, limit), from, to);
	}

	/**
	 * Returns the flag for a firing's row. Null is true for Quartet and false for stock,
	 * whose check-ins would all fail if it had to recover a job that it can't load.
	 */
	public @Nullable Boolean requestsRecovery(Firing firing) {
		boolean recoverable = firing.traits().recoverable();
		return (recoverable && isAdopted() && isMethod(firing.job())) ? null : Boolean.valueOf(recoverable);
	}

	/** Returns the declared jobs that stock can't load. */
	public List<JobKey> methods() {
		return catalog.details().stream().map(JobDetail::getKey).filter(this::isMethod).toList();
	}

	boolean isAdopted() {
		return presence != Presence.NEVER;
	}

	/**
	 * Returns those of the jobs whose new or resumed triggers start as {@code BLOCKED}. A
	 * no-overlap job may start before this transaction commits. And a stock node sleeps
	 * for its whole idle time once it has met three triggers that it can't load.
	 */
	Set<JobKey> held(Session session, Collection<JobKey> jobs) throws SQLException {
		if (!isAdopted()) {
			return Set.of();
		}
		Set<JobKey> held = new HashSet<>(isPresent() ? jobs.stream().filter(this::isMethod).toList() : List.of());
		List<JobKey> others = jobs.stream().filter((job) -> !isMethod(job)).distinct().toList();
		if (!others.isEmpty() && held.addAll(session.sql("jobs-to-hold")
			.keys(others)
			.with("class", MethodJob.class.getName())
			.with("present", isPresent())
			.list(Keys::job))) {
			session.afterCommit(wakeWatch);
		}
		return held;
	}

	/**
	 * Returns the state for a trigger that is written over. Stock acquires without its
	 * lock: it may have read the old schedule and be waiting for the row. If it found
	 * that {@code WAITING}, it would fire the old schedule and write it back.
	 */
	String stateOfRewritten(Session session, String wanted) {
		if (!isAdopted() || TriggerStates.of(wanted, false) != Trigger.TriggerState.NORMAL) {
			return wanted;
		}
		session.afterCommit(wakeWatch);
		return TriggerStates.BLOCKED;
	}

	private boolean isMethod(JobKey job) {
		JobDetail declared = catalog.detail(job);
		return declared != null && declared.getJobClass() == MethodJob.class;
	}

	private static List<TriggerKey> triggersOf(Session session, JobKey job, String state, int limit)
			throws SQLException {
		return session.sql("earliest-triggers-of-job")
			.key(job)
			.with("state", state)
			.with("limit", limit)
			.list(Keys::trigger);
	}

	private static int move(Session session, List<TriggerKey> keys, String from, String to) throws SQLException {
		int moved = 0;
		for (List<TriggerKey> chunk : Chunks.of(keys)) {
			moved += session.sql("move-triggers").keys(chunk).with("from", from).with("to", to).update();
		}
		return moved;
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
