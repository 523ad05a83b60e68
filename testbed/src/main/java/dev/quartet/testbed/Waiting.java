package dev.quartet.testbed;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

final class Waiting {

	private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

	private Waiting() {
	}

	/** Returns whether the condition came true in time. */
	static boolean until(BooleanSupplier condition, Duration timeout) {
		long start = System.nanoTime();
		while (!condition.getAsBoolean()) {
			if (Duration.ofNanos(System.nanoTime() - start).compareTo(timeout) >= 0) {
				return false;
			}
			if (Thread.currentThread().isInterrupted()) {
				throw new IllegalStateException("Interrupted while waiting");
			}
			LockSupport.parkNanos(POLL_NANOS);
		}
		return true;
	}

}
