package dev.quartet.rows;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

import dev.quartet.cluster.Broadcaster;
import dev.quartet.cluster.News;
import dev.quartet.jdbc.Keys;
import dev.quartet.jdbc.Query;
import dev.quartet.jdbc.Session;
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

	/** The job name in {@code PAUSED_JOBS} that stands for a whole group. */
	private static final String WHOLE_GROUP = "";

	private final JobRows jobs;

	private final TriggerRows triggers;

	private final Blocking blocking;

	private final Broadcaster broadcaster;

	public Pauses(JobRows jobs, TriggerRows triggers, Blocking blocking, Broadcaster broadcaster) {
		this.jobs = jobs;
		this.triggers = triggers;
		this.blocking = blocking;
		this.broadcaster = broadcaster;
	}

	public void pauseTriggers(Session session, Collection<TriggerKey> keys) throws SQLException {
		triggers.setState(session, keys,
				(row) -> row.is(Trigger.TriggerState.NORMAL) || row.is(Trigger.TriggerState.BLOCKED),
				TriggerStates.PAUSED);
	}

	/**
	 * Resumes a trigger. If its job was paused, the job's new runs are no longer held.
	 */
	public void resumeTrigger(Session session, TriggerKey key) throws SQLException {
		unmarkJobs(session, triggers.jobsOf(session, List.of(key)));
		resume(session, List.of(key), (row) -> true);
	}

	/**
	 * Pauses a job's triggers, and holds the runs that are enqueued for it from now on.
	 */
	public void pauseJob(Session session, JobKey job) throws SQLException {
		if (jobs.row(session, job).isPresent()) {
			session.sql("mark-job-paused").key(job).update();
			pauseTriggers(session, triggers.keysOfJobs(session, List.of(job)));
		}
	}

	public void resumeJob(Session session, JobKey job) throws SQLException {
		unmarkJobs(session, List.of(job));
		resume(session, triggers.keysOfJobs(session, List.of(job)), (row) -> true);
	}

	/** Returns the groups that were not paused before. */
	public List<String> pauseTriggerGroups(Session session, GroupMatcher<TriggerKey> matcher) throws SQLException {
		List<String> groups = triggers.groups(session, matcher);
		List<String> marked = new ArrayList<>();
		for (String group : groups) {
			if (session.sql("mark-trigger-group-paused").with("group", group).update() > 0) {
				marked.add(group);
			}
		}
		pauseTriggers(session, triggers.keysInGroups(session, groups));
		return marked;
	}

	/** Returns the matching groups that have triggers. */
	public List<String> resumeTriggerGroups(Session session, GroupMatcher<TriggerKey> matcher) throws SQLException {
		boolean all = matcher.getCompareWithOperator() == StringMatcher.StringOperatorName.ANYTHING;
		List<String> marked = session.sql("paused-trigger-groups")
			.strings()
			.stream()
			.filter((group) -> group.equals(PauseMarkers.ALL) ? all : Groups.matches(matcher, group))
			.sorted()
			.toList();
		session.sql("unmark-trigger-group").forEach(marked, (query, group) -> query.with("group", group));
		Set<JobKey> pausedJobs = new HashSet<>(pausedJobs(session));
		List<TriggerKey> keys = triggers.keysInGroups(session, triggers.groups(session, matcher));
		resume(session, keys, (row) -> !pausedJobs.contains(new JobKey(WHOLE_GROUP, row.job().getGroup())));
		return keys.stream().map(Key::getGroup).distinct().toList();
	}

	/** Returns the groups that were not paused before. */
	public List<String> pauseJobGroups(Session session, GroupMatcher<JobKey> matcher) throws SQLException {
		List<String> marked = new ArrayList<>();
		for (String group : jobs.groups(session, matcher)) {
			if (session.sql("mark-job-paused").key(new JobKey(WHOLE_GROUP, group)).update() > 0) {
				marked.add(group);
			}
		}
		pauseTriggers(session, triggers.keysOfJobs(session, jobs.keys(session, matcher)));
		return marked;
	}

	/** Returns the groups that were paused. */
	public List<String> resumeJobGroups(Session session, GroupMatcher<JobKey> matcher) throws SQLException {
		List<JobKey> marked = pausedJobs(session).stream()
			.filter((job) -> Groups.matches(matcher, job.getGroup()))
			.toList();
		unmarkJobs(session, marked);
		resume(session, triggers.keysOfJobs(session, jobs.keys(session, matcher)), (row) -> true);
		return marked.stream().filter((job) -> job.getName().equals(WHOLE_GROUP)).map(Key::getGroup).toList();
	}

	public void pauseAll(Session session) throws SQLException {
		session.sql("mark-trigger-group-paused").with("group", PauseMarkers.ALL).update();
		pauseTriggerGroups(session, GroupMatcher.anyTriggerGroup());
	}

	public void resumeAll(Session session) throws SQLException {
		unmarkJobs(session, pausedJobs(session));
		resumeTriggerGroups(session, GroupMatcher.anyTriggerGroup());
	}

	public Set<String> pausedTriggerGroups(Session session) throws SQLException {
		Set<String> groups = new HashSet<>(session.sql("paused-trigger-groups").strings());
		groups.remove(PauseMarkers.ALL);
		return groups;
	}

	/** Returns the paused jobs, and the paused job groups as keys with an empty name. */
	public List<JobKey> pausedJobs(Session session) throws SQLException {
		return session.sql("paused-jobs").list(Keys::job);
	}

	public void resetError(Session session, TriggerKey key) throws SQLException {
		resetErrors(session, List.of(key));
	}

	/** A trigger whose group or job was paused in the meantime comes back as paused. */
	public void resetErrors(Session session, Collection<TriggerKey> keys) throws SQLException {
		Set<String> groups = new HashSet<>(session.sql("keep-paused-trigger-groups")
			.texts("groups", keys.stream().map(Key::getGroup).distinct().toList())
			.strings());
		Set<JobKey> pausedJobs = new HashSet<>(pausedJobs(session));
		Predicate<TriggerRows.Locked> failed = (row) -> row.is(Trigger.TriggerState.ERROR);
		triggers
			.setState(session, keys,
					failed.and((row) -> groups.contains(row.key().getGroup()) || pausedJobs.contains(row.job())
							|| pausedJobs.contains(new JobKey(WHOLE_GROUP, row.job().getGroup()))),
					TriggerStates.PAUSED);
		release(session, keys, failed);
	}

	private void resume(Session session, Collection<TriggerKey> keys, Predicate<TriggerRows.Locked> test)
			throws SQLException {
		release(session, keys, test.and((row) -> row.is(Trigger.TriggerState.PAUSED)));
	}

	private void release(Session session, Collection<TriggerKey> keys, Predicate<TriggerRows.Locked> test)
			throws SQLException {
		Set<JobKey> held = blocking.isStored() ? blocking.held(session, triggers.jobsOf(session, keys)) : Set.of();
		if (!held.isEmpty()) {
			triggers.setState(session, keys, test.and((row) -> held.contains(row.job())), TriggerStates.BLOCKED);
		}
		triggers.setState(session, keys, test, TriggerStates.WAITING);
		broadcaster.announce(session, News.DUE_NOW);
	}

	private static void unmarkJobs(Session session, Collection<JobKey> keys) throws SQLException {
		session.sql("unmark-job").forEach(Keys.inLockOrder(keys), Query::key);
	}

}
