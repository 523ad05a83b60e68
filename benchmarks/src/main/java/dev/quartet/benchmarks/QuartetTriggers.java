package dev.quartet.benchmarks;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

import org.quartz.JobDetail;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;

/**
 * Quartet with plain Quartz triggers, scheduled through {@link Scheduler}.
 */
final class QuartetTriggers extends QuartetCluster {

	private final JobDetail job;

	QuartetTriggers(Arena arena, int nodes, boolean recoverable) {
		super(arena, nodes);
		this.job = LedgerJob.detail(recoverable);
	}

	@Override
	public void enqueueAll(int from, int to) throws SchedulerException {
		Set<Trigger> triggers = IntStream.range(from, to)
			.mapToObj((number) -> TriggerBuilder.newTrigger().withIdentity(String.valueOf(number)).forJob(job).build())
			.collect(Collectors.toSet());
		scheduler(0).scheduleJob(job, triggers, true);
	}

}
