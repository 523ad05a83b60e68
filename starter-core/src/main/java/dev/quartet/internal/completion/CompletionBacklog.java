package dev.quartet.internal.completion;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

import dev.quartet.internal.cluster.Lease;
import dev.quartet.internal.run.AttemptResult;

/**
 * Counts the endings that a node has not written yet, so that it can stop taking work
 * before they fill its memory.
 */
final class CompletionBacklog {

	private static final int MAX_ENDINGS = 1_000;

	private static final long MAX_CHARACTERS = 16 * 1024 * 1024;

	/** Smaller endings are bounded by their number, so their threads never wait. */
	private static final long LARGE = 16 * 1024;

	private static final long WAIT_MILLIS = 5;

	/** How many times as much may be waiting for locks, which hold up no other run. */
	private static final int LOCKED_FACTOR = 4;

	private final AtomicInteger endings = new AtomicInteger();

	private final AtomicLong characters = new AtomicLong();

	private volatile boolean waitsForLocks;

	/**
	 * Counts an ending. The thread of a large result first waits for room, because the
	 * runs that were claimed ahead would otherwise all add theirs.
	 */
	void add(AttemptResult ending, Lease lease) {
		boolean large = ending.result() != null && ending.result().length() > LARGE;
		while (large && characters.get() > MAX_CHARACTERS * factor() && lease.isValid()) {
			LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(WAIT_MILLIS));
		}
		endings.incrementAndGet();
		characters.addAndGet(ending.size());
	}

	void remove(long size) {
		endings.decrementAndGet();
		characters.addAndGet(-size);
	}

	int size() {
		return endings.get();
	}

	boolean isFull() {
		return endings.get() >= MAX_ENDINGS * factor() || characters.get() > MAX_CHARACTERS * factor();
	}

	/** Says whether some of it can't be written because a transaction holds its rows. */
	void setWaitsForLocks(boolean waits) {
		waitsForLocks = waits;
	}

	private int factor() {
		return waitsForLocks ? LOCKED_FACTOR : 1;
	}

}
