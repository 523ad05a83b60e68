package dev.quartet.autoconfigure.internal.pool;

import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/**
 * Opens one connection. A slow login can't be told from one that hangs on a replaced
 * server, so no attempt is aborted: further ones start beside it, and the first to
 * succeed wins.
 */
final class ConnectAttempts {

	static final Duration INTERVAL = Duration.ofSeconds(3);

	/** Longer than drivers take to pass over several silent hosts. */
	private static final Duration LIMIT = Duration.ofMinutes(2);

	private final CompletableFuture<OpenConnection> result = new CompletableFuture<>();

	private final Callable<OpenConnection> attempt;

	ConnectAttempts(Callable<OpenConnection> attempt) {
		this.attempt = attempt;
	}

	OpenConnection await(BooleanSupplier cancelled) throws SQLException {
		long begun = System.nanoTime();
		start(true);
		while (true) {
			try {
				return result.get(INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
			}
			catch (TimeoutException ex) {
				if (cancelled.getAsBoolean() || System.nanoTime() - begun > LIMIT.toNanos()) {
					result.completeExceptionally(
							new SQLTransientConnectionException("No attempt to connect was answered"));
				}
				else {
					start(false);
				}
			}
			catch (InterruptedException ex) {
				Thread.currentThread().interrupt();
				SQLException failure = new SQLTransientConnectionException("Interrupted while connecting", ex);
				if (!result.completeExceptionally(failure) && !result.isCompletedExceptionally()) {
					return result.join();
				}
				throw failure;
			}
			catch (ExecutionException ex) {
				if (ex.getCause() instanceof RuntimeException failure) {
					throw failure;
				}
				throw (ex.getCause() instanceof SQLException failure) ? failure : new SQLException(ex.getCause());
			}
		}
	}

	/** The thread inherits no thread-local, so no caller's tenant picks the database. */
	private void start(boolean first) {
		Thread thread = new Thread(null, () -> run(first), "quartet-connect", 0, false);
		thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
		thread.setDaemon(true);
		thread.start();
	}

	private void run(boolean first) {
		try {
			OpenConnection opened = attempt.call();
			if (!result.complete(opened)) {
				opened.close();
			}
		}
		catch (Throwable ex) {
			// A later attempt may fail only because the first holds the last free slot.
			if (first) {
				result.completeExceptionally(ex);
			}
		}
	}

}
