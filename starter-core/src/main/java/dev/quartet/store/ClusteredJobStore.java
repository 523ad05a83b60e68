package dev.quartet.store;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;

import dev.quartet.declaration.Declarations;
import dev.quartet.execution.ActiveRun;
import dev.quartet.execution.ActiveRuns;
import dev.quartet.execution.Ending;
import dev.quartet.execution.RunStore;
import dev.quartet.firing.Worker;
import dev.quartet.support.BackgroundLoop;
import org.quartz.JobDetail;
import org.quartz.JobPersistenceException;
import org.quartz.SchedulerConfigException;
import org.quartz.SchedulerException;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.spi.ClassLoadHelper;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.SchedulerSignaler;
import org.quartz.spi.TriggerFiredResult;

/**
 * The job store of a cluster. This is the half of the SPI that Quartz's loop calls.
 * <p>
 * A trigger is acquired and fired in one transaction, so {@link #triggersFired} needs no
 * database, and a released trigger goes back as a queued run.
 */
public final class ClusteredJobStore extends StoredSchedule implements QuartetStore {

	private static final Duration SETTLE_WAIT = Duration.ofSeconds(10);

	private final ClusterNode cluster;

	private final Worker worker;

	private final ActiveRuns active;

	private final RunStore runs;

	public ClusteredJobStore(ClusterNode cluster) {
		super(cluster.calls(), cluster.parts().tables());
		this.cluster = cluster;
		this.worker = cluster.worker();
		this.active = cluster.parts().execution().runs();
		this.runs = new ClusteredRuns(cluster);
	}

	public ClusterNode cluster() {
		return cluster;
	}

	@Override
	public RunStore runs() {
		return runs;
	}

	@Override
	public void initialize(ClassLoadHelper loadHelper, SchedulerSignaler signaler) throws SchedulerConfigException {
		cluster.parts().signals().connect(signaler);
		try {
			cluster.join();
		}
		catch (SQLException | JobPersistenceException ex) {
			throw new SchedulerConfigException("This node could not join the cluster: " + ex.getMessage(), ex);
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			throw new SchedulerConfigException("Interrupted while joining the cluster", ex);
		}
	}

	@Override
	public void declare(Declarations declarations) throws JobPersistenceException {
		try {
			cluster.reconciler().declare(declarations);
		}
		catch (SQLException ex) {
			throw new JobPersistenceException("The declared jobs could not be stored: " + ex.getMessage(), ex);
		}
	}

	@Override
	public void schedulerStarted() throws SchedulerException {
		try {
			cluster.reconciler().complete();
		}
		catch (SQLException ex) {
			throw new JobPersistenceException("The declared jobs could not be compared: " + ex.getMessage(), ex);
		}
		worker.resume();
	}

	@Override
	public void schedulerPaused() {
		worker.standBy();
	}

	@Override
	public void schedulerResumed() {
		worker.resume();
	}

	@Override
	public void shutdown() {
		cluster.leave();
	}

	/**
	 * Returns only triggers that are due by the database's clock, whatever the limits.
	 */
	@Override
	public List<OperableTrigger> acquireNextTriggers(long noLaterThan, int maxCount, long timeWindow) {
		List<OperableTrigger> triggers = new ArrayList<>();
		for (ActiveRun run : worker.acquire(maxCount)) {
			// Quartz's loop waits for this time by the JVM's clock, which may be behind.
			OperableTrigger ticket = (OperableTrigger) run.bundle().getTrigger().clone();
			ticket.setNextFireTime(new Date(Math.min(run.firing().scheduledAt(), System.currentTimeMillis())));
			triggers.add(ticket);
		}
		return triggers;
	}

	@Override
	public List<TriggerFiredResult> triggersFired(List<OperableTrigger> triggers) {
		List<TriggerFiredResult> results = new ArrayList<>();
		for (OperableTrigger trigger : triggers) {
			ActiveRun run = active.get(trigger.getFireInstanceId());
			results.add(new TriggerFiredResult((run != null && !run.hasEnded()) ? run.bundle() : null));
		}
		return results;
	}

	@Override
	public void releaseAcquiredTrigger(OperableTrigger trigger) {
		ActiveRun run = active.get(trigger.getFireInstanceId());
		if (run != null && !run.hasEnded()) {
			run.handBack();
			worker.awaitSettled(SETTLE_WAIT);
		}
	}

	/** Quartet's own shell reports more than this, and does not wait for the write. */
	@Override
	public void triggeredJobComplete(OperableTrigger trigger, JobDetail job,
			CompletedExecutionInstruction instruction) {
		ActiveRun run = active.get(trigger.getFireInstanceId());
		if (run != null) {
			run.end(Ending.instructed(run, job, instruction, worker.now()));
			worker.awaitSettled(SETTLE_WAIT);
		}
	}

	@Override
	public boolean supportsPersistence() {
		return true;
	}

	@Override
	public boolean isClustered() {
		return true;
	}

	@Override
	public long getEstimatedTimeToReleaseAndAcquireTrigger() {
		return 0;
	}

	@Override
	public long getAcquireRetryDelay(int failureCount) {
		return BackgroundLoop.backoff(failureCount).toMillis();
	}

	// The store is built with what these three would tell it.

	@Override
	public void setInstanceId(String instanceId) {
	}

	@Override
	public void setInstanceName(String instanceName) {
	}

	@Override
	public void setThreadPoolSize(int poolSize) {
	}

}
