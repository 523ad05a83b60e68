package dev.quartet.internal.enqueue;

import java.util.concurrent.CompletableFuture;

import dev.quartet.internal.jdbc.Session;

/**
 * What becomes of the caller's transaction in which one call has stored its runs.
 */
public final class PendingCommit {

	private final CompletableFuture<Boolean> rolledBack = new CompletableFuture<>();

	private volatile boolean open;

	/**
	 * Returns one for a run that will be stored later, outside any caller's transaction.
	 */
	static PendingCommit unfinished() {
		PendingCommit commit = new PendingCommit();
		commit.open = true;
		return commit;
	}

	/** A call with a transaction of its own reports its failure itself. */
	void follow(Session session) {
		if (session.belongsToCaller()) {
			open = true;
			session.afterCommit(() -> open = false);
			session.unlessCommitted(() -> {
				rolledBack.complete(true);
				open = false;
			});
		}
	}

	/** Returns whether other connections can't find the runs yet. */
	boolean isOpen() {
		return open;
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	void onRollback(Runnable action) {
		rolledBack.thenRun(action);
	}

}
