package dev.quartet.internal.support;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

/**
 * A thread that repeats one duty. No failure ends it, not even an {@link Error}: it
 * reports the failure, backs off and goes on.
 */
public final class BackgroundLoop {

	private static final Duration FIRST_BACKOFF = Duration.ofMillis(50);

	private static final Duration MAX_BACKOFF = Duration.ofSeconds(1);

	private static final Duration STOP_WAIT = Duration.ofSeconds(2);

	private final String name;

	private final Duty duty;

	private final FailureLog failures;

	private final Thread thread;

	private final Semaphore wakeUps = new Semaphore(0);

	private volatile boolean stopped;

	private volatile @Nullable Long stepSinceNanos;

	BackgroundLoop(String name, Duty duty, FailureLog failures) {
		this.name = name;
		this.duty = duty;
		this.failures = failures;
		this.thread = new Thread(this::run, "quartet-" + name);
		this.thread.setDaemon(true);
	}

	/** Returns the wait after this many failures in a row. */
	public static Duration backoff(int failures) {
		Duration wait = FIRST_BACKOFF.multipliedBy(1L << Math.min(failures - 1, 10));
		return (wait.compareTo(MAX_BACKOFF) < 0) ? wait : MAX_BACKOFF;
	}

	/** Runs the duty without further waiting, or once more if it is running now. */
	public void wake() {
		if (wakeUps.availablePermits() == 0) {
			wakeUps.release();
		}
	}

	public String name() {
		return name;
	}

	public boolean isAlive() {
		return thread.isAlive();
	}

	boolean isStalled() {
		Long since = stepSinceNanos;
		return duty.isStalled() || (since != null && System.nanoTime() - since > duty.longestStep().toNanos());
	}

	void start() {
		thread.start();
	}

	void requestStop() {
		stopped = true;
		thread.interrupt();
		// H2 may swallow the interrupt.
		wake();
	}

	void awaitStop(long sinceNanos) throws InterruptedException {
		TimeUnit.NANOSECONDS.timedJoin(thread, sinceNanos + STOP_WAIT.toNanos() - System.nanoTime());
	}

	private void run() {
		int failed = 0;
		while (!stopped) {
			try {
				if (failed > 0) {
					Thread.sleep(backoff(failed).toMillis());
				}
				Duration wait = step();
				failed = 0;
				if (wakeUps.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS)) {
					wakeUps.drainPermits();
				}
			}
			catch (Throwable ex) {
				failed++;
				report(ex);
			}
		}
		// Only this thread knows when the duty is no longer in use.
		if (duty instanceof AutoCloseable resource) {
			Thread.interrupted();
			try {
				resource.close();
			}
			catch (Exception ex) {
				failures.failed(name, ex);
			}
		}
	}

	private Duration step() throws Exception {
		stepSinceNanos = System.nanoTime();
		try {
			return duty.step();
		}
		finally {
			stepSinceNanos = null;
		}
	}

	private void report(Throwable failure) {
		try {
			if (!stopped) {
				failures.failed(name, failure);
			}
		}
		catch (OutOfMemoryError ex) {
			// Logging needs memory too. The next round tries again.
		}
	}

	/**
	 * A background duty. One that is {@link AutoCloseable} is closed after its last
	 * round.
	 */
	@FunctionalInterface
	public interface Duty {

		/** Does one round and returns how long to wait before the next. */
		Duration step() throws Exception;

		/** Returns whether its work has stalled although its rounds go on. */
		default boolean isStalled() {
			return false;
		}

		/** Returns the time after which a round counts as stalled. */
		default Duration longestStep() {
			return Duration.ofMinutes(5);
		}

	}

}
