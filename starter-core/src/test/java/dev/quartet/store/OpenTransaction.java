package dev.quartet.store;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;

/**
 * An application's transaction at the database's default isolation, on a thread of its
 * own. It has read something, so where there are snapshots it has one.
 */
final class OpenTransaction implements AutoCloseable {

	private final ExecutorService thread = Executors.newSingleThreadExecutor();

	private final PlatformTransactionManager manager;

	private final TransactionStatus status;

	OpenTransaction(TestCluster cluster) throws Exception {
		manager = new DataSourceTransactionManager(cluster.database().pool());
		status = get(() -> manager.getTransaction(null));
		get(() -> cluster.rows("TRIGGERS"));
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
