package dev.quartet.internal.execution;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

import org.quartz.JobKey;

/**
 * A node's threads at one moment.
 *
 * @param size how many it has
 * @param running what each busy one is running
 * @param waiting how many prefetched runs wait for one
 * @param mayPrefetch whether to claim more for the threads that have quick runs
 */
public record Load(int size, List<Placement> running, int waiting, boolean mayPrefetch) {

	public static Load idle(int size) {
		return new Load(size, List.of(), 0, false);
	}

	public int free() {
		return size - running.size();
	}

	/** Returns how many more threads the runs that have a share may take. */
	public int freeWithin(int limit) {
		return Math.max(0, Math.min(free(), limit - count((run) -> run.share() != null)));
	}

	public int quickThreads() {
		return count(Placement::quick);
	}

	/** Returns how many threads each share has, among the runs that pass the test. */
	public Map<JobKey, Integer> threadsByShare(Predicate<Placement> test) {
		Map<JobKey, Integer> threads = new HashMap<>();
		for (Placement run : running) {
			if (run.share() != null && test.test(run)) {
				threads.merge(run.share(), 1, Integer::sum);
			}
		}
		return threads;
	}

	public Load withPrefetch(boolean allowed) {
		return new Load(size, running, waiting, allowed);
	}

	public Load plus(List<Placement> started, int prefetched) {
		return new Load(size, Stream.concat(running.stream(), started.stream()).toList(), waiting + prefetched,
				mayPrefetch);
	}

	private int count(Predicate<Placement> test) {
		return (int) running.stream().filter(test).count();
	}

}
