package dev.quartet.test;

import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;

import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.CronTrigger;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.SimpleTrigger;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.JobStore;
import org.quartz.spi.OperableTrigger;

import org.springframework.util.SerializationUtils;

/**
 * A copy of what a store holds.
 */
record Contents(Map<JobKey, JobDetail> jobs, Map<TriggerKey, Stored> triggers, Map<String, Calendar> calendars,
		Set<String> pausedTriggerGroups, Set<String> pausedJobGroups) {

	static Contents of(JobStore store, Set<String> pausedJobGroups) {
		try {
			Contents copy = new Contents(new HashMap<>(), new HashMap<>(), new HashMap<>(),
					store.getPausedTriggerGroups(), Set.copyOf(pausedJobGroups));
			for (JobDetail job : store.getJobDetails(GroupMatcher.anyJobGroup())) {
				copy.jobs.put(job.getKey(), (JobDetail) job.clone());
				for (OperableTrigger trigger : store.getTriggersForJob(job.getKey())) {
					copy.triggers.put(trigger.getKey(), new Stored(trigger,
							store.getTriggerState(trigger.getKey()) == Trigger.TriggerState.PAUSED));
				}
			}
			for (String name : store.getCalendarNames()) {
				copy.calendars.put(name, store.retrieveCalendar(name));
			}
			return copy;
		}
		catch (JobPersistenceException ex) {
			throw new IllegalStateException(ex);
		}
	}

	/** Returns these contents after the clock has been set, with no time left overdue. */
	Contents withSchedulesFrom(long formerTime, long time) {
		Map<TriggerKey, Stored> moved = new HashMap<>();
		triggers.forEach((key, stored) -> {
			OperableTrigger trigger = (OperableTrigger) stored.trigger.clone();
			if (Schedules.restart(trigger, calendars.get(trigger.getCalendarName()), formerTime, time)) {
				moved.put(key, new Stored(trigger, stored.paused));
			}
		});
		return new Contents(jobs, moved, calendars, pausedTriggerGroups, pausedJobGroups);
	}

	/**
	 * Writes these contents wherever the other ones differ, and leaves the rest of the
	 * store as it is: other transactions may have changed it since.
	 */
	void restore(JobStore store, Contents other, Set<String> storesPausedJobGroups) {
		try {
			for (String name : changed(calendars, other.calendars, Contents::traitsOf)) {
				store.storeCalendar(name, calendars.get(name), true, false);
			}
			restoreGroups(store, other, storesPausedJobGroups);
			for (JobKey key : changed(jobs, other.jobs, Contents::traitsOf)) {
				store.storeJob(jobs.get(key), true);
			}
			for (TriggerKey key : changed(triggers, other.triggers, Stored::traits)) {
				Objects.requireNonNull(triggers.get(key)).writeTo(store);
			}
			store.removeTriggers(without(other.triggers.keySet(), triggers.keySet()));
			store.removeJobs(without(other.jobs.keySet(), jobs.keySet()));
			for (String name : without(other.calendars.keySet(), calendars.keySet())) {
				store.removeCalendar(name);
			}
		}
		catch (JobPersistenceException ex) {
			throw new IllegalStateException("The test's scheduler could not be set back", ex);
		}
	}

	private void restoreGroups(JobStore store, Contents other, Set<String> storesPausedJobGroups)
			throws JobPersistenceException {
		for (String group : without(pausedTriggerGroups, other.pausedTriggerGroups)) {
			store.pauseTriggers(GroupMatcher.triggerGroupEquals(group));
		}
		for (String group : without(other.pausedTriggerGroups, pausedTriggerGroups)) {
			store.resumeTriggers(GroupMatcher.triggerGroupEquals(group));
		}
		for (String group : without(pausedJobGroups, other.pausedJobGroups)) {
			storesPausedJobGroups.addAll(store.pauseJobs(GroupMatcher.jobGroupEquals(group)));
		}
		for (String group : without(other.pausedJobGroups, pausedJobGroups)) {
			store.resumeJobs(GroupMatcher.jobGroupEquals(group)).forEach(storesPausedJobGroups::remove);
		}
		if (!pausedTriggerGroups.equals(other.pausedTriggerGroups) || !pausedJobGroups.equals(other.pausedJobGroups)) {
			// Resuming a group also resumes the triggers that were paused on their own.
			for (Stored stored : triggers.values()) {
				if (stored.paused) {
					store.pauseTrigger(stored.trigger.getKey());
				}
			}
		}
	}

	private static <K, V> List<K> changed(Map<K, V> wanted, Map<K, V> found, Function<V, Object> traits) {
		return wanted.entrySet().stream().filter((entry) -> {
			V other = found.get(entry.getKey());
			return other == null || !traits.apply(other).equals(traits.apply(entry.getValue()));
		}).map(Map.Entry::getKey).toList();
	}

	private static <K> List<K> without(Set<K> all, Set<K> some) {
		return all.stream().filter((key) -> !some.contains(key)).toList();
	}

	/** Quartz's own equals compares only keys. */
	private static Object traitsOf(JobDetail job) {
		return Arrays.<@Nullable Object>asList(job.getJobClass(), job.getDescription(), job.isDurable(),
				job.requestsRecovery(), job.getJobDataMap().getWrappedMap());
	}

	private static Object traitsOf(Calendar calendar) {
		return Arrays.toString(SerializationUtils.serialize(calendar));
	}

	record Stored(OperableTrigger trigger, boolean paused) {

		private Object traits() {
			Date next = trigger.getNextFireTime();
			return Arrays.<@Nullable Object>asList(paused, trigger.getJobKey(), trigger.getDescription(),
					trigger.getCalendarName(), trigger.getPriority(), trigger.getStartTime(), trigger.getEndTime(),
					next, (trigger instanceof CronTrigger cron) ? cron.getCronExpression() : null,
					(trigger instanceof SimpleTrigger simple) ? simple.getRepeatCount() : null,
					(next != null) ? trigger.getFireTimeAfter(next) : null, trigger.getJobDataMap().getWrappedMap());
		}

		private void writeTo(JobStore store) throws JobPersistenceException {
			store.storeTrigger(trigger, true);
			if (paused) {
				store.pauseTrigger(trigger.getKey());
			}
			else {
				store.resumeTrigger(trigger.getKey());
			}
		}

	}

}
