package dev.quartet.internal.execution;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

import dev.quartet.internal.support.UserCode;
import jakarta.persistence.EntityManager;
import org.jspecify.annotations.Nullable;

import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * All that Spring's transaction support holds for a thread at one moment.
 *
 * @param resources connections, entity managers and the like, by their factories
 * @param synchronizations the callbacks; null if synchronization is not active
 * @param active whether there is an actual transaction
 * @param name the transaction's name
 * @param readOnly whether it is read-only
 * @param isolation its isolation level
 */
record BoundResources(Map<Object, Object> resources, @Nullable List<TransactionSynchronization> synchronizations,
		boolean active, @Nullable String name, boolean readOnly, @Nullable Integer isolation) {

	static final BoundResources NONE = new BoundResources(Map.of(), null, false, null, false, null);

	private static final String PROBLEM = "A resource that a run left open could not be released";

	private static final boolean JPA_PRESENT = Stream
		.of("org.springframework.orm.jpa.EntityManagerHolder", "jakarta.persistence.EntityManager")
		.allMatch((type) -> ClassUtils.isPresent(type, BoundResources.class.getClassLoader()));

	static BoundResources current() {
		Map<Object, Object> resources = TransactionSynchronizationManager.getResourceMap();
		return new BoundResources(resources.isEmpty() ? Map.of() : new HashMap<>(resources),
				TransactionSynchronizationManager.isSynchronizationActive()
						? TransactionSynchronizationManager.getSynchronizations() : null,
				TransactionSynchronizationManager.isActualTransactionActive(),
				TransactionSynchronizationManager.getCurrentTransactionName(),
				TransactionSynchronizationManager.isCurrentTransactionReadOnly(),
				TransactionSynchronizationManager.getCurrentTransactionIsolationLevel());
	}

	boolean areStillBound() {
		return TransactionSynchronizationManager.getResourceMap().entrySet().containsAll(resources.entrySet())
				&& (synchronizations == null || TransactionSynchronizationManager.isSynchronizationActive());
	}

	/** Makes these the thread's resources, and leaves the present ones as they are. */
	void bind() {
		BoundResources present = current();
		if (equals(present)) {
			return;
		}
		present.resources.keySet().forEach(TransactionSynchronizationManager::unbindResourceIfPossible);
		resources.forEach(TransactionSynchronizationManager::bindResource);
		TransactionSynchronizationManager.clear();
		if (synchronizations != null) {
			TransactionSynchronizationManager.initSynchronization();
			synchronizations.forEach(TransactionSynchronizationManager::registerSynchronization);
		}
		TransactionSynchronizationManager.setActualTransactionActive(active);
		TransactionSynchronizationManager.setCurrentTransactionName(name);
		TransactionSynchronizationManager.setCurrentTransactionReadOnly(readOnly);
		TransactionSynchronizationManager.setCurrentTransactionIsolationLevel(isolation);
	}

	/**
	 * Makes these the thread's resources, after it has rolled back and closed all others.
	 * @return whether those others had a transaction
	 */
	boolean reinstate() {
		BoundResources present = current();
		if (equals(present)) {
			return false;
		}
		List<TransactionSynchronization> callbacks = new ArrayList<>(
				Objects.requireNonNullElse(present.synchronizations, List.of()));
		callbacks.removeAll(Objects.requireNonNullElse(synchronizations, List.of()));
		callbacks.forEach((callback) -> UserCode.call(PROBLEM, callback::beforeCompletion));
		boolean found = release(current().resources.values()
			.stream()
			.filter((resource) -> !resources.containsValue(resource))
			.toList());
		TransactionSynchronizationManager.clear();
		callbacks.forEach((callback) -> UserCode.call(PROBLEM,
				() -> callback.afterCompletion(TransactionSynchronization.STATUS_ROLLED_BACK)));
		bind();
		return found || (present.active && !active);
	}

	private static boolean release(List<Object> resources) {
		AtomicBoolean found = new AtomicBoolean();
		// An entity manager may own one of the connections, and has to close it itself.
		List<Connection> connections = new ArrayList<>();
		for (Object resource : resources) {
			if (resource instanceof ConnectionHolder holder && holder.getConnectionHandle() != null) {
				UserCode.call(PROBLEM, () -> connections.add(holder.getConnection()));
			}
		}
		if (JPA_PRESENT) {
			resources.forEach((resource) -> UserCode.call(PROBLEM, () -> Jpa.release(resource, found)));
		}
		connections.forEach((connection) -> UserCode.call(PROBLEM, () -> release(connection, found)));
		return found.get();
	}

	private static void release(Connection connection, AtomicBoolean found) throws SQLException {
		if (connection.isClosed()) {
			return;
		}
		try (connection) {
			if (!connection.getAutoCommit()) {
				found.set(true);
				connection.rollback();
				// Not every pool resets these for the next borrower.
				connection.setAutoCommit(true);
				connection.setReadOnly(false);
			}
		}
	}

	/** Is loaded only where JPA is. */
	private static final class Jpa {

		static void release(Object resource, AtomicBoolean found) {
			if (resource instanceof EntityManagerHolder holder && holder.getEntityManager().isOpen()) {
				try (EntityManager entities = holder.getEntityManager()) {
					if (entities.getTransaction().isActive()) {
						found.set(true);
						entities.getTransaction().rollback();
					}
				}
			}
		}

	}

}
