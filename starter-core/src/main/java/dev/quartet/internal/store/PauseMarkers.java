package dev.quartet.internal.store;

import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

import dev.quartet.internal.jdbc.Session;
import org.quartz.JobKey;
import org.quartz.Trigger;

/**
 * The paused groups that apply to some triggers, locked against being resumed until those
 * triggers are visible.
 */
record PauseMarkers(Set<String> triggerGroups, Set<JobKey> jobGroups) {

	static PauseMarkers keep(Session session, Collection<? extends Trigger> triggers) throws SQLException {
		Set<String> groups = new HashSet<>(Set.of(PauseRepository.ALL_GROUPS));
		Set<JobKey> jobGroups = new HashSet<>();
		for (Trigger trigger : triggers) {
			groups.add(trigger.getKey().getGroup());
			jobGroups.add(PauseRepository.wholeGroup(trigger.getJobKey().getGroup()));
		}
		// Jobs first, as a resume locks them.
		Set<JobKey> pausedJobGroups = PauseRepository.keepJobs(session, jobGroups);
		return new PauseMarkers(PauseRepository.keepTriggerGroups(session, groups), pausedJobGroups);
	}

	boolean covers(Trigger trigger) {
		return triggerGroups.contains(PauseRepository.ALL_GROUPS) || triggerGroups.contains(trigger.getKey().getGroup())
				|| jobGroups.contains(PauseRepository.wholeGroup(trigger.getJobKey().getGroup()));
	}

	/** While everything is paused, a new group is listed as paused too. */
	void markNewGroups(Session session, Collection<? extends Trigger> triggers) throws SQLException {
		if (triggerGroups.contains(PauseRepository.ALL_GROUPS)) {
			for (String group : triggers.stream().map((trigger) -> trigger.getKey().getGroup()).distinct().toList()) {
				if (!triggerGroups.contains(group)) {
					PauseRepository.markTriggerGroup(session, group);
				}
			}
		}
	}

}
