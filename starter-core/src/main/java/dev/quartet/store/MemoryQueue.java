package dev.quartet.store;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Consumer;

import dev.quartet.execution.QueuedRun;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;

/**
 * The runs that wait in the in-memory store. Quartz's store walks through all of a job's
 * triggers to fire or remove one, so only a job's earliest runs are given triggers. The
 * others move up as those go.
 */
final class MemoryQueue {

	private static final Comparator<QueuedRun> ORDER = Comparator.comparingLong(QueuedRun::dueAt)
		.thenComparing(QueuedRun::id);

	private final Map<String, QueuedRun> runs = new HashMap<>();

	private final Map<JobKey, Lane> lanes = new HashMap<>();

	private final Consumer<QueuedRun> storeTrigger;

	private final Consumer<QueuedRun> dropTrigger;

	MemoryQueue(Consumer<QueuedRun> storeTrigger, Consumer<QueuedRun> dropTrigger) {
		this.storeTrigger = storeTrigger;
		this.dropTrigger = dropTrigger;
	}

	/** Adds a run to a job that may have this many triggers for its runs. */
	void add(QueuedRun run, int maxTriggers) {
		Lane lane = lanes.computeIfAbsent(run.job(), (job) -> new Lane(new TreeSet<>(ORDER), new TreeSet<>(ORDER)));
		if (lane.front().size() >= maxTriggers && ORDER.compare(run, lane.front().last()) > 0) {
			lane.rest().add(run);
		}
		else {
			storeTrigger.accept(run);
			lane.front().add(run);
		}
		runs.put(run.id(), run);
		if (lane.front().size() > maxTriggers) {
			QueuedRun displaced = Objects.requireNonNull(lane.front().pollLast());
			lane.rest().add(displaced);
			dropTrigger.accept(displaced);
		}
	}

	/**
	 * Takes out a run that has fired or is cancelled. Its trigger is the caller's care.
	 */
	@Nullable QueuedRun remove(String runId) {
		QueuedRun run = runs.remove(runId);
		if (run == null) {
			return null;
		}
		Lane lane = Objects.requireNonNull(lanes.get(run.job()));
		QueuedRun next = lane.rest().remove(run) ? null : lane.rest().pollFirst();
		lane.front().remove(run);
		if (next != null) {
			lane.front().add(next);
			storeTrigger.accept(next);
		}
		if (lane.front().isEmpty()) {
			lanes.remove(run.job());
		}
		return run;
	}

	@Nullable QueuedRun get(String runId) {
		return runs.get(runId);
	}

	/** Returns the job's runs that have no trigger yet. */
	List<QueuedRun> withoutTriggers(JobKey job) {
		Lane lane = lanes.get(job);
		return (lane != null) ? List.copyOf(lane.rest()) : List.of();
	}

	List<QueuedRun> withoutTriggers() {
		return lanes.values().stream().flatMap((lane) -> lane.rest().stream()).toList();
	}

	private record Lane(NavigableSet<QueuedRun> front, NavigableSet<QueuedRun> rest) {
	}

}
