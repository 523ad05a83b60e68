package dev.quartet.spi;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;

import dev.quartet.internal.definition.MethodJob;
import org.jspecify.annotations.Nullable;
import org.quartz.JobKey;
import org.quartz.Trigger;

/**
 * A stored job. It is read without loading its class.
 *
 * @param key its key
 * @param description what it is for
 * @param className its class
 * @param exclusive whether it must not overlap itself
 * @param paused whether it, or its group, was paused as a whole
 * @param orphanedAt since when no live node declares it
 * @param schedules its triggers apart from queued runs, up to {@link #MAX_SCHEDULES}
 * @param queue its queued runs
 * @param last the attempt that ended last
 */
public record JobFacts(JobKey key, @Nullable String description, String className, boolean exclusive, boolean paused,
		@Nullable Instant orphanedAt, List<TriggerFacts> schedules, Queued queue, @Nullable RunFacts last) {

	public static final int MAX_SCHEDULES = 20;

	/** Returns whether only a node that declares the job can run it. */
	public boolean isMethod() {
		return className.equals(MethodJob.STORED_NAME);
	}

	/**
	 * A job's queued runs, of which at most {@link #LIMIT} are looked at.
	 *
	 * @param count how many there are
	 * @param paused how many of them are paused
	 * @param firstDue the earliest time among those that are waiting
	 */
	public record Queued(int count, int paused, @Nullable Instant firstDue) {

		public static final int LIMIT = 100;

		public static Queued of(List<Entry> all) {
			List<Entry> runs = all.stream().limit(LIMIT).toList();
			return new Queued(runs.size(),
					(int) runs.stream().filter((run) -> run.state() == Trigger.TriggerState.PAUSED).count(),
					runs.stream()
						.filter((run) -> run.state() == Trigger.TriggerState.NORMAL
								|| run.state() == Trigger.TriggerState.BLOCKED)
						.map(Entry::dueAt)
						.min(Comparator.naturalOrder())
						.orElse(null));
		}

		public record Entry(Trigger.TriggerState state, Instant dueAt) {
		}

	}

}
