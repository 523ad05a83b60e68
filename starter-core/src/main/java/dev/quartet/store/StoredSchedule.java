package dev.quartet.store;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import dev.quartet.execution.JtaJobs;
import dev.quartet.jdbc.Calls;
import dev.quartet.jdbc.Work;
import dev.quartet.rows.Chunks;
import dev.quartet.rows.Tables;
import dev.quartet.rows.TriggerRows;
import org.jspecify.annotations.Nullable;
import org.quartz.Calendar;
import org.quartz.JobDetail;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.Scheduler;
import org.quartz.Trigger;
import org.quartz.TriggerKey;
import org.quartz.impl.matchers.GroupMatcher;
import org.quartz.spi.JobStore;
import org.quartz.spi.OperableTrigger;

/**
 * The half of the {@link JobStore} SPI that applications reach through the
 * {@link Scheduler}. Every method joins the caller's transaction.
 */
abstract class StoredSchedule implements JobStore {

	private final Calls calls;

	private final Tables tables;

	StoredSchedule(Calls calls, Tables tables) {
		this.calls = calls;
		this.tables = tables;
	}

	@Override
	public void storeJobAndTrigger(JobDetail job, OperableTrigger trigger) throws JobPersistenceException {
		storeJobsAndTriggers(Map.of(job, Set.of(trigger)), false);
	}

	@Override
	public void storeJobsAndTriggers(Map<JobDetail, Set<? extends Trigger>> all, boolean replace)
			throws JobPersistenceException {
		// Quartz allows no job, for triggers of jobs that exist, and no triggers.
		List<JobDetail> jobs = all.keySet().stream().filter(Objects::nonNull).toList();
		for (JobDetail job : jobs) {
			JtaJobs.refuseToStore(job);
		}
		List<Trigger> triggers = all.values().stream().filter(Objects::nonNull).<Trigger>flatMap(Set::stream).toList();
		calls.writeOrUndo(storing(replace, (session) -> {
			for (List<JobDetail> chunk : Chunks.of(jobs)) {
				tables.jobs().store(session, chunk, replace);
			}
			tables.writer().store(session, triggers, replace);
		}));
	}

	@Override
	public void storeJob(JobDetail job, boolean replace) throws JobPersistenceException {
		JtaJobs.refuseToStore(job);
		calls.write(storing(replace, (session) -> tables.jobs().store(session, List.of(job), replace)));
	}

	@Override
	public void storeTrigger(OperableTrigger trigger, boolean replace) throws JobPersistenceException {
		calls.write(storing(replace, (session) -> tables.writer().store(session, List.of(trigger), replace)));
	}

	@Override
	public boolean replaceTrigger(TriggerKey key, OperableTrigger trigger) throws JobPersistenceException {
		return calls.writeOrUndo((session) -> {
			tables.stock().lock(session);
			tables.jobs().keep(session, List.of(trigger.getJobKey()));
			List<TriggerRows.Locked> old = tables.triggers().lock(session, List.of(key));
			if (old.isEmpty()) {
				return false;
			}
			if (!old.get(0).job().equals(trigger.getJobKey())) {
				throw new JobPersistenceException("New trigger is not related to the same job as the old trigger.");
			}
			boolean sameKey = key.equals(trigger.getKey());
			tables.writer().store(session, List.of(trigger), sameKey);
			tables.removals().deleteTriggers(session, sameKey ? List.of() : List.of(key));
			return true;
		});
	}

	@Override
	public boolean removeJob(JobKey key) throws JobPersistenceException {
		return removeJobs(List.of(key));
	}

	@Override
	public boolean removeJobs(List<JobKey> keys) throws JobPersistenceException {
		return change((session) -> tables.removals().removeJobs(session, keys));
	}

	@Override
	public boolean removeTrigger(TriggerKey key) throws JobPersistenceException {
		return removeTriggers(List.of(key));
	}

	@Override
	public boolean removeTriggers(List<TriggerKey> keys) throws JobPersistenceException {
		return change((session) -> tables.removals().removeTriggers(session, keys));
	}

	@Override
	public void clearAllSchedulingData() throws JobPersistenceException {
		write((session) -> {
			tables.removals().removeJobs(session, tables.jobs().keys(session, GroupMatcher.anyJobGroup()));
			for (String name : tables.calendars().names(session)) {
				tables.calendars().remove(session, name);
			}
			tables.pauses().resumeAll(session);
			session.sql("delete-declarations").update();
		});
	}

	@Override
	public @Nullable JobDetail retrieveJob(JobKey key) throws JobPersistenceException {
		return calls.<@Nullable JobDetail>read((session) -> tables.jobs().find(session, key));
	}

	@Override
	public List<JobDetail> getJobDetails(GroupMatcher<JobKey> matcher) throws JobPersistenceException {
		return calls.read((session) -> tables.jobs().find(session, matcher));
	}

	@Override
	public @Nullable OperableTrigger retrieveTrigger(TriggerKey key) throws JobPersistenceException {
		return calls.read((session) -> tables.triggers().find(session, List.of(key))).stream().findFirst().orElse(null);
	}

	@Override
	public List<OperableTrigger> getTriggersForJob(JobKey key) throws JobPersistenceException {
		return calls
			.read((session) -> tables.triggers().find(session, tables.triggers().keysOfJobs(session, List.of(key))));
	}

	@Override
	public List<OperableTrigger> getTriggersByJobAndTriggerGroup(GroupMatcher<JobKey> jobs,
			GroupMatcher<TriggerKey> triggers) throws JobPersistenceException {
		return calls.read((session) -> {
			List<TriggerKey> keys = tables.triggers().keysOfJobs(session, tables.jobs().keys(session, jobs));
			return tables.triggers().find(session, keys.stream().filter(triggers::isMatch).toList());
		});
	}

	@Override
	public boolean checkExists(JobKey key) throws JobPersistenceException {
		return calls.read((session) -> tables.jobs().row(session, key).isPresent());
	}

	@Override
	public boolean checkExists(TriggerKey key) throws JobPersistenceException {
		return getTriggerState(key) != Trigger.TriggerState.NONE;
	}

	@Override
	public Trigger.TriggerState getTriggerState(TriggerKey key) throws JobPersistenceException {
		return calls.read((session) -> tables.triggers().state(session, key));
	}

	@Override
	public Set<JobKey> getJobKeys(GroupMatcher<JobKey> matcher) throws JobPersistenceException {
		return new HashSet<>(calls.read((session) -> tables.jobs().keys(session, matcher)));
	}

	@Override
	public Set<TriggerKey> getTriggerKeys(GroupMatcher<TriggerKey> matcher) throws JobPersistenceException {
		return new HashSet<>(calls
			.read((session) -> tables.triggers().keysInGroups(session, tables.triggers().groups(session, matcher))));
	}

	@Override
	public List<String> getJobGroupNames() throws JobPersistenceException {
		return calls.read((session) -> session.sql("job-groups").strings());
	}

	@Override
	public List<String> getTriggerGroupNames() throws JobPersistenceException {
		return calls.read((session) -> session.sql("trigger-groups").strings());
	}

	@Override
	public int getNumberOfJobs() throws JobPersistenceException {
		return calls.read((session) -> session.sql("count-jobs").number()).intValue();
	}

	@Override
	public int getNumberOfTriggers() throws JobPersistenceException {
		return calls.read((session) -> session.sql("count-triggers").number()).intValue();
	}

	@Override
	public void storeCalendar(String name, Calendar calendar, boolean replace, boolean updateTriggers)
			throws JobPersistenceException {
		calls.writeOrUndo(storing(replace,
				(session) -> tables.calendars().store(session, name, calendar, replace, updateTriggers)));
	}

	@Override
	public boolean removeCalendar(String name) throws JobPersistenceException {
		return change((session) -> tables.calendars().remove(session, name));
	}

	@Override
	public @Nullable Calendar retrieveCalendar(String name) throws JobPersistenceException {
		return calls.<@Nullable Calendar>read((session) -> tables.calendars().find(session, name));
	}

	@Override
	public List<String> getCalendarNames() throws JobPersistenceException {
		return calls.read(tables.calendars()::names);
	}

	@Override
	public int getNumberOfCalendars() throws JobPersistenceException {
		return getCalendarNames().size();
	}

	@Override
	public void pauseTrigger(TriggerKey key) throws JobPersistenceException {
		write((session) -> tables.pauses().pauseTriggers(session, List.of(key)));
	}

	@Override
	public void resumeTrigger(TriggerKey key) throws JobPersistenceException {
		write((session) -> tables.pauses().resumeTrigger(session, key));
	}

	@Override
	public void pauseJob(JobKey key) throws JobPersistenceException {
		write((session) -> tables.pauses().pauseJob(session, key));
	}

	@Override
	public void resumeJob(JobKey key) throws JobPersistenceException {
		write((session) -> tables.pauses().resumeJob(session, key));
	}

	@Override
	public Collection<String> pauseTriggers(GroupMatcher<TriggerKey> matcher) throws JobPersistenceException {
		return change((session) -> tables.pauses().pauseTriggerGroups(session, matcher));
	}

	@Override
	public Collection<String> resumeTriggers(GroupMatcher<TriggerKey> matcher) throws JobPersistenceException {
		return change((session) -> tables.pauses().resumeTriggerGroups(session, matcher));
	}

	@Override
	public Collection<String> pauseJobs(GroupMatcher<JobKey> matcher) throws JobPersistenceException {
		return change((session) -> tables.pauses().pauseJobGroups(session, matcher));
	}

	@Override
	public Collection<String> resumeJobs(GroupMatcher<JobKey> matcher) throws JobPersistenceException {
		return change((session) -> tables.pauses().resumeJobGroups(session, matcher));
	}

	@Override
	public void pauseAll() throws JobPersistenceException {
		write(tables.pauses()::pauseAll);
	}

	@Override
	public void resumeAll() throws JobPersistenceException {
		write(tables.pauses()::resumeAll);
	}

	@Override
	public Set<String> getPausedTriggerGroups() throws JobPersistenceException {
		return calls.read(tables.pauses()::pausedTriggerGroups);
	}

	@Override
	public void resetTriggerFromErrorState(TriggerKey key) throws JobPersistenceException {
		write((session) -> tables.pauses().resetError(session, key));
	}

	private void write(Work.Step step) throws JobPersistenceException {
		change(Work.of(step));
	}

	private <T> T change(Work<T> work) throws JobPersistenceException {
		return calls.write((session) -> {
			tables.stock().lock(session);
			return work.apply(session);
		});
	}

	/**
	 * Stock Quartz can't overwrite a row that is new, so an insert does not hold it up.
	 */
	private Work<Boolean> storing(boolean replace, Work.Step step) {
		return Work.of((session) -> {
			if (replace) {
				tables.stock().lock(session);
			}
			step.apply(session);
		});
	}

}
