package dev.quartet.internal.engine;

import dev.quartet.internal.definition.MethodJob;
import dev.quartet.internal.execution.ActiveRuns;
import dev.quartet.internal.execution.StopReason;
import dev.quartet.internal.execution.WorkerPool;
import org.quartz.core.QuartzSchedulerResources;
import org.quartz.simpl.ZeroSizeThreadPool;

/**
 * What Quartz takes for its thread pool. Runs get their threads from the
 * {@link WorkerPool}, so this only reports its size and carries out Quartz's shutdown.
 */
final class QuartzThreadPoolAdapter extends ZeroSizeThreadPool {

	private final int size;

	private final NodeLifecycle node;

	private final ActiveRuns active;

	private final QuartzSchedulerResources settings;

	QuartzThreadPoolAdapter(int size, NodeLifecycle node, ActiveRuns active, QuartzSchedulerResources settings) {
		this.size = size;
		this.node = node;
		this.active = active;
		this.settings = settings;
	}

	/** Quartz itself has interrupted the jobs that are an {@code InterruptableJob}. */
	@Override
	public void shutdown(boolean waitForJobs) {
		node.stopClaiming();
		if (waitForJobs ? settings.isInterruptJobsOnShutdownWithWait() : settings.isInterruptJobsOnShutdown()) {
			active.all()
				.stream()
				.filter((run) -> run.bundle().getJobDetail().getJobClass() == MethodJob.class)
				.forEach((run) -> run.stop(StopReason.SHUTDOWN));
		}
		if (waitForJobs) {
			active.awaitFinished();
		}
	}

	@Override
	public int getPoolSize() {
		return size;
	}

	@Override
	public int blockForAvailableThreads() {
		return size;
	}

	@Override
	public void initialize() {
	}

}
