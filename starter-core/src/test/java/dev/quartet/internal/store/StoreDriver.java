package dev.quartet.internal.store;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.Trigger.CompletedExecutionInstruction;
import org.quartz.TriggerKey;
import org.quartz.impl.calendar.BaseCalendar;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.JobStore;
import org.quartz.spi.OperableTrigger;
import org.quartz.spi.TriggerFiredBundle;
import org.quartz.spi.TriggerFiredResult;

import static dev.quartet.internal.store.Samples.facts;
import static dev.quartet.internal.store.Samples.millis;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Applies operations to a job store, and returns its answers in a form that compares.
 */
final class StoreDriver {

	private final JobStore store;

	private final Instant now;

	private final List<TriggerFiredBundle> running = new ArrayList<>();

	private final Set<JobKey> oncePaused = new HashSet<>();

	private int serial;

	StoreDriver(JobStore store, Instant now) {
		this.store = store;
		this.now = now;
	}

	Object apply(Operation operation) {
		try {
			Object answer = call(operation);
			return (answer instanceof Collection<?> some && operation.kind() != Operation.Kind.FIRE) ? sorted(some)
					: answer;
		}
		catch (JobPersistenceException ex) {
			// A failure of the database must not pass for a refusal.
			assertThat(ex).hasNoCause();
			return "refused";
		}
	}

	/** Returns everything that the store holds. */
	List<String> contents() throws JobPersistenceException {
		List<Object> contents = new ArrayList<>();
		store.getJobDetails(GroupMatcher.anyJobGroup()).forEach((job) -> contents.add(facts(job)));
		for (Trigger trigger : store.getTriggersByJobAndTriggerGroup(GroupMatcher.anyJobGroup(),
				GroupMatcher.anyTriggerGroup())) {
			contents.add(List.of(facts(trigger), store.getTriggerState(trigger.getKey())));
		}
		contents.add("paused: " + sorted(store.getPausedTriggerGroups()));
		return sorted(contents);
	}

	void completeAll() {
		while (!running.isEmpty()) {
			complete(0, CompletedExecutionInstruction.NOOP);
		}
	}

	private Object call(Operation op) throws JobPersistenceException {
		switch (op.kind()) {
			case STORE_JOB -> store.storeJob(op.newJob(), op.flag());
			case STORE_TRIGGER -> store.storeTrigger(newTrigger(op, 0), op.flag());
			case STORE_BOTH -> store.storeJobAndTrigger(op.newJob(), newTrigger(op, 0));
			case STORE_MANY -> store
				.storeJobsAndTriggers(Map.of(op.newJob(), Set.of(newTrigger(op, 0), newTrigger(op, 1))), op.flag());
			case STORE_CALENDAR -> store.storeCalendar(op.calendarName(), new BaseCalendar(), op.flag(), false);
			case PAUSE_TRIGGER -> store.pauseTrigger(op.triggerKey(0));
			case RESUME_TRIGGER -> store.resumeTrigger(op.triggerKey(0));
			case PAUSE_JOB -> {
				oncePaused.add(op.jobKey(0));
				store.pauseJob(op.jobKey(0));
			}
			case RESUME_JOB -> store.resumeJob(op.jobKey(0));
			case PAUSE_ALL -> store.pauseAll();
			case RESUME_ALL -> {
				oncePaused.clear();
				store.resumeAll();
			}
			case RESET_ERROR -> reset(op.triggerKey(0));
			case CLEAR -> store.clearAllSchedulingData();
			case COMPLETE -> complete(op.trigger(), op.instruction());
			default -> {
				return ask(op);
			}
		}
		return "done";
	}

	private Object ask(Operation op) throws JobPersistenceException {
		return switch (op.kind()) {
			case REPLACE_TRIGGER -> store.replaceTrigger(op.triggerKey(0), newTrigger(op, op.flag() ? 0 : 1));
			case REMOVE_JOB -> store.removeJob(op.jobKey(0));
			case REMOVE_JOBS -> store.removeJobs(List.of(op.jobKey(0), op.jobKey(op.variant())));
			case REMOVE_TRIGGER -> store.removeTrigger(op.triggerKey(0));
			case REMOVE_TRIGGERS -> store.removeTriggers(List.of(op.triggerKey(0), op.triggerKey(op.variant())));
			case REMOVE_CALENDAR -> store.removeCalendar(op.calendarName());
			case PAUSE_TRIGGER_GROUPS -> store.pauseTriggers(op.matcher());
			case RESUME_TRIGGER_GROUPS -> store.resumeTriggers(op.matcher());
			case PAUSE_JOB_GROUPS -> store.pauseJobs(op.matcher());
			case RESUME_JOB_GROUPS -> store.resumeJobs(op.matcher());
			case FIRE -> fire(op.flag() ? 100 : 1);
			case QUERY -> query(op);
			default -> throw new IllegalArgumentException(op.toString());
		};
	}

	private String query(Operation op) throws JobPersistenceException {
		return Arrays
			.asList(sorted(store.getJobKeys(op.matcher())), sorted(store.getTriggerKeys(op.matcher())),
					sorted(store.getJobGroupNames()), sorted(store.getTriggerGroupNames()),
					sorted(store.getCalendarNames()), store.getNumberOfJobs(), store.getNumberOfTriggers(),
					store.getNumberOfCalendars(), store.checkExists(op.jobKey(0)), store.checkExists(op.triggerKey(0)),
					facts(store.retrieveJob(op.jobKey(0))), facts(store.retrieveTrigger(op.triggerKey(0))),
					sorted(store.getTriggersForJob(op.jobKey(0)).stream().map(Samples::facts).toList()))
			.toString();
	}

	/** The scheduler lets a trigger name only a calendar that exists. */
	private OperableTrigger newTrigger(Operation op, int offset) throws JobPersistenceException {
		OperableTrigger trigger = op.newTrigger(offset, now, ++serial);
		if (op.variant() % 2 == 0 && store.retrieveCalendar(op.calendarName()) != null) {
			trigger.setCalendarName(op.calendarName());
		}
		return trigger;
	}

	private void reset(TriggerKey key) throws JobPersistenceException {
		Trigger trigger = store.retrieveTrigger(key);
		if (trigger == null || !oncePaused.contains(trigger.getJobKey())) {
			store.resetTriggerFromErrorState(key);
		}
	}

	private List<Object> fire(int max) throws JobPersistenceException {
		store.schedulerResumed();
		List<Object> fired = new ArrayList<>();
		for (TriggerFiredResult result : store.triggersFired(store.acquireNextTriggers(now.toEpochMilli(), max, 0))) {
			TriggerFiredBundle run = result.getTriggerFiredBundle();
			running.add(run);
			fired.add(Arrays.asList(facts(run.getJobDetail()), facts(run.getTrigger()), run.getCalendar() != null,
					millis(run.getScheduledFireTime()), millis(run.getPrevFireTime()), millis(run.getNextFireTime())));
		}
		return fired;
	}

	private void complete(int which, CompletedExecutionInstruction instruction) {
		if (!running.isEmpty()) {
			TriggerFiredBundle run = running.remove(which % running.size());
			JobDetail job = (JobDetail) run.getJobDetail().clone();
			job.getJobDataMap().put("changed", ++serial);
			store.triggeredJobComplete(run.getTrigger(), job, instruction);
		}
	}

	private static List<String> sorted(Collection<?> values) {
		return values.stream().map(String::valueOf).sorted().toList();
	}

}
