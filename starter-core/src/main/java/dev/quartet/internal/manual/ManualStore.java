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
import dev.quartet.internal.store.RunRepository;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.TriggerWriter;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.OperableTrigger;

/**
 * What the test kit reads and changes in the store beyond the public API.
 */
public final class ManualStore {

	private final JobRepository jobs;

	private final RunRepository runs;

	private final TriggerRepository triggers;

	private final CalendarRepository calendars;

	private final TriggerWriter writer;

	private final Removals removals;

	public ManualStore(JobRepository jobs, RunRepository runs, TriggerRepository triggers, CalendarRepository calendars,
			TriggerWriter writer, Removals removals) {
		this.jobs = jobs;
		this.runs = runs;
		this.triggers = triggers;
		this.calendars = calendars;
		this.writer = writer;
		this.removals = removals;
	}

	List<JobKey> jobs(Session session) throws SQLException {
		return jobs.keys(session, GroupMatcher.anyJobGroup());
	}

	/** Returns the runs that wait, the earliest first. */
	List<QueuedRun> queued(Session session) throws SQLException {
		List<QueuedRun> queued = new ArrayList<>();
		for (String id : session
			.sql("SELECT run_id FROM QRTZ_RUNS WHERE state <> 'RUNNING' ORDER BY due_at, priority DESC, run_id")
			.strings()) {
			runs.find(session, id).map(RunRepository.Row::run).ifPresent(queued::add);
		}
		return queued;
	}

	void moveSchedules(Session session, BiPredicate<OperableTrigger, @Nullable Calendar> move)
			throws SQLException, JobPersistenceException {
		List<String> groups = triggers.groups(session, GroupMatcher.anyTriggerGroup());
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
