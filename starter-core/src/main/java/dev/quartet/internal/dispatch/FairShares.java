package dev.quartet.internal.dispatch;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

import org.quartz.JobKey;

/**
 * Divides a node's threads among jobs. The next thread goes to the job that has the
 * fewest, and among those to the one that has used the least thread time.
 */
public final class FairShares {

	/** One-shot triggers together count as one job. */
	static final JobKey ONE_SHOTS = new JobKey("", "one-shot triggers");

	private final Map<JobKey, Long> usedNanos = new HashMap<>();

	private Set<JobKey> waiting = Set.of();

	/** What a job with a backlog all along would have used. A newcomer starts there. */
	private long fairNanos;

	private boolean oneShotsWait;

	/**
	 * Says whether one-shot triggers are waiting, also while only the queue's jobs
	 * compete.
	 */
	void setOneShotsWait(boolean wait) {
		oneShotsWait = wait;
	}

	boolean oneShotsWait() {
		return oneShotsWait;
	}

	void charge(Map<JobKey, Long> used) {
		used.forEach((job, nanos) -> {
			usedNanos.put(job, usedNanos.getOrDefault(job, fairNanos) + nanos);
			fairNanos += nanos / Math.max(waiting.size(), 1);
		});
	}

	/**
	 * Returns how many threads each job gets, leaving out those that get none.
	 * @param jobs those that have due runs; the earlier wins a tie
	 * @param busy the threads that each has now
	 */
	Map<JobKey, Integer> divide(int threads, List<JobKey> jobs, Map<JobKey, Integer> busy) {
		Set<JobKey> before = waiting;
		waiting = new HashSet<>(jobs);
		if (oneShotsWait) {
			waiting.add(ONE_SHOTS);
		}
		// A job saves up no time while it has no runs.
		usedNanos.entrySet().removeIf((job) -> job.getValue() <= fairNanos && !before.contains(job.getKey()));
		Queue<Turn> turns = new PriorityQueue<>(Turn.ORDER);
		for (JobKey job : jobs) {
			turns.add(new Turn(job, busy.getOrDefault(job, 0), usedNanos.computeIfAbsent(job, (key) -> fairNanos),
					turns.size()));
		}
		Map<JobKey, Integer> shares = new LinkedHashMap<>();
		for (int i = 0; i < threads && !turns.isEmpty(); i++) {
			Turn next = turns.remove();
			shares.merge(next.job(), 1, Integer::sum);
			turns.add(new Turn(next.job(), next.threads() + 1, next.usedNanos(), next.rank()));
		}
		return shares;
	}

	private record Turn(JobKey job, int threads, long usedNanos, int rank) {

		static final Comparator<Turn> ORDER = Comparator.comparingInt(Turn::threads)
			.thenComparingLong(Turn::usedNanos)
			.thenComparingInt(Turn::rank);

	}

}
