package dev.quartet.internal.jdbc;

import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.JdbcTransactionObjectSupport;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Marks a transaction that begins inside one of another transaction manager. Spring
 * leaves the outer connection bound to the thread, and does not record whose it is.
 */
public final class InnerTransactions implements TransactionExecutionListener {

	@Override
	public void afterBegin(TransactionExecution execution, @Nullable Throwable beginFailure) {
		if (beginFailure != null || !(execution instanceof DefaultTransactionStatus status)
				|| !status.isNewSynchronization()) {
			return;
		}
		List<ResourceHolderSupport> own = (status.getTransaction() instanceof JdbcTransactionObjectSupport jdbc
				&& jdbc.hasConnectionHolder()) ? List.of(jdbc.getConnectionHolder()) : List.of();
		for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
			if (resource instanceof ConnectionHolder holder && !own.contains(holder)) {
				TransactionSynchronizationManager.registerSynchronization(new Inner(own));
				return;
			}
		}
	}

	/** Returns the thread's resources, without those of an outer transaction. */
	static List<ResourceHolderSupport> currentResources() {
		if (TransactionSynchronizationManager.isSynchronizationActive()) {
			for (TransactionSynchronization registered : TransactionSynchronizationManager.getSynchronizations()) {
				if (registered instanceof Inner inner) {
					return inner.resources();
				}
			}
		}
		return TransactionSynchronizationManager.getResourceMap()
			.values()
			.stream()
			.filter(ResourceHolderSupport.class::isInstance)
			.map(ResourceHolderSupport.class::cast)
			.toList();
	}

	/**
	 * A synchronization, so that Spring suspends and discards it with its transaction.
	 */
	private record Inner(List<ResourceHolderSupport> resources) implements TransactionSynchronization {
	}

}
