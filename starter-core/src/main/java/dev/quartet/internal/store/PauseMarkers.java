package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

import dev.quartet.internal.definition.JobDefinition;
import dev.quartet.internal.jdbc.Session;
import org.quartz.JobKey;
import org.quartz.Trigger;
import org.quartz.TriggerKey;

/**
 * The pauses that apply to some triggers, locked against being resumed until those
 * triggers are visible.
 */
record PauseMarkers(Set<String> triggerGroups, Set<JobKey> jobs, Set<JobKey> resumed) {

	/** Keeps the markers of triggers, which are given with their jobs. */
	static PauseMarkers keep(Session session, Map<TriggerKey, JobKey> triggers) throws SQLException {
		Set<String> groups = new HashSet<>(Set.of(PauseRepository.ALL_GROUPS));
		Set<JobKey> jobs = new HashSet<>();
		Set<JobKey> repeated = new HashSet<>();
		triggers.forEach((trigger, job) -> {
			groups.add(trigger.getGroup());
			jobs.add(PauseRepository.wholeGroup(job.getGroup()));
			if (RepeatPauses.isRepeat(trigger)) {
				jobs.add(job);
				repeated.add(job);
			}
		});
		// Jobs first, as a resume locks them.
		Set<JobKey> pausedJobs = PauseRepository.keepJobs(session, jobs);
		Set<String> pausedGroups = PauseRepository.keepTriggerGroups(session, groups);
		return new PauseMarkers(pausedGroups, pausedJobs, (pausedJobs.isEmpty() && pausedGroups.isEmpty()) ? Set.of()
				: PauseRepository.resumed(session, repeated));
	}

	static PauseMarkers keep(Session session, Collection<? extends Trigger> triggers) throws SQLException {
		Map<TriggerKey, JobKey> jobs = new HashMap<>();
		triggers.forEach((trigger) -> jobs.put(trigger.getKey(), trigger.getJobKey()));
		return keep(session, jobs);
	}

	boolean covers(Trigger trigger) {
		return RepeatPauses.isRepeat(trigger.getKey())
				? coversRepeatsOf(trigger.getJobKey()) || RepeatPauses.OWN_PAUSE.equals(trigger.getDescription())
				: coversGroups(trigger.getKey().getGroup(), trigger.getJobKey());
	}

	/** A job that was resumed is exempt from a pause of its group or of everything. */
	boolean coversRepeatsOf(JobKey job) {
		return jobs.contains(job) || (resumed.contains(job)
				? triggerGroups.contains(JobDefinition.REPEATS) && !triggerGroups.contains(PauseRepository.ALL_GROUPS)
				: coversGroups(JobDefinition.REPEATS, job));
	}

	private boolean coversGroups(String triggerGroup, JobKey job) {
		return triggerGroups.contains(PauseRepository.ALL_GROUPS) || triggerGroups.contains(triggerGroup)
				|| jobs.contains(PauseRepository.wholeGroup(job.getGroup()));
	}

	/** While everything is paused, a new group is listed as paused too. */
	void markNewGroups(Session session, Collection<? extends Trigger> triggers) throws SQLException {
		if (triggerGroups.contains(PauseRepository.ALL_GROUPS)) {
			for (String group : triggers.stream()
				.map((trigger) -> trigger.getKey().getGroup())
				.distinct()
				.sorted()
				.toList()) {
				if (!triggerGroups.contains(group)) {
					PauseRepository.markTriggerGroup(session, group);
				}
			}
		}
	}

}
