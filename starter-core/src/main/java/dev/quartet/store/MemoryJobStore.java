package dev.quartet.store;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

import dev.quartet.Outcome;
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
import dev.quartet.history.Retention;
import dev.quartet.rows.TriggerRow;
import dev.quartet.schedule.Misfires;
import dev.quartet.schedule.ZonedCronTrigger;
import dev.quartet.support.BackgroundLoops;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobDetail;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.TriggerKey;
import org.quartz.core.QuartzSchedulerThread;
import org.quartz.spi.ClassLoadHelper;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.SchedulerSignaler;
import org.quartz.spi.TriggerFiredBundle;
import org.quartz.spi.TriggerFiredResult;

/**
 * Quartz's in-memory store, with Quartet's runs, retries and a bounded history. It serves
 * one node and forgets everything when that stops.
 */
public final class MemoryJobStore extends QueueingStore implements QuartetStore {

	private static final Duration PATIENCE = Duration.ofMinutes(1);

	private final NodeSettings node;

	private final Execution execution;

	private final BackgroundLoops loops;

	private final MemoryRuns runs;

	private final Lease lease = Lease.unlimited();

	private volatile boolean standby;

	public MemoryJobStore(NodeSettings node, Execution execution, BackgroundLoops loops) {
		this(node, execution, loops, InstantSource.system(), false);
	}

	/**
	 * Creates a store for tests. It goes by the clock, and shows every run as a trigger.
	 */
	public MemoryJobStore(NodeSettings node, Execution execution, BackgroundLoops loops, InstantSource clock) {
		this(node, execution, loops, clock, true);
	}

	private MemoryJobStore(NodeSettings node, Execution execution, BackgroundLoops loops, InstantSource clock,
			boolean triggerForEveryRun) {
		super(triggerForEveryRun);
		this.node = node;
		this.execution = execution;
		this.loops = loops;
		this.runs = new MemoryRuns(this, lock, execution, clock);
	}

	/** Limits the history by age as well as by size. */
	public void keepHistoryFor(Retention retention) {
		runs.keepHistoryFor(retention);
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

	/** The superclass does not tell Quartz's loop, which would sleep on. */
	@Override
	public void resetTriggerFromErrorState(TriggerKey key) throws JobPersistenceException {
		super.resetTriggerFromErrorState(key);
		signaler.signalSchedulingChange(0);
	}

	@Override
	public void schedulerStarted() {
		standby = false;
	}

	@Override
	public void schedulerPaused() {
		standby = true;
	}

	@Override
	public void schedulerResumed() {
		standby = false;
	}

	@Override
	public List<TriggerFiredResult> triggersFired(List<OperableTrigger> triggers) {
		// Quartz's loop stops waiting two milliseconds early.
		while (!triggers.isEmpty() && isAboutToBeDue(triggers.get(0))) {
			LockSupport.parkNanos(200_000);
		}
		List<TriggerFiredResult> results = new ArrayList<>();
		synchronized (lock) {
			// One at a time, because the superclass leaves out those that are gone.
			for (OperableTrigger trigger : triggers) {
				List<TriggerFiredResult> fired = (isLoopOnStandby() || skipsStaleTime(trigger)) ? List.of()
						: super.triggersFired(List.of(trigger));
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

	@Override
	void cancelled(QueuedRun run) {
		runs.recordCancelled(run);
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
			discard(trigger.getKey());
		}
		if (instruction == CompletedExecutionInstruction.SET_ALL_JOB_TRIGGERS_ERROR
				|| instruction == CompletedExecutionInstruction.SET_ALL_JOB_TRIGGERS_COMPLETE) {
			// Queued runs are spared: each gets its own attempt and its own history.
			getTriggersForJob(run.firing().job()).stream()
				.filter((other) -> QueuedRun.isRun(other.getKey()) && other.getNextFireTime() != null)
				.forEach(this::put);
		}
		Long next = ending.effects().nextFireTime();
		OperableTrigger delayed = (next != null)
				? retrieveTrigger(new TriggerKey(run.firing().job().getName(), JobDefinition.SCHEDULES)) : null;
		if (next != null && delayed != null) {
			delayed.setStartTime(new Date(next));
			delayed.setNextFireTime(new Date(next));
			put(delayed);
		}
	}

	/**
	 * Quartz's loop can miss the signal to stand by, and fire the trigger that it holds.
	 */
	private boolean isLoopOnStandby() {
		return standby && Thread.currentThread() instanceof QuartzSchedulerThread;
	}

	/** The superclass overlooks any delay below its threshold, and would catch up. */
	private boolean skipsStaleTime(OperableTrigger acquired) {
		long now = runs.now();
		long missed = acquired.getNextFireTime().getTime();
		if (!JobDefinition.SCHEDULES.equals(acquired.getKey().getGroup())
				|| !Misfires.isSuperseded(acquired, missed, now)) {
			return false;
		}
		OperableTrigger stored = retrieveTrigger(acquired.getKey());
		if (stored == null || !Objects.equals(TriggerRow.nextOf(stored), missed)) {
			return false;
		}
		Firing firing = Firing.of(stored, missed, node.id(), new Firing.Traits(false, false, true, false));
		Ending.of(firing, Outcome.SKIPPED, null, now, "The scheduled time was missed, with any others up to now", null)
			.entry()
			.ifPresent((entry) -> runs.record(entry, null));
		signaler.notifyTriggerListenersMisfired(acquired);
		Misfires.apply(stored, null, now);
		if (stored.getNextFireTime() != null) {
			put(stored);
		}
		else {
			discard(stored.getKey());
		}
		return true;
	}

	private TriggerFiredBundle register(TriggerFiredBundle plain) {
		JobDetail job = plain.getJobDetail();
		job.getJobDataMap().clearDirtyFlag();
		fired(plain.getTrigger().getKey());
		Firing firing = Firing.of(plain.getTrigger(), plain.getScheduledFireTime().getTime(), node.id(),
				execution.traitsOf(job, plain.getTrigger()));
		TriggerFiredBundle bundle = firing.bundle(job, plain.getTrigger(), plain.getCalendar(), runs.now(),
				plain.getPrevFireTime());
		execution.runs().add(new ActiveRun(firing, bundle, lease, runs, PATIENCE));
		return bundle;
	}

	private static boolean isAboutToBeDue(Trigger trigger) {
		long left = trigger.getNextFireTime().getTime() - System.currentTimeMillis();
		return left > 0 && left <= 2;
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
