package dev.quartet.internal.dispatch;

import java.time.Duration;

import dev.quartet.internal.execution.JobDurations;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;

/**
 * How much one claim takes: a run for each free thread, and beyond that only quick runs
 * that can start within 25 ms.
 */
final class ClaimBudget {

	private static final long PREFETCH_NANOS = Duration.ofMillis(25).toNanos();

	private static final int MAX_PREFETCH = 250;

	private static final int MAX_BATCH = 500;

	private final JobDurations durations;

	private final int free;

	private final long budgetNanos;

	private int taken;

	private long spentNanos;

	private boolean allQuick = true;

	/**
	 * Creates the budget of one claim.
	 * @param onlyPrefetch whether the free threads have just been given other runs
	 */
	ClaimBudget(JobDurations durations, int free, boolean onlyPrefetch) {
		this.durations = durations;
		this.free = onlyPrefetch ? 0 : Math.min(free, MAX_BATCH);
		this.budgetNanos = Math.min(free, MAX_BATCH) * PREFETCH_NANOS;
	}

	/** Returns whether it took runs, and only quick ones. */
	boolean tookOnlyQuickRuns() {
		return allQuick && taken > 0;
	}

	/** Returns how many rows to lock, given the previous claim if that left some. */
	int limit(@Nullable ClaimBudget before) {
		if (before == null || !before.tookOnlyQuickRuns()) {
			return Math.max(free, 1);
		}
		long affordable = budgetNanos / before.averageNanos();
		return (int) Math.max(Math.max(free, 1), Math.min(affordable, free + Math.min(2 * before.taken, MAX_PREFETCH)));
	}

	/** Returns how many runs like the ones taken make a batch for this many threads. */
	long batchOf(int threads) {
		return threads * PREFETCH_NANOS / averageNanos();
	}

	boolean allows(JobDetail job) {
		return taken < free || (allQuick && isQuick(job) && spentNanos < budgetNanos);
	}

	/** Counts a run, and returns whether it has a thread to itself. */
	boolean take(JobDetail job) {
		allQuick &= isQuick(job);
		spentNanos += durations.expectedNanos(job).orElse(0);
		return ++taken <= free;
	}

	private long averageNanos() {
		return Math.max(spentNanos / taken, 1);
	}

	private boolean isQuick(JobDetail job) {
		return !job.isConcurrentExecutionDisallowed()
				&& durations.expectedNanos(job).orElse(Long.MAX_VALUE) < PREFETCH_NANOS;
	}

}
