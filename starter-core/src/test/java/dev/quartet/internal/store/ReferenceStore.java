package dev.quartet.internal.store;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.ObjectAlreadyExistsException;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.Trigger.TriggerState;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.impl.matchers.StringMatcher;
import org.quartz.simpl.RAMJobStore;
import org.quartz.simpl.SimpleClassLoadHelper;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.SchedulerSignaler;

import static dev.quartet.internal.store.Samples.millis;

/**
 * Quartz's in-memory store, changed where Quartet means to differ from it. Each override
 * is one intended difference, and gives the reason.
 */
final class ReferenceStore extends RAMJobStore {

	// RAMJobStore does not export its numbers for these states.
	private static final int STATE_COMPLETE = 3;

	private static final int STATE_ERROR = 7;

	private boolean allPaused;

	ReferenceStore() {
		initialize(new SimpleClassLoadHelper(), (SchedulerSignaler) Proxy.newProxyInstance(getClass().getClassLoader(),
				new Class<?>[] { SchedulerSignaler.class }, (proxy, method, arguments) -> null));
		setMisfireThreshold(TestCluster.MISFIRE_THRESHOLD.toMillis());
	}

	/** A refused call changes nothing. RAMJobStore keeps the job. */
	@Override
	public void storeJobAndTrigger(JobDetail job, OperableTrigger trigger) throws JobPersistenceException {
		if (checkExists(trigger.getKey())) {
			throw new ObjectAlreadyExistsException(trigger);
		}
		super.storeJobAndTrigger(job, trigger);
	}

	/** A refused call changes nothing. RAMJobStore loses the old trigger or its state. */
	@Override
	public boolean replaceTrigger(TriggerKey key, OperableTrigger trigger) throws JobPersistenceException {
		OperableTrigger old = retrieveTrigger(key);
		if (old != null && (!old.getJobKey().equals(trigger.getJobKey())
				|| (!key.equals(trigger.getKey()) && checkExists(trigger.getKey())))) {
			throw new JobPersistenceException("Another job, or a key that is taken");
		}
		return super.replaceTrigger(key, trigger);
	}

	/** A refused call changes nothing. RAMJobStore loses the old trigger. */
	@Override
	public void storeTrigger(OperableTrigger trigger, boolean replace) throws JobPersistenceException {
		if (!checkExists(trigger.getJobKey()) || (!replace && checkExists(trigger.getKey()))) {
			throw new JobPersistenceException("No such job, or a key that is taken");
		}
		if (allPaused) {
			pausedTriggerGroups.add(trigger.getKey().getGroup());
		}
		super.storeTrigger(trigger, replace);
	}

	/** New groups are paused too, as Scheduler.pauseAll says and the JDBC store does. */
	@Override
	public void pauseAll() {
		allPaused = true;
		super.pauseAll();
	}

	/** The other half of {@link #pauseAll}. */
	@Override
	public List<String> resumeTriggers(GroupMatcher<TriggerKey> matcher) {
		allPaused &= matcher.getCompareWithOperator() != StringMatcher.StringOperatorName.ANYTHING;
		return super.resumeTriggers(matcher);
	}

	/** Pauses go too, as in the JDBC store: nothing is left to explain them. */
	@Override
	public void clearAllSchedulingData() throws JobPersistenceException {
		super.clearAllSchedulingData();
		resumeAll();
	}

	/**
	 * Every matching group is paused, whole, even if it was paused before. RAMJobStore
	 * notes the pattern in place of the group's name, and so stops at the first match.
	 */
	@Override
	public List<String> pauseTriggers(GroupMatcher<TriggerKey> matcher) {
		Set<TriggerKey> keys = getTriggerKeys(matcher);
		keys.forEach(this::pauseTrigger);
		boolean exact = matcher.getCompareWithOperator() == StringMatcher.StringOperatorName.EQUALS;
		return (exact ? Stream.of(matcher.getCompareToValue()) : keys.stream().map(TriggerKey::getGroup))
			.filter(pausedTriggerGroups::add)
			.toList();
	}

	/** A group that was paused before is paused whole again, as in the JDBC store. */
	@Override
	public List<String> pauseJobs(GroupMatcher<JobKey> matcher) {
		getJobKeys(matcher).forEach(this::pauseJob);
		return super.pauseJobs(matcher);
	}

	/** Pausing does not hide ERROR, as in the JDBC store. */
	@Override
	public void pauseTrigger(TriggerKey key) {
		if (stateOf(key) != TriggerState.ERROR && stateOf(key) != TriggerState.COMPLETE) {
			super.pauseTrigger(key);
		}
	}

	/** A trigger is COMPLETE during its last run, as in the JDBC store. */
	@Override
	public TriggerState getTriggerState(TriggerKey key) throws JobPersistenceException {
		OperableTrigger trigger = retrieveTrigger(key);
		return (trigger != null && trigger.getNextFireTime() == null) ? TriggerState.COMPLETE
				: super.getTriggerState(key);
	}

	/**
	 * A reset trigger respects its job's paused group and its job's running no-overlap
	 * run. RAMJobStore would fire it regardless.
	 */
	@Override
	public void resetTriggerFromErrorState(TriggerKey key) throws JobPersistenceException {
		if (stateOf(key) == TriggerState.ERROR) {
			super.pauseTrigger(key);
			if (!pausedTriggerGroups.contains(key.getGroup())
					&& !pausedJobGroups.contains(retrieveTrigger(key).getJobKey().getGroup())) {
				resumeTrigger(key);
			}
		}
	}

	/**
	 * A trigger goes with the end of its last run, whatever the instruction, since the
	 * history has the outcome. It does not go with an older run under the same key. And a
	 * trigger in ERROR stops at once, where RAMJobStore fires it again. An instruction
	 * for all of a job's triggers holds even if the fired one is gone, as in the JDBC
	 * store.
	 */
	@Override
	public void triggeredJobComplete(OperableTrigger fired, JobDetail job, CompletedExecutionInstruction instruction) {
		boolean last = fired.getNextFireTime() == null;
		if (instruction == CompletedExecutionInstruction.SET_TRIGGER_ERROR) {
			super.pauseTrigger(fired.getKey());
		}
		boolean deletes = instruction == CompletedExecutionInstruction.DELETE_TRIGGER;
		super.triggeredJobComplete(fired, job, (last && deletes) ? CompletedExecutionInstruction.NOOP : instruction);
		switch (instruction) {
			case SET_ALL_JOB_TRIGGERS_COMPLETE -> setAllTriggersOfJobToState(job.getKey(), STATE_COMPLETE);
			case SET_ALL_JOB_TRIGGERS_ERROR -> setAllTriggersOfJobToState(job.getKey(), STATE_ERROR);
			default -> {
			}
		}
		OperableTrigger stored = retrieveTrigger(fired.getKey());
		if (last && stored != null && stored.getNextFireTime() == null
				&& millis(stored.getPreviousFireTime()).equals(millis(fired.getPreviousFireTime()))) {
			removeTrigger(fired.getKey());
		}
	}

	private TriggerState stateOf(TriggerKey key) {
		try {
			return getTriggerState(key);
		}
		catch (JobPersistenceException ex) {
			throw new IllegalStateException(ex);
		}
	}

}
