package dev.quartet.firing;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;

import dev.quartet.execution.ActiveRun;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Patience;
import dev.quartet.support.FailureLog;

/**
 * Runs that were claimed ahead of their threads. The rows of those that must not run
 * twice say that they have not started, so a crash returns them to the queue instead of
 * abandoning them. That costs one small write for each set of free threads, in place of a
 * claim.
 */
final class Reserve {

	/**
	 * The state of such a row. It asks for recovery, so stock Quartz would not drop it.
	 */
	static final String STATE = "RESERVED";

	/** With fewer runs than this, the next claim may begin. */
	private static final int LOW = 150;

	private final Node node;

	private final FailureLog failures;

	/** Claims add to this, and only Quartz's loop takes from it. */
	private final Queue<ActiveRun> runs = new LinkedBlockingQueue<>();

	Reserve(Node node, FailureLog failures) {
		this.node = node;
		this.failures = failures;
	}

	void add(ActiveRun run) {
		runs.add(run);
	}

	/** Any more than a batch would wait for so long that they are handed back. */
	boolean isLow(long batch) {
		return runs.size() < Math.min(LOW, batch);
	}

	/**
	 * Returns runs to start, in order. One that needs marking stays behind unless a free
	 * thread is left for it.
	 */
	List<ActiveRun> start(int free) {
		List<ActiveRun> next = new ArrayList<>();
		List<ActiveRun> unmarked = new ArrayList<>();
		while (!runs.isEmpty() && (next.size() < free || runs.element().firing().traits().recoverable())) {
			ActiveRun run = runs.remove();
			if (!run.lease().isValid() || run.hasEnded()) {
				run.handBack();
				continue;
			}
			next.add(run);
			if (!run.firing().traits().recoverable()) {
				unmarked.add(run);
			}
		}
		if (unmarked.isEmpty() || markStarted(unmarked)) {
			return next;
		}
		// Whatever their rows say now, none of them has run.
		next.forEach(ActiveRun::handBack);
		return start(free);
	}

	private boolean markStarted(List<ActiveRun> next) {
		try {
			return next.size() == node.database()
				.transaction(Patience.HASTY,
						(session) -> session.sql("start-firings")
							.with("node", node.id())
							.with("token", next.get(0).lease().token())
							.texts("id", next, (run) -> run.firing().id())
							.update());
		}
		catch (Throwable ex) {
			if (!Database.isLockTimeout(ex)) {
				failures.failed("claims", ex);
			}
			runs.forEach(ActiveRun::handBack);
			return false;
		}
	}

}
