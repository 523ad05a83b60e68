package dev.quartet.internal.manual;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.CalendarRepository;
import dev.quartet.internal.store.JobRepository;
import dev.quartet.internal.store.LockedTrigger;
import dev.quartet.internal.store.Removals;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.TriggerWriter;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.OperableTrigger;

/**
 * What the test kit reads and changes in the store beyond the public API.
 */
public final class ManualStore {

	private final JobRepository jobs;

	private final TriggerRepository triggers;

	private final CalendarRepository calendars;

	private final TriggerWriter writer;

	private final Removals removals;

	public ManualStore(JobRepository jobs, TriggerRepository triggers, CalendarRepository calendars,
			TriggerWriter writer, Removals removals) {
		this.jobs = jobs;
		this.triggers = triggers;
		this.calendars = calendars;
		this.writer = writer;
		this.removals = removals;
	}

	List<JobKey> jobs(Session session) throws SQLException {
		return jobs.keys(session, GroupMatcher.anyJobGroup());
	}

	List<QueuedRun> queued(Session session) throws SQLException, JobPersistenceException {
		return triggers.find(session, triggers.keysInGroups(session, List.of(QueuedRun.GROUP)))
			.stream()
			.filter((trigger) -> QueuedRun.isRun(trigger.getKey()) && trigger.getNextFireTime() != null)
			.sorted(new Trigger.TriggerTimeComparator())
			.map(QueuedRun::of)
			.toList();
	}

	void moveSchedules(Session session, BiPredicate<OperableTrigger, @Nullable Calendar> move)
			throws SQLException, JobPersistenceException {
		List<String> groups = new ArrayList<>(triggers.groups(session, GroupMatcher.anyTriggerGroup()));
		groups.remove(QueuedRun.GROUP);
		List<TriggerKey> finished = new ArrayList<>();
		for (LockedTrigger locked : triggers.lock(session, triggers.keysInGroups(session, groups))) {
			OperableTrigger trigger = triggers.find(session, List.of(locked.key())).get(0);
			if (move.test(trigger, calendars.find(session, trigger.getCalendarName()))) {
				writer.overwrite(session, locked, trigger, locked.state());
			}
			else {
				finished.add(locked.key());
			}
		}
		removals.removeTriggers(session, finished);
	}

}
