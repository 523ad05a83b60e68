package dev.quartet.firing;

import java.time.Duration;

import dev.quartet.execution.Pace;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;

/**
 * How much one claim takes: a run for each free thread, and beyond that only quick runs
 * that will have started a moment later.
 */
final class Appetite {

	private static final long AHEAD_NANOS = Duration.ofMillis(25).toNanos();

	private static final int MAX_AHEAD = 250;

	private static final int MAX_BATCH = 500;

	private final Pace pace;

	private final int free;

	private final long budgetNanos;

	private int taken;

	private long spentNanos;

	private boolean allQuick = true;

	/**
	 * Creates the appetite of one claim.
	 * @param onlyAhead whether the free threads have just been given other runs
	 */
	Appetite(Pace pace, int free, boolean onlyAhead) {
		this.pace = pace;
		this.free = onlyAhead ? 0 : Math.min(free, MAX_BATCH);
		this.budgetNanos = Math.min(free, MAX_BATCH) * AHEAD_NANOS;
	}

	/** Returns whether it took runs, and only quick ones. */
	boolean isStreaming() {
		return allQuick && taken > 0;
	}

	/** Returns how many rows to ask for, given the claim before if that was full. */
	int limit(@Nullable Appetite before) {
		if (before == null || !before.isStreaming()) {
			return Math.max(free, 1);
		}
		long affordable = budgetNanos / before.averageNanos();
		return (int) Math.max(Math.max(free, 1), Math.min(affordable, free + Math.min(2 * before.taken, MAX_AHEAD)));
	}

	/** Returns how many runs like the ones taken make a batch for this many threads. */
	long batchOf(int threads) {
		return threads * AHEAD_NANOS / averageNanos();
	}

	boolean wants(JobDetail job) {
		return taken < free || (allQuick && isQuick(job) && spentNanos < budgetNanos);
	}

	/** Counts a run, and returns whether it has a thread to itself. */
	boolean take(JobDetail job) {
		allQuick &= isQuick(job);
		spentNanos += pace.expectedNanos(job).orElse(0);
		return ++taken <= free;
	}

	private long averageNanos() {
		return Math.max(spentNanos / taken, 1);
	}

	private boolean isQuick(JobDetail job) {
		return !job.isConcurrentExecutionDisallowed() && pace.expectedNanos(job).orElse(Long.MAX_VALUE) < AHEAD_NANOS;
	}

}
