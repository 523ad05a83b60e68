package dev.quartet.benchmarks;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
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

	private final int failEvery;

	private final AtomicInteger total = new AtomicInteger();

	private volatile long lastStartNanos;

	Ledger(int runs, int failEvery) {
		this.starts = new byte[runs];
		this.failEvery = failEvery;
	}

	/** Counts a start, and throws if it is the first of a run that must fail once. */
	void mark(int run) {
		if ((byte) BYTES.getAndAdd(starts, run, (byte) 1) == 0 && failsOnce(run)) {
			throw new IllegalStateException("The partner did not answer");
		}
		report(1, System.nanoTime());
	}

	/** Counts starts that did not fail. Another process sends their numbers later. */
	void report(int count, long lastNanos) {
		lastStartNanos = lastNanos;
		total.addAndGet(count);
	}

	/** Returns the starts of each run for {@link #merge}, and forgets them. */
	String takeEncoded() {
		String encoded = Base64.getEncoder().encodeToString(starts);
		Arrays.fill(starts, (byte) 0);
		return encoded;
	}

	/** Adds the starts of each run in another process. */
	void merge(String encoded) {
		byte[] others = Base64.getDecoder().decode(encoded);
		for (int run = 0; run < others.length; run++) {
			starts[run] += others[run];
		}
	}

	int size() {
		return starts.length;
	}

	/** Returns the starts that did not fail. */
	int total() {
		return total.get();
	}

	long lastStartNanos() {
		return lastStartNanos;
	}

	/** Waits for this many starts, and returns whether they came in time. */
	boolean await(int count, Duration limit) throws InterruptedException {
		return Drain.await(() -> total() >= count, limit);
	}

	long duplicates() {
		return IntStream.range(0, size()).filter((run) -> starts[run] > expected(run)).count();
	}

	/** Fails unless each of the first runs has succeeded exactly once, and none twice. */
	void checkOnce(int runs) {
		long missing = IntStream.range(0, runs).filter((run) -> starts[run] < expected(run)).count();
		Assert.state(missing == 0 && duplicates() == 0,
				missing + " runs are missing and " + duplicates() + " ran twice");
	}

	private int expected(int run) {
		return failsOnce(run) ? 2 : 1;
	}

	private boolean failsOnce(int run) {
		return failEvery > 0 && run % failEvery == 0;
	}

}
