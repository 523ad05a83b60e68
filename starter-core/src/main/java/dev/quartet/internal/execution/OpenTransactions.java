package dev.quartet.internal.execution;

import java.util.ArrayList;
import java.util.List;

import dev.quartet.internal.support.UserCode;
import org.jspecify.annotations.Nullable;

import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The transactions that one run has begun and not completed. Those of a watched manager
 * are rolled back by that manager, suspended or not. Any other is known only by the
 * resources that it has bound to the thread.
 */
public final class OpenTransactions {

	private static final ThreadLocal<@Nullable OpenTransactions> CURRENT = new ThreadLocal<>();

	private static final Mark START = new Mark(0, BoundResources.NONE);

	private final @Nullable OpenTransactions outer = CURRENT.get();

	private final List<Begun> begun = new ArrayList<>();

	private long count;

	private OpenTransactions() {
	}

	/** Makes runs track the transactions that they begin with this manager. */
	public static void watch(ConfigurableTransactionManager manager) {
		if (manager instanceof PlatformTransactionManager platform
				&& manager.getTransactionExecutionListeners().stream().noneMatch(Listener.class::isInstance)) {
			// The manager's own collection may be immutable, or in use.
			List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
			listeners.add(0, new Listener(platform));
			manager.setTransactionExecutionListeners(listeners);
		}
	}

	static OpenTransactions startTracking() {
		OpenTransactions transactions = new OpenTransactions();
		CURRENT.set(transactions);
		return transactions;
	}

	void stopTracking() {
		CURRENT.set(outer);
	}

	Mark mark() {
		return new Mark(count, BoundResources.current());
	}

	/** Rolls back all that is open, and returns whether there was a transaction. */
	boolean rollBackAll() {
		return rollBackSince(START);
	}

	/** Rolls back what was begun after the mark, and returns whether there was any. */
	boolean rollBackSince(Mark mark) {
		boolean found = false;
		List<Begun> all = List.copyOf(begun);
		for (int i = all.size() - 1; i >= 0 && all.get(i).number > mark.count(); i--) {
			Begun transaction = all.get(i);
			begun.remove(transaction);
			if (!transaction.status.isCompleted()) {
				found = true;
				UserCode.call("A transaction that a run left open could not be rolled back", transaction::rollBack);
			}
		}
		// Resources bound inside a listener's or decorator's transaction belong to it.
		boolean enclosed = mark.resources().synchronizations() != null;
		return (!enclosed && mark.resources().reinstate()) || found;
	}

	/** A moment in the run: how many transactions had begun, and what was bound. */
	record Mark(long count, BoundResources resources) {
	}

	private record Listener(PlatformTransactionManager manager) implements TransactionExecutionListener {

		@Override
		public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
			OpenTransactions run = CURRENT.get();
			if (run != null && failure == null && transaction instanceof TransactionStatus status) {
				Begun begun = new Begun(++run.count, manager, status);
				run.begun.removeIf((earlier) -> earlier.status.isCompleted());
				run.begun.add(begun);
				// A savepoint's synchronization would stay until its transaction ends.
				if (status.isNewTransaction() && TransactionSynchronizationManager.isSynchronizationActive()) {
					TransactionSynchronizationManager.registerSynchronization(begun);
				}
			}
		}

	}

	/**
	 * A manager can roll back only what is bound to the thread, so this remembers what
	 * was bound when the transaction was last the current one.
	 */
	private static final class Begun implements TransactionSynchronization {

		private final long number;

		private final PlatformTransactionManager manager;

		private final TransactionStatus status;

		private BoundResources resources = BoundResources.current();

		private boolean suspended;

		Begun(long number, PlatformTransactionManager manager, TransactionStatus status) {
			this.number = number;
			this.manager = manager;
			this.status = status;
		}

		/** Comes before the synchronizations that unbind their resources. */
		@Override
		public int getOrder() {
			return HIGHEST_PRECEDENCE;
		}

		@Override
		public void suspend() {
			resources = BoundResources.current();
			suspended = true;
		}

		@Override
		public void resume() {
			suspended = false;
		}

		void rollBack() {
			if (status.isNewTransaction() && (suspended || !resources.areStillBound())) {
				resources.reinstate();
			}
			manager.rollback(status);
		}

	}

}
