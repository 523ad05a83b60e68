package dev.quartet.test;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.core.Ordered;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * What must be taken back if the current Spring transaction rolls back.
 */
final class UndoLog implements TransactionSynchronization {

	private final List<Runnable> steps = new ArrayList<>();

	private final IdentityHashMap<Object, Integer> savepoints = new IdentityHashMap<>();

	static boolean isNeeded() {
		return TransactionSynchronizationManager.isSynchronizationActive()
				&& TransactionSynchronizationManager.isActualTransactionActive();
	}

	static void add(Runnable step) {
		if (isNeeded()) {
			current().steps.add(step);
		}
	}

	/** Makes a write that the store would otherwise put off until the commit. */
	static @Nullable Object atOnce(Write write) throws Throwable {
		boolean active = TransactionSynchronizationManager.isActualTransactionActive();
		TransactionSynchronizationManager.setActualTransactionActive(false);
		try {
			return write.run();
		}
		finally {
			TransactionSynchronizationManager.setActualTransactionActive(active);
		}
	}

	private static UndoLog current() {
		for (TransactionSynchronization registered : TransactionSynchronizationManager.getSynchronizations()) {
			if (registered instanceof UndoLog log) {
				return log;
			}
		}
		UndoLog log = new UndoLog();
		TransactionSynchronizationManager.registerSynchronization(log);
		return log;
	}

	/** Ahead of the application's callbacks, which must find the work undone. */
	@Override
	public int getOrder() {
		return Ordered.HIGHEST_PRECEDENCE;
	}

	@Override
	public void savepoint(Object savepoint) {
		savepoints.put(savepoint, steps.size());
	}

	@Override
	public void savepointRollback(Object savepoint) {
		undoFrom(savepoints.getOrDefault(savepoint, 0));
	}

	@Override
	public void afterCompletion(int status) {
		if (status != STATUS_COMMITTED) {
			undoFrom(0);
		}
	}

	private void undoFrom(int first) {
		while (steps.size() > first) {
			steps.remove(steps.size() - 1).run();
		}
	}

	/** A call of the store. */
	interface Write {

		@Nullable Object run() throws Throwable;

	}

}
