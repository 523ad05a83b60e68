package dev.quartet.rows;

import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

import dev.quartet.execution.MethodJob;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Session;
import dev.quartet.rows.TriggersOfJob.Timed;
import org.quartz.JobKey;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.jdbcjobstore.Constants;

/**
 * Stores the state {@code BLOCKED} where {@link StockQuartz} has run. A trigger that may
 * not be ready for stock is stored as such, and its job is reviewed after the commit.
 * <p>
 * An idle no-overlap job with a backlog has only the head of it {@code WAITING}, or each
 * run would rewrite all of it twice. Stock frees the rest when it has run one of those.
 */
public final class Blocking {

	/** A job with more blocked triggers than this has a backlog. */
	private static final int FEW = 100;

	private static final int HEAD = 10;

	private final StockQuartz stock;

	private volatile Consumer<Collection<JobKey>> reviewer = (jobs) -> {
	};

	Blocking(StockQuartz stock) {
		this.stock = stock;
	}

	/** Says who blocks and frees what a transaction could not. */
	public void reviewedBy(Consumer<Collection<JobKey>> reviewer) {
		this.reviewer = reviewer;
	}

	/** Blocks the triggers of no-overlap jobs that this transaction starts. */
	public void block(Session session, Collection<JobKey> starting) throws SQLException {
		for (JobKey job : plain(starting)) {
			List<TriggerKey> keys = waiting(session, job, Integer.MAX_VALUE);
			if (move(session, keys, TriggerStates.WAITING, TriggerStates.BLOCKED) < keys.size()) {
				review(session, List.of(job));
			}
		}
	}

	/**
	 * Blocks triggers of no-overlap jobs that this claim has locked and may not start. A
	 * peer that is starting such a job has had to skip them.
	 */
	public void setAside(Session session, List<TriggerRow> locked) throws SQLException {
		List<JobKey> jobs = plain(locked.stream().map(TriggerRow::job).toList());
		move(session, locked.stream().filter((row) -> jobs.contains(row.job())).map(TriggerRow::key).toList(),
				TriggerStates.WAITING, TriggerStates.BLOCKED);
		review(session, jobs);
	}

	/** Notes no-overlap jobs whose head this claim may have used up without a run. */
	public void passOver(Session session, Collection<JobKey> idle) {
		review(session, plain(idle));
	}

	/**
	 * Frees the next triggers of no-overlap jobs that this transaction ends. One that is
	 * committed meanwhile finds its job still running, and needs the review.
	 */
	public void unblock(Session session, Collection<JobKey> ending) throws SQLException {
		List<JobKey> jobs = plain(ending);
		for (JobKey job : jobs) {
			move(session, next(session, job), TriggerStates.BLOCKED, TriggerStates.WAITING);
		}
		review(session, jobs);
	}

	/** Gives the other stock nodes what a dead one had acquired and not yet fired. */
	public void release(Session session, List<TriggerKey> acquired) throws SQLException {
		if (isStored()) {
			move(session, acquired, Constants.STATE_ACQUIRED, TriggerStates.WAITING);
		}
	}

	public List<TriggerKey> waiting(Session session, JobKey job, int limit) throws SQLException {
		return keys(TriggersOfJob.waiting(session, job, limit));
	}

	public List<TriggerKey> blocked(Session session, JobKey job, int limit) throws SQLException {
		return keys(TriggersOfJob.blocked(session, job, limit));
	}

	/** Returns the blocked triggers that an idle no-overlap job should have waiting. */
	public List<TriggerKey> next(Session session, JobKey job) throws SQLException {
		List<Timed> blocked = TriggersOfJob.blocked(session, job, FEW + 1);
		if (blocked.size() <= FEW) {
			return keys(blocked);
		}
		long ahead = TriggersOfJob.waiting(session, job, FEW)
			.stream()
			.filter((waiting) -> waiting.time() > 0 && waiting.time() <= blocked.get(0).time())
			.count();
		return keys(blocked.subList(0, (int) Math.max(HEAD - ahead, 0)));
	}

	/** Changes the triggers' state, unless they are locked. Returns how many changed. */
	public int move(Session session, List<TriggerKey> keys, String from, String to) throws SQLException {
		int moved = 0;
		for (List<TriggerKey> chunk : Chunks.of(keys)) {
			moved += session.sql("move-triggers").keys(chunk).with("from", from).with("to", to).update();
		}
		return moved;
	}

	boolean isStored() {
		return stock.isAdopted();
	}

	/**
	 * Returns those of the jobs whose new or resumed triggers start as {@code BLOCKED}. A
	 * no-overlap job may start before this transaction commits. And a stock node sleeps
	 * for its whole idle time once it has met three triggers that it can't load.
	 */
	Set<JobKey> held(Session session, Collection<JobKey> jobs) throws SQLException {
		boolean present = stock.isPresent();
		Set<JobKey> held = new HashSet<>(present ? jobs.stream().filter(stock::isMethod).toList() : List.of());
		List<JobKey> others = plain(jobs);
		if (!others.isEmpty()) {
			List<JobKey> found = session.sql("jobs-to-hold")
				.keys(others)
				.with("class", MethodJob.class.getName())
				.with("present", present)
				.list(Keys::job);
			held.addAll(found);
			review(session, found);
		}
		return held;
	}

	/**
	 * Returns the state for a trigger that is written over. Stock acquires without its
	 * lock: it may have read the old schedule and be waiting for the row. If it found
	 * that {@code WAITING}, it would fire the old schedule and write it back.
	 */
	String stateOfRewritten(Session session, JobKey job, String wanted) {
		if (!isStored() || TriggerStates.of(wanted, false) != Trigger.TriggerState.NORMAL) {
			return wanted;
		}
		review(session, List.of(job));
		return TriggerStates.BLOCKED;
	}

	/** Returns the jobs that a node of stock Quartz might run. */
	private List<JobKey> plain(Collection<JobKey> jobs) {
		return isStored() ? jobs.stream().filter((job) -> !stock.isMethod(job)).distinct().toList() : List.of();
	}

	private void review(Session session, List<JobKey> jobs) {
		if (!jobs.isEmpty()) {
			session.afterCommit(() -> reviewer.accept(jobs));
		}
	}

	private static List<TriggerKey> keys(List<Timed> triggers) {
		return triggers.stream().map(Timed::key).toList();
	}

}
