package dev.quartet.benchmarks;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import org.springframework.util.Assert;

/**
 * Counts how often each numbered run has started. Marking it is all that a job does.
 */
final class Ledger {

	private static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);

	/** A byte for each run, so that millions fit beside the node in a small heap. */
	private final byte[] starts;

	private final AtomicInteger total = new AtomicInteger();

	private volatile long lastStartNanos;

	Ledger(int runs) {
		this.starts = new byte[runs];
	}

	void mark(int run) {
		BYTES.getAndAdd(starts, run, (byte) 1);
		lastStartNanos = System.nanoTime();
		total.incrementAndGet();
	}

	int size() {
		return starts.length;
	}

	int total() {
		return total.get();
	}

	long lastStartNanos() {
		return lastStartNanos;
	}

	/** Waits for this many starts, and returns whether they came in time. */
	boolean await(int count, Duration limit) throws InterruptedException {
		long deadline = System.nanoTime() + limit.toNanos();
		while (total() < count && System.nanoTime() < deadline) {
			Thread.sleep(2);
		}
		return total() >= count;
	}

	long duplicates() {
		return IntStream.range(0, size()).filter((run) -> starts[run] > 1).count();
	}

	/** Fails unless each of the first runs has started exactly once. */
	void checkOnce(int runs) {
		long missing = IntStream.range(0, runs).filter((run) -> starts[run] == 0).count();
		Assert.state(missing == 0 && duplicates() == 0,
				missing + " runs are missing and " + duplicates() + " ran twice");
	}

}
