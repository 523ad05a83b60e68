package dev.quartet.test;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

import org.jspecify.annotations.Nullable;

import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ReflectionUtils;

/**
 * Runs each attempt on a new thread while the test waits, so that a job sees as little of
 * its caller as in production.
 */
final class AttemptThreads {

	/** A database can't tell that the holder of a lock is waiting for the job. */
	private static final Duration LIMIT_IN_TRANSACTION = Duration.ofSeconds(10);

	private static final long STEP_MILLIS = 100;

	private volatile @Nullable Thread abandoned;

	void run(String job, Runnable attempt) {
		FutureTask<?> task = new FutureTask<>(attempt, null);
		boolean inheritThreadLocals = false;
		Thread thread = new Thread(null, task, "quartet-test-worker", 0, inheritThreadLocals);
		thread.setDaemon(true);
		thread.start();
		try {
			if (TransactionSynchronizationManager.isActualTransactionActive() && !endsInTime(thread)) {
				abandon(thread);
				throw new IllegalStateException("The job '" + job + "' has not ended after "
						+ LIMIT_IN_TRANSACTION.toSeconds() + " seconds, and may be waiting for a lock or a connection "
						+ "that the test's transaction holds. End that transaction first, with "
						+ "TestTransaction.flagForCommit() and end(), or remove @Transactional from the test.");
			}
			task.get();
		}
		catch (ExecutionException ex) {
			ReflectionUtils.rethrowRuntimeException(Objects.requireNonNull(ex.getCause()));
		}
		catch (InterruptedException ex) {
			abandon(thread);
			Thread.currentThread().interrupt();
			throw new IllegalStateException("The test was interrupted while the job '" + job + "' was running", ex);
		}
	}

	/** Lets an attempt that the last test gave up on end before the next test begins. */
	void awaitAbandoned() {
		Thread thread = abandoned;
		abandoned = null;
		try {
			if (thread != null) {
				endsInTime(thread);
			}
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
	}

	private void abandon(Thread thread) {
		abandoned = thread;
		thread.interrupt();
	}

	/** In steps, so that the time at a debugger's breakpoint does not count. */
	private static boolean endsInTime(Thread thread) throws InterruptedException {
		for (long waited = 0; thread.isAlive() && waited < LIMIT_IN_TRANSACTION.toMillis(); waited += STEP_MILLIS) {
			thread.join(STEP_MILLIS);
		}
		return !thread.isAlive();
	}

}
