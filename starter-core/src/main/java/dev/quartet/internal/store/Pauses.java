package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

import dev.quartet.internal.cluster.DatabaseClock;
import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import org.quartz.CronTrigger;
import org.quartz.JobKey;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.impl.matchers.StringMatcher;
import org.quartz.utils.Key;

/**
 * Pauses and resumes triggers, jobs and groups. A resumed trigger that has missed its
 * time gets its misfire instruction when it is claimed.
 */
public final class Pauses {

	private final JobRepository jobs;

	private final TriggerRepository triggers;

	private final Coexistence coexistence;

	private final Notifier notifier;

	private final DatabaseClock clock;

	public Pauses(JobRepository jobs, TriggerRepository triggers, Coexistence coexistence, Notifier notifier,
			DatabaseClock clock) {
		this.jobs = jobs;
		this.triggers = triggers;
		this.coexistence = coexistence;
		this.notifier = notifier;
		this.clock = clock;
	}

	/** Returns whether the trigger exists. */
	public boolean pauseTrigger(Session session, TriggerKey key) throws SQLException {
		List<LockedTrigger> locked = triggers.lock(session, List.of(key));
		if (!locked.isEmpty() && RepeatPauses.isRepeat(key)) {
			RepeatPauses.mark(session, locked.get(0), true);
		}
		pauseTriggers(session, List.of(key));
		return !locked.isEmpty();
	}

	private void pauseTriggers(Session session, Collection<TriggerKey> keys) throws SQLException {
		List<TriggerKey> paused = triggers.setState(session, keys,
				(row) -> row.is(Trigger.TriggerState.NORMAL) || row.is(Trigger.TriggerState.BLOCKED),
				TriggerStates.PAUSED);
		PausedByRepository.forget(session, paused);
	}

	/**
	 * Resumes a trigger. If its job was paused, the job's runs are no longer held.
	 */
	public void resumeTrigger(Session session, TriggerKey key) throws SQLException {
		if (RepeatPauses.isRepeat(key)) {
			resumeRepeat(session, key);
			return;
		}
		PauseRepository.unmarkJobs(session, triggers.jobsOf(session, List.of(key)));
		resume(session, List.of(key), (row) -> true);
	}

	/**
	 * Resumes a schedule that was made at run time, and leaves a pause of its job.
	 * Returns whether it exists.
	 */
	public boolean resumeRepeat(Session session, TriggerKey key) throws SQLException {
		List<TriggerKey> keys = List.of(key);
		Set<JobKey> held = jobsOfHeldRepeats(session, keys);
		Predicate<LockedTrigger> inactive = (row) -> row.next() != null && !row.is(Trigger.TriggerState.NORMAL);
		List<LockedTrigger> locked = triggers.lock(session, keys);
		for (LockedTrigger row : locked) {
			RepeatPauses.mark(session, row, false);
			if (held.contains(row.job())) {
				triggers.setState(session, keys, inactive, TriggerStates.PAUSED);
			}
			else {
				release(session, keys, inactive);
			}
		}
		return !locked.isEmpty();
	}

	private Set<JobKey> jobsOfHeldRepeats(Session session, Collection<TriggerKey> keys) throws SQLException {
		Set<JobKey> held = new HashSet<>();
		for (JobKey job : triggers.jobsOf(session, keys.stream().filter(RepeatPauses::isRepeat).toList())) {
			if (RepeatPauses.areHeld(session, job)) {
				held.add(job);
			}
		}
		return held;
	}

	/**
	 * Pauses a job's triggers, and holds its queued runs, now and later ones.
	 */
	public void pauseJob(Session session, JobKey job) throws SQLException {
		if (jobs.row(session, job).isPresent()) {
			if (PauseRepository.markJob(session, job)) {
				PausedByRepository.forget(session, List.of(job));
			}
			pauseTriggers(session, triggers.keysOfJobs(session, List.of(job)));
		}
	}

	public void resumeJob(Session session, JobKey job) throws SQLException {
		// The group's marker is locked before the job's.
		PauseRepository.keepJobs(session, List.of(PauseRepository.wholeGroup(job.getGroup())));
		PauseRepository.unmarkJobs(session, List.of(job));
		PauseRepository.exempt(session, List.of(job));
		resume(session, triggers.keysOfJobs(session, List.of(job)), (row) -> true);
	}

	/** Returns the groups that were not paused before. */
	List<String> pauseTriggerGroups(Session session, GroupMatcher<TriggerKey> matcher) throws SQLException {
		return pauseTriggerGroups(session, matcher, Set.of());
	}

	private List<String> pauseTriggerGroups(Session session, GroupMatcher<TriggerKey> matcher, Set<String> further)
			throws SQLException {
		Set<String> groups = new TreeSet<>(triggers.groups(session, matcher));
		groups.addAll(further);
		boolean holdsRuns = Groups.matches(matcher, QueuedRun.GROUP);
		if (holdsRuns && LaneRepository.hasQueuedRuns(session)) {
			groups.add(QueuedRun.GROUP);
		}
		List<String> marked = new ArrayList<>();
		for (String group : groups) {
			if (PauseRepository.markTriggerGroup(session, group)) {
				marked.add(group);
			}
		}
		if (holdsRuns) {
			PauseRepository.endExemptions(session, (job) -> true);
		}
		pauseTriggers(session, triggers.keysInGroups(session, groups));
		return marked;
	}

	/** Returns the matching groups that have triggers. */
	List<String> resumeTriggerGroups(Session session, GroupMatcher<TriggerKey> matcher) throws SQLException {
		boolean all = matcher.getCompareWithOperator() == StringMatcher.StringOperatorName.ANYTHING;
		PauseRepository.keepJobsInSnapshot(session);
		PauseRepository.unmarkTriggerGroups(session,
				(group) -> group.equals(PauseRepository.ALL_GROUPS) ? all : Groups.matches(matcher, group));
		Set<JobKey> pausedJobs = new HashSet<>(PauseRepository.jobs(session));
		List<TriggerKey> keys = triggers.keysInGroups(session, triggers.groups(session, matcher));
		resume(session, keys, (row) -> !pausedJobs.contains(PauseRepository.wholeGroup(row.job().getGroup()))
				&& !(RepeatPauses.isRepeat(row.key()) && pausedJobs.contains(row.job())));
		return keys.stream().map(Key::getGroup).distinct().toList();
	}

	/** Returns the groups that were not paused before. */
	List<String> pauseJobGroups(Session session, GroupMatcher<JobKey> matcher) throws SQLException {
		List<String> marked = new ArrayList<>();
		for (String group : jobs.groups(session, matcher)) {
			if (PauseRepository.markJob(session, PauseRepository.wholeGroup(group))) {
				marked.add(group);
			}
		}
		PauseRepository.endExemptions(session, matcher::isMatch);
		pauseTriggers(session, triggers.keysOfJobs(session, jobs.keys(session, matcher)));
		return marked;
	}

	/** Returns the groups that were paused. */
	List<String> resumeJobGroups(Session session, GroupMatcher<JobKey> matcher) throws SQLException {
		List<JobKey> marked = PauseRepository.unmarkJobs(session, (job) -> Groups.matches(matcher, job.getGroup()));
		List<JobKey> resumed = jobs.keys(session, matcher);
		Set<JobKey> exempt = PauseRepository.exempt(session, resumed);
		PauseRepository.endExemptions(session, (job) -> matcher.isMatch(job) && !exempt.contains(job));
		resume(session, triggers.keysOfJobs(session, resumed), (row) -> true);
		return marked.stream().filter((job) -> job.getName().isEmpty()).map(Key::getGroup).toList();
	}

	void pauseAll(Session session) throws SQLException {
		pauseTriggerGroups(session, GroupMatcher.anyTriggerGroup(), Set.of(PauseRepository.ALL_GROUPS));
	}

	public void resumeAll(Session session) throws SQLException {
		PauseRepository.unmarkAll(session);
		resumeTriggerGroups(session, GroupMatcher.anyTriggerGroup());
	}

	Set<String> pausedTriggerGroups(Session session) throws SQLException {
		Set<String> groups = new HashSet<>(PauseRepository.triggerGroups(session));
		groups.remove(PauseRepository.ALL_GROUPS);
		return groups;
	}

	/** A trigger whose group or job was paused in the meantime comes back as paused. */
	public void resetErrors(Session session, Collection<TriggerKey> keys) throws SQLException {
		PauseRepository.keepJobsInSnapshot(session);
		Set<JobKey> held = jobsOfHeldRepeats(session, keys);
		Set<String> groups = PauseRepository.keepTriggerGroups(session, keys.stream().map(Key::getGroup).toList());
		Set<JobKey> pausedJobs = new HashSet<>(PauseRepository.jobs(session));
		Predicate<LockedTrigger> failed = (row) -> row.is(Trigger.TriggerState.ERROR);
		triggers.setState(session, keys,
				failed.and((row) -> RepeatPauses.isRepeat(row.key()) ? row.pausedItself() || held.contains(row.job())
						: groups.contains(row.key().getGroup()) || pausedJobs.contains(row.job())
								|| pausedJobs.contains(PauseRepository.wholeGroup(row.job().getGroup()))),
				TriggerStates.PAUSED);
		release(session, keys, failed);
	}

	private void resume(Session session, Collection<TriggerKey> keys, Predicate<LockedTrigger> test)
			throws SQLException {
		release(session, keys,
				test.and((row) -> !row.pausedItself())
					.and((row) -> row.is(Trigger.TriggerState.PAUSED)
							|| (row.previous() == TriggerRow.NEW && TriggerStates.WAITING.equals(row.state()))));
	}

	private void release(Session session, Collection<TriggerKey> keys, Predicate<LockedTrigger> selection)
			throws SQLException {
		List<JobKey> owners = triggers.jobsOf(session, keys);
		Set<JobKey> orphaned = keys.stream().anyMatch(RepeatPauses::isRepeat) ? RepeatPauses.orphaned(session, owners)
				: Set.of();
		Predicate<LockedTrigger> setAside = (row) -> RepeatPauses.isRepeat(row.key()) && orphaned.contains(row.job());
		if (!orphaned.isEmpty()) {
			triggers.setState(session, keys, selection.and(setAside), TriggerStates.PAUSED);
		}
		Set<TriggerKey> schedules = new HashSet<>();
		Predicate<LockedTrigger> test = (row) -> {
			boolean released = selection.test(row) && !setAside.test(row);
			if (released && JobDefinition.SCHEDULES.equals(row.key().getGroup())) {
				schedules.add(row.key());
			}
			return released;
		};
		Set<JobKey> held = coexistence.heldJobs(session, owners);
		if (!held.isEmpty()) {
			triggers.setState(session, keys, test.and((row) -> held.contains(row.job())), TriggerStates.BLOCKED);
		}
		triggers.setState(session, keys, test, TriggerStates.WAITING);
		// An overdue cron that skips missed times starts anew, or the pause would look
		// like an outage.
		QuartzTables.TRIGGERS.rows(session, schedules)
			.with("now", clock.now())
			.with("skips", CronTrigger.MISFIRE_INSTRUCTION_DO_NOTHING)
			.update("""
					start_time = CASE WHEN trigger_type = 'CRON' AND misfire_instr = :skips AND next_fire_time BETWEEN 1 AND :now
					  THEN :now ELSE start_time END""");
		notifier.announce(session, Notification.DUE_NOW);
	}

}
