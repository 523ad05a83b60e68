package dev.quartet.benchmarks;

import java.time.Instant;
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

	private final Arena arena;

	private final JobDetail job;

	QuartetTriggers(Arena arena, int nodes, JobDetail job) throws SchedulerException {
		super(arena, nodes);
		this.arena = arena;
		this.job = job;
		scheduler(0).addJob(job, true);
	}

	@Override
	public void enqueueAll(int from, int to) throws SchedulerException {
		scheduler(0).scheduleJob(job, IntStream.range(from, to).mapToObj(this::trigger).collect(Collectors.toSet()),
				true);
	}

	@Override
	public void enqueue(int number) throws SchedulerException {
		scheduler(0).scheduleJob(trigger(number));
	}

	@Override
	public void addCrons(Instant second) {
		QuartzTables.addCronJobs(arena.sql(), arena.workload().runs(), second, job.requestsRecovery());
	}

	@Override
	public String table() {
		return "QRTZ_TRIGGERS";
	}

	private Trigger trigger(int number) {
		return TriggerBuilder.newTrigger().withIdentity(String.valueOf(number)).forJob(job).build();
	}

}
