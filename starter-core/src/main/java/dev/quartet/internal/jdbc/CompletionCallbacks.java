package dev.quartet.internal.jdbc;

import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * Tells whether a call comes from a callback of a transaction that has ended. Spring
 * still shows that transaction and its connection as active, though nothing will commit
 * the connection again. Only the stack shows the difference.
 */
final class CompletionCallbacks {

	private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

	private static final Set<String> INVOKERS = Set.of("invokeAfterCommit", "invokeAfterCompletion");

	private CompletionCallbacks() {
	}

	static boolean isAnyRunning() {
		return innermost().isPresent();
	}

	/** A new transaction that a callback has begun has synchronizations of its own. */
	static boolean isRunningForCurrentTransaction() {
		List<TransactionSynchronization> registered = TransactionSynchronizationManager.getSynchronizations();
		return !registered.isEmpty()
				&& innermost().filter((callback) -> registered.stream().anyMatch(callback::isInstance)).isPresent();
	}

	private static Optional<Class<?>> innermost() {
		return STACK.walk((stack) -> {
			Class<?> callee = CompletionCallbacks.class;
			for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext();) {
				StackFrame frame = frames.next();
				if (frame.getDeclaringClass() == TransactionSynchronizationUtils.class
						&& INVOKERS.contains(frame.getMethodName())) {
					return Optional.of(callee);
				}
				callee = frame.getDeclaringClass();
			}
			return Optional.empty();
		});
	}

}
