package dev.quartet.internal.store;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/**
 * An application's transaction on a thread of its own, by default at the database's
 * isolation. It has read something, so where there are snapshots it has one.
 */
final class OpenTransaction implements AutoCloseable {

	private final ExecutorService thread = Executors.newSingleThreadExecutor();

	private final PlatformTransactionManager manager;

	private final TransactionStatus status;

	OpenTransaction(TestCluster cluster) throws Exception {
		this(cluster, TransactionDefinition.ISOLATION_DEFAULT);
	}

	private OpenTransaction(TestCluster cluster, int isolation) throws Exception {
		DefaultTransactionDefinition definition = new DefaultTransactionDefinition();
		definition.setIsolationLevel(isolation);
		manager = new DataSourceTransactionManager(cluster.database().pool());
		status = get(() -> manager.getTransaction(definition));
		get(() -> cluster.rows("TRIGGERS"));
	}

	static OpenTransaction withSnapshot(TestCluster cluster) throws Exception {
		return new OpenTransaction(cluster, TransactionDefinition.ISOLATION_REPEATABLE_READ);
	}

	<T> T get(Callable<T> call) throws Exception {
		return start(call).get(30, TimeUnit.SECONDS);
	}

	void run(Call call) throws Exception {
		get(() -> {
			call.run();
			return null;
		});
	}

	<T> Future<T> start(Callable<T> call) {
		return thread.submit(call);
	}

	void commit() throws Exception {
		run(() -> manager.commit(status));
	}

	@Override
	public void close() throws ExecutionException {
		try {
			thread.submit(() -> {
				if (!status.isCompleted()) {
					manager.rollback(status);
				}
			}).get();
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		finally {
			thread.shutdown();
		}
	}

	@FunctionalInterface
	interface Call {

		void run() throws Exception;

	}

}
