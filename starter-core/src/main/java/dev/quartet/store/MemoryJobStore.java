package dev.quartet.store;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import dev.quartet.cluster.Lease;
import dev.quartet.cluster.NodeSettings;
import dev.quartet.declaration.Declarations;
import dev.quartet.execution.ActiveRun;
import dev.quartet.execution.Ending;
import dev.quartet.execution.Execution;
import dev.quartet.execution.Firing;
import dev.quartet.execution.JobDefinition;
import dev.quartet.execution.QueuedRun;
import dev.quartet.execution.RunStore;
import dev.quartet.schedule.ZonedCronTrigger;
import dev.quartet.support.BackgroundLoops;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.TriggerKey;
import org.quartz.simpl.RAMJobStore;
import org.quartz.spi.ClassLoadHelper;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.SchedulerSignaler;
import org.quartz.spi.TriggerFiredBundle;
import org.quartz.spi.TriggerFiredResult;

/**
 * Quartz's in-memory store, with Quartet's runs, retries and a bounded history. It serves
 * one node and forgets everything when that stops.
 */
public final class MemoryJobStore extends RAMJobStore implements QuartetStore {

	private static final Duration PATIENCE = Duration.ofMinutes(1);

	private final NodeSettings node;

	private final Execution execution;

	private final BackgroundLoops loops;

	private final MemoryRuns runs;

	private final Lease lease = Lease.unlimited();

	private boolean removing;

	public MemoryJobStore(NodeSettings node, Execution execution, BackgroundLoops loops) {
		this(node, execution, loops, InstantSource.system());
	}

	/** Creates a store whose runs and history go by the given clock. */
	public MemoryJobStore(NodeSettings node, Execution execution, BackgroundLoops loops, InstantSource clock) {
		this.node = node;
		this.execution = execution;
		this.loops = loops;
		this.runs = new MemoryRuns(this, lock, execution, clock);
	}

	@Override
	public RunStore runs() {
		return runs;
	}

	@Override
	public void initialize(ClassLoadHelper loadHelper, SchedulerSignaler signaler) {
		super.initialize(loadHelper, signaler);
		loops.start();
	}

	@Override
	public void shutdown() {
		loops.stop();
	}

	@Override
	public void declare(Declarations declarations) throws JobPersistenceException {
		for (Map.Entry<String, Calendar> calendar : declarations.calendars().entrySet()) {
			storeCalendar(calendar.getKey(), calendar.getValue(), true, true);
		}
		for (JobDetail job : declarations.jobs()) {
			storeJob(job, true);
		}
		for (Trigger declared : execution.single() ? List.<Trigger>of() : declarations.triggers()) {
			OperableTrigger trigger = (OperableTrigger) ((OperableTrigger) declared).clone();
			if (trigger.computeFirstFireTime(calendarOf(trigger)) != null) {
				storeTrigger(trigger, true);
			}
		}
	}

	@Override
	public void storeTrigger(OperableTrigger trigger, boolean replace) throws JobPersistenceException {
		synchronized (lock) {
			super.storeTrigger(ZonedCronTrigger.adopt(trigger, calendarOf(trigger)), replace);
			if (!isForThisNode(trigger)) {
				pauseTrigger(trigger.getKey());
			}
		}
	}

	@Override
	public boolean removeTrigger(TriggerKey key) {
		synchronized (lock) {
			OperableTrigger removed = QueuedRun.isRun(key) ? retrieveTrigger(key) : null;
			if (removed != null && removed.getNextFireTime() != null) {
				runs.recordCancelled(removed);
			}
			removing = true;
			try {
				return super.removeTrigger(key);
			}
			finally {
				removing = false;
			}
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

	@Override
	public List<TriggerFiredResult> triggersFired(List<OperableTrigger> triggers) {
		List<TriggerFiredResult> results = new ArrayList<>();
		synchronized (lock) {
			// One at a time, because the superclass leaves out those that are gone.
			for (OperableTrigger trigger : triggers) {
				List<TriggerFiredResult> fired = super.triggersFired(List.of(trigger));
				results.add(new TriggerFiredResult(
						fired.isEmpty() ? null : register(fired.get(0).getTriggerFiredBundle())));
			}
		}
		return results;
	}

	@Override
	public void triggeredJobComplete(OperableTrigger trigger, JobDetail job,
			CompletedExecutionInstruction instruction) {
		ActiveRun run = execution.runs().get(trigger.getFireInstanceId());
		if (run != null) {
			run.end(Ending.instructed(run, job, instruction, runs.now()));
		}
	}

	/** Lets the superclass release the job and wind up the trigger. */
	void release(ActiveRun run, Ending ending) {
		OperableTrigger trigger = (OperableTrigger) run.bundle().getTrigger().clone();
		trigger.setKey(run.firing().trigger());
		CompletedExecutionInstruction instruction = ending.effects().instruction();
		boolean delete = run.firing().traits().spent();
		super.triggeredJobComplete(trigger, run.bundle().getJobDetail(), instruction);
		OperableTrigger stored = delete ? retrieveTrigger(trigger.getKey()) : null;
		if (stored != null && stored.getNextFireTime() == null) {
			removeTrigger(trigger.getKey());
		}
	}

	void look() {
		signaler.signalSchedulingChange(0);
	}

	private TriggerFiredBundle register(TriggerFiredBundle plain) {
		JobDetail job = plain.getJobDetail();
		job.getJobDataMap().clearDirtyFlag();
		Firing firing = Firing.of(plain.getTrigger(), plain.getScheduledFireTime().getTime(), node.id(),
				execution.traitsOf(job, plain.getTrigger()));
		TriggerFiredBundle bundle = firing.bundle(job, plain.getTrigger(), plain.getCalendar(), runs.now(),
				plain.getPrevFireTime());
		execution.runs().add(new ActiveRun(firing, bundle, lease, runs, PATIENCE));
		return bundle;
	}

	private boolean isForThisNode(Trigger trigger) {
		JobDefinition definition = execution.catalog().definition(trigger.getJobKey());
		if (definition != null && !definition.enabled()) {
			return false;
		}
		return execution.single() ? runs.isTheOnly(trigger.getKey())
				: node.threads() > 0
						&& (node.onlyJobs().isEmpty() || node.onlyJobs().contains(trigger.getJobKey().getName())
								|| node.onlyJobs().contains(trigger.getJobKey().toString()));
	}

	private @Nullable Calendar calendarOf(Trigger trigger) {
		return (trigger.getCalendarName() != null) ? retrieveCalendar(trigger.getCalendarName()) : null;
	}

}
