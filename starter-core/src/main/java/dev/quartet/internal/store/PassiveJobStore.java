package dev.quartet.internal.store;

import java.util.List;
import java.util.Objects;

import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;
import org.quartz.SchedulerException;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.spi.ClassLoadHelper;
import org.quartz.spi.JobStore;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.SchedulerSignaler;
import org.quartz.spi.TriggerFiredResult;

/**
 * The part of the {@link JobStore} SPI that Quartz itself calls. Quartet's dispatcher
 * claims and starts runs, so Quartz's own loop is given nothing to fire.
 */
public abstract class PassiveJobStore implements JobStore {

	private @Nullable Lifecycle lifecycle;

	/** Sets the receiver of the scheduler's starts and stops. */
	public void setLifecycle(Lifecycle lifecycle) {
		this.lifecycle = lifecycle;
	}

	@Override
	public void schedulerStarted() throws SchedulerException {
		Objects.requireNonNull(lifecycle).start();
	}

	@Override
	public void schedulerPaused() {
		Objects.requireNonNull(lifecycle).standBy();
	}

	@Override
	public void schedulerResumed() {
		Objects.requireNonNull(lifecycle).resume();
	}

	@Override
	public void shutdown() {
		Objects.requireNonNull(lifecycle).shutDown();
	}

	@Override
	public List<OperableTrigger> acquireNextTriggers(long noLaterThan, int maxCount, long timeWindow) {
		return List.of();
	}

	@Override
	public List<TriggerFiredResult> triggersFired(List<OperableTrigger> triggers) {
		return List.of();
	}

	@Override
	public boolean supportsPersistence() {
		return Objects.requireNonNull(lifecycle).isClustered();
	}

	@Override
	public boolean isClustered() {
		return supportsPersistence();
	}

	@Override
	public long getEstimatedTimeToReleaseAndAcquireTrigger() {
		return 0;
	}

	@Override
	public long getAcquireRetryDelay(int failureCount) {
		return 0;
	}

	@Override
	public void initialize(ClassLoadHelper loadHelper, SchedulerSignaler signaler) {
	}

	@Override
	public void releaseAcquiredTrigger(OperableTrigger trigger) {
	}

	@Override
	public void triggeredJobComplete(OperableTrigger trigger, JobDetail job,
			CompletedExecutionInstruction instruction) {
	}

	@Override
	public void setInstanceId(String instanceId) {
	}

	@Override
	public void setInstanceName(String instanceName) {
	}

	@Override
	public void setThreadPoolSize(int poolSize) {
	}

	/** The node, as Quartz's scheduler controls it. */
	public interface Lifecycle {

		void start() throws SchedulerException;

		void standBy();

		void resume();

		void shutDown();

		boolean isClustered();

	}

}
