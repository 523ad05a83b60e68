package dev.quartet.store;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

import dev.quartet.execution.QueuedRun;
import org.jspecify.annotations.Nullable;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.simpl.RAMJobStore;
import org.quartz.spi.OperableTrigger;

/**
 * Quartz's in-memory store, fit for long queues of runs.
 */
abstract class QueueingStore extends RAMJobStore {

	/** How many of a job's queued runs have triggers. */
	private static final int RUN_TRIGGERS = 1_000;

	/** Fewer, because each run of a no-overlap job blocks and frees all the others. */
	private static final int EXCLUSIVE_RUN_TRIGGERS = 20;

	private final MemoryQueue queue = new MemoryQueue((run) -> put(run.toTrigger()),
			(run) -> discard(QueuedRun.keyOf(run.id())));

	private final Set<JobKey> pausedJobs = new HashSet<>();

	private final boolean triggerForEveryRun;

	private boolean removing;

	QueueingStore(boolean triggerForEveryRun) {
		this.triggerForEveryRun = triggerForEveryRun;
	}

	/** Is told of a run that is removed before its time. */
	abstract void cancelled(QueuedRun run);

	@Override
	public void storeTrigger(OperableTrigger trigger, boolean replace) throws JobPersistenceException {
		synchronized (lock) {
			super.storeTrigger(trigger, replace);
			if (QueuedRun.isRun(trigger.getKey()) && pausedJobs.contains(trigger.getJobKey())) {
				pauseTrigger(trigger.getKey());
			}
		}
	}

	@Override
	public boolean removeTrigger(TriggerKey key) {
		synchronized (lock) {
			QueuedRun removed = QueuedRun.isRun(key) ? queued(key.getName()) : null;
			if (removed != null) {
				queue.remove(removed.id());
				cancelled(removed);
			}
			return discard(key) || removed != null;
		}
	}

	@Override
	public boolean removeJob(JobKey key) {
		synchronized (lock) {
			queue.withoutTriggers(key).forEach((run) -> removeTrigger(QueuedRun.keyOf(run.id())));
			pausedJobs.remove(key);
			return super.removeJob(key);
		}
	}

	/** Runs that are queued later wait too, as they do in a cluster. */
	@Override
	public void pauseJob(JobKey key) {
		synchronized (lock) {
			if (retrieveJob(key) != null) {
				pausedJobs.add(key);
			}
			super.pauseJob(key);
		}
	}

	@Override
	public void resumeJob(JobKey key) {
		synchronized (lock) {
			pausedJobs.remove(key);
			super.resumeJob(key);
		}
	}

	@Override
	public void resumeAll() {
		synchronized (lock) {
			pausedJobs.clear();
			super.resumeAll();
		}
	}

	/**
	 * For each trigger that it removes, the superclass copies all of the job's others,
	 * only to see whether a job that is not durable has any left. That makes a queue
	 * quadratic.
	 */
	@Override
	public List<OperableTrigger> getTriggersForJob(JobKey key) {
		synchronized (lock) {
			JobDetail job = removing ? retrieveJob(key) : null;
			return (job != null && job.isDurable()) ? List.of() : super.getTriggersForJob(key);
		}
	}

	/** Queues a run, and stores the given job if the run's is gone. */
	void queue(QueuedRun run, @Nullable JobDetail ifMissing) {
		synchronized (lock) {
			if (ifMissing != null && !jobsByKey.containsKey(run.job())) {
				try {
					storeJob(ifMissing, false);
				}
				catch (ObjectAlreadyExistsException ex) {
					throw new IllegalStateException(ex);
				}
			}
			boolean exclusive = Objects.requireNonNull(retrieveJob(run.job())).isConcurrentExecutionDisallowed();
			queue.add(run, triggerForEveryRun ? Integer.MAX_VALUE : exclusive ? EXCLUSIVE_RUN_TRIGGERS : RUN_TRIGGERS);
		}
	}

	/**
	 * Returns a run that waits. If it has a trigger, that has the last word on its time.
	 */
	@Nullable QueuedRun queued(String runId) {
		OperableTrigger trigger = retrieveTrigger(QueuedRun.keyOf(runId));
		if (trigger == null || trigger.getNextFireTime() == null) {
			return queue.get(runId);
		}
		return QueuedRun.of(trigger);
	}

	/** Returns whether a run waits, or has a trigger for another reason. */
	boolean holds(String runId) {
		return queue.get(runId) != null || triggersByKey.containsKey(QueuedRun.keyOf(runId));
	}

	List<QueuedRun> runsWithoutTriggers() {
		return queue.withoutTriggers();
	}

	boolean isPaused(JobKey job) {
		return pausedJobs.contains(job) || pausedJobGroups.contains(job.getGroup());
	}

	/** Stores a trigger, keeps its pause, and tells Quartz's loop. */
	void put(OperableTrigger trigger) {
		try {
			boolean paused = getTriggerState(trigger.getKey()) == Trigger.TriggerState.PAUSED;
			storeTrigger(trigger, true);
			if (paused) {
				pauseTrigger(trigger.getKey());
			}
			signaler.signalSchedulingChange(0);
		}
		catch (JobPersistenceException ex) {
			throw new IllegalArgumentException(ex.getMessage(), ex);
		}
	}

	boolean discard(TriggerKey key) {
		removing = true;
		try {
			return super.removeTrigger(key);
		}
		finally {
			removing = false;
		}
	}

	/** Makes room for the job's next run. */
	void fired(TriggerKey trigger) {
		if (QueuedRun.isRun(trigger)) {
			queue.remove(trigger.getName());
		}
	}

}
