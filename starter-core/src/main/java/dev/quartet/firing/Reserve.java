package dev.quartet.firing;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

import dev.quartet.execution.ActiveRun;
import dev.quartet.jdbc.Database;
import dev.quartet.jdbc.Patience;
import dev.quartet.support.FailureLog;

/**
 * Runs that were claimed ahead of their threads and must not run twice. Their rows say
 * that they have not started, so a crash returns them to the queue instead of abandoning
 * them. That costs one small write for each set of free threads, in place of a claim.
 */
final class Reserve {

	/**
	 * The state of such a row. It asks for recovery, so stock Quartz would not drop it.
	 */
	static final String STATE = "RESERVED";

	private final Node node;

	private final FailureLog failures;

	/** Only Quartz's loop uses this. */
	private final Queue<ActiveRun> runs = new ArrayDeque<>();

	Reserve(Node node, FailureLog failures) {
		this.node = node;
		this.failures = failures;
	}

	void add(ActiveRun run) {
		runs.add(run);
	}

	/** Marks up to this many runs as started, and returns them. */
	List<ActiveRun> start(int free) {
		List<ActiveRun> next = new ArrayList<>();
		while (next.size() < free && !runs.isEmpty()) {
			ActiveRun run = runs.remove();
			if (run.lease().isValid() && !run.hasEnded()) {
				next.add(run);
			}
			else {
				run.handBack();
			}
		}
		if (next.isEmpty() || markStarted(next)) {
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
