package dev.quartet.rows;

import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

import dev.quartet.jdbc.Session;
import org.quartz.Trigger;
import org.quartz.impl.jdbcjobstore.Constants;

/**
 * The paused groups that apply to some triggers, locked against being resumed until those
 * triggers are visible.
 */
record PauseMarkers(Set<String> triggerGroups, Set<String> jobGroups) {

	/** The row of {@code PAUSED_TRIGGER_GRPS} by which Quartz remembers "pause all". */
	static final String ALL = Constants.ALL_GROUPS_PAUSED;

	static PauseMarkers keep(Session session, Collection<? extends Trigger> triggers) throws SQLException {
		Set<String> groups = new HashSet<>(Set.of(ALL));
		Set<String> jobGroups = new HashSet<>();
		for (Trigger trigger : triggers) {
			groups.add(trigger.getKey().getGroup());
			jobGroups.add(trigger.getJobKey().getGroup());
		}
		return new PauseMarkers(
				new HashSet<>(session.sql("keep-paused-trigger-groups").texts("groups", groups).strings()),
				new HashSet<>(session.sql("keep-paused-job-groups").texts("groups", jobGroups).strings()));
	}

	boolean covers(Trigger trigger) {
		return triggerGroups.contains(ALL) || triggerGroups.contains(trigger.getKey().getGroup())
				|| jobGroups.contains(trigger.getJobKey().getGroup());
	}

	/** While everything is paused, a new group is listed as paused too. */
	void markNewGroups(Session session, Collection<? extends Trigger> triggers) throws SQLException {
		if (triggerGroups.contains(ALL)) {
			List<String> groups = triggers.stream()
				.map((trigger) -> trigger.getKey().getGroup())
				.filter((group) -> !triggerGroups.contains(group))
				.distinct()
				.toList();
			session.sql("mark-trigger-group-paused").forEach(groups, (query, group) -> query.with("group", group));
		}
	}

}
