package dev.quartet.internal.dispatch;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

import dev.quartet.internal.execution.ActiveRun;
import dev.quartet.internal.execution.Load;
import dev.quartet.internal.jdbc.Database;
import dev.quartet.internal.jdbc.SqlErrors;
import dev.quartet.internal.jdbc.Timeouts;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.support.FailureLog;

/**
 * At-most-once runs that were claimed before a thread was free for them. They are stored
 * as {@code RESERVED} until they start, so that a crash returns them to the queue.
 */
public final class ReservedRuns {

	private final Database database;

	private final FailureLog failures;

	private final Queue<ActiveRun> runs = new ArrayDeque<>();

	public ReservedRuns(Database database, FailureLog failures) {
		this.database = database;
		this.failures = failures;
	}

	void add(ActiveRun run) {
		runs.add(run);
	}

	int size() {
		return runs.size();
	}

	/**
	 * Marks as many runs as started as there are threads for, and returns them in order.
	 */
	List<ActiveRun> take(Load load) {
		List<ActiveRun> next = new ArrayList<>();
		while (!runs.isEmpty()) {
			ActiveRun run = runs.element();
			if (!run.lease().isValid() || run.hasEnded()) {
				run.handBack();
			}
			else if (next.size() < ((run.placement().share() == null) ? load.free()
					: load.freeWithin(run.placement().limit()))) {
				next.add(run);
			}
			else {
				break;
			}
			runs.remove();
		}
		if (next.isEmpty() || markStarted(next)) {
			return next;
		}
		// None of them has started, even if the update went through.
		next.forEach(ActiveRun::handBack);
		return take(load);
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
