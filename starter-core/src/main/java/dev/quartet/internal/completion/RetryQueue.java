package dev.quartet.internal.completion;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

import org.jspecify.annotations.Nullable;

/**
 * The batches of results that could not be written, in the order of their next tries.
 */
final class RetryQueue {

	private final Queue<Retry> retries = new PriorityQueue<>(Comparator.comparingLong(Retry::dueNanos));

	void add(Retry retry) {
		retries.add(retry);
	}

	/** Returns the time until the next try, or null if there is none. */
	@Nullable Duration timeLeft() {
		Retry next = retries.peek();
		return (next != null) ? Duration.ofNanos(Math.max(next.dueNanos() - System.nanoTime(), 0)) : null;
	}

	@Nullable Retry takeDue() {
		return Duration.ZERO.equals(timeLeft()) ? retries.remove() : null;
	}

	/**
	 * Takes the next batches that have met a lock, due or not, as one. It stops once it
	 * has this many results or characters.
	 */
	@Nullable Retry takeLocked(int maxResults, long maxCharacters) {
		List<PendingResult> joined = new ArrayList<>();
		long characters = 0;
		int failures = 0;
		while (joined.size() < maxResults && characters < maxCharacters && !retries.isEmpty()
				&& retries.element().locked()) {
			Retry next = retries.remove();
			joined.addAll(next.batch());
			characters += next.batch().stream().mapToLong((pending) -> pending.result().size()).sum();
			failures = Math.max(failures, next.failures());
		}
		return joined.isEmpty() ? null : new Retry(joined, failures, 0, true, 0);
	}

	/**
	 * A batch and what it has met so far.
	 *
	 * @param locked whether its last try has met a lock
	 */
	record Retry(List<PendingResult> batch, int failures, int refusals, boolean locked, long dueNanos) {
	}

}
