package dev.quartet.internal.dispatch;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.support.FailureLog;

/**
 * Runs that were claimed before a thread was free for them. At-most-once runs are stored
 * as {@code RESERVED} until they start, so that a crash returns them to the queue.
 */
public final class PrefetchBuffer {

	/** With fewer runs than this, the next claim may begin. */
	private static final int LOW = 150;

	private final Database database;

	private final FailureLog failures;

	private final Queue<ActiveRun> runs = new ArrayDeque<>();

	public PrefetchBuffer(Database database, FailureLog failures) {
		this.database = database;
		this.failures = failures;
	}

	void add(ActiveRun run) {
		runs.add(run);
	}

	/** Returns whether less than a batch is left, so that the next may be claimed. */
	boolean isLow(long batch) {
		return runs.size() < Math.min(LOW, batch);
	}

	/**
	 * Returns runs to start, in order. One that must be marked as started needs a free
	 * thread.
	 */
	List<ActiveRun> take(int free) {
		List<ActiveRun> next = new ArrayList<>();
		List<ActiveRun> unmarked = new ArrayList<>();
		while (!runs.isEmpty() && (next.size() < free || runs.element().claim().traits().recoverable())) {
			ActiveRun run = runs.remove();
			if (!run.lease().isValid() || run.hasEnded()) {
				run.handBack();
				continue;
			}
			next.add(run);
			if (!run.claim().traits().recoverable()) {
				unmarked.add(run);
			}
		}
		if (unmarked.isEmpty() || markStarted(unmarked)) {
			return next;
		}
		// None of them has started, even if the update went through.
		next.forEach(ActiveRun::handBack);
		return take(free);
	}

	private boolean markStarted(List<ActiveRun> next) {
		ActiveRun first = next.get(0);
		List<String> ids = next.stream().map((run) -> run.claim().id()).toList();
		try {
			return ids.size() == database.transaction(Timeouts.SHORT, (session) -> FiredTriggerRepository
				.markStarted(session, ids, first.claim().node(), first.lease().token()));
		}
		catch (Throwable ex) {
			if (!SqlErrors.isLockTimeout(ex)) {
				failures.failed("claims", ex);
			}
			runs.forEach(ActiveRun::handBack);
			return false;
		}
	}

}
