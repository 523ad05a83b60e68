package dev.quartet.internal.store;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

import dev.quartet.internal.definition.JtaJobs;
import dev.quartet.internal.jdbc.CallerTransactions;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.SqlWork;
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
 * Quartz's {@link JobStore}, as applications reach it through the {@link Scheduler}.
 * Every method joins the caller's transaction.
 */
public final class StoredSchedule extends PassiveJobStore {

	private final CallerTransactions transactions;

	private final JobRepository jobs;

	private final TriggerRepository triggers;

	private final TriggerWriter writer;

	private final Calendars calendars;

	private final Pauses pauses;

	private final Removals removals;

	private final Coexistence coexistence;

	public StoredSchedule(CallerTransactions transactions, JobRepository jobs, TriggerRepository triggers,
			TriggerWriter writer, Calendars calendars, Pauses pauses, Removals removals, Coexistence coexistence) {
		this.transactions = transactions;
		this.jobs = jobs;
		this.triggers = triggers;
		this.writer = writer;
		this.calendars = calendars;
		this.pauses = pauses;
		this.removals = removals;
		this.coexistence = coexistence;

	}

	@Override
	public void storeJobAndTrigger(JobDetail job, OperableTrigger trigger) throws JobPersistenceException {
		storeJobsAndTriggers(Map.of(job, Set.of(trigger)), false);
	}

	@Override
	public void storeJobsAndTriggers(Map<JobDetail, Set<? extends Trigger>> all, boolean replace)
			throws JobPersistenceException {
		// Quartz allows no job, for triggers of jobs that exist, and no triggers.
		List<JobDetail> details = all.keySet()
			.stream()
			.filter(Objects::nonNull)
			.sorted(Comparator.comparing(JobDetail::getKey, Keys.LOCK_ORDER))
			.toList();
		for (JobDetail job : details) {
			JtaJobs.refuseToStore(job);
		}
		List<Trigger> added = all.values().stream().filter(Objects::nonNull).<Trigger>flatMap(Set::stream).toList();
		transactions.writeOrUndo(storing(replace, (session) -> {
			TriggerWriter.Kept kept = writer.keep(session, added);
			for (List<JobDetail> chunk : Chunks.of(details)) {
				jobs.store(session, chunk, replace);
			}
			writer.store(session, kept, replace);
		}));
	}

	@Override
	public void storeJob(JobDetail job, boolean replace) throws JobPersistenceException {
		JtaJobs.refuseToStore(job);
		transactions.write(storing(replace, (session) -> jobs.store(session, List.of(job), replace)));
	}

	@Override
	public void storeTrigger(OperableTrigger trigger, boolean replace) throws JobPersistenceException {
		transactions.write(storing(replace, (session) -> writer.store(session, List.of(trigger), replace)));
	}

	@Override
	public boolean replaceTrigger(TriggerKey key, OperableTrigger trigger) throws JobPersistenceException {
		return transactions.writeOrUndo((session) -> {
			coexistence.beforeChange(session);
			TriggerWriter.Kept kept = writer.keep(session, List.of(trigger));
			jobs.keep(session, List.of(trigger.getJobKey()));
			List<LockedTrigger> old = triggers.lock(session, List.of(key));
			if (old.isEmpty()) {
				return false;
			}
			if (!old.get(0).job().equals(trigger.getJobKey())) {
				throw new JobPersistenceException("New trigger is not related to the same job as the old trigger.");
			}
			boolean sameKey = key.equals(trigger.getKey());
			// The wait for the trigger may have been one for a pause of its group.
			boolean missedPause = old.get(0).is(Trigger.TriggerState.PAUSED) && !kept.paused().covers(trigger);
			writer.store(session, missedPause ? writer.keep(session, List.of(trigger)) : kept, sameKey);
			removals.deleteTriggers(session, sameKey ? List.of() : List.of(key));
			return true;
		});
	}

	@Override
	public boolean removeJob(JobKey key) throws JobPersistenceException {
		return removeJobs(List.of(key));
	}

	@Override
	public boolean removeJobs(List<JobKey> keys) throws JobPersistenceException {
		return change((session) -> removals.removeJobs(session, keys));
	}

	@Override
	public boolean removeTrigger(TriggerKey key) throws JobPersistenceException {
		return removeTriggers(List.of(key));
	}

	@Override
	public boolean removeTriggers(List<TriggerKey> keys) throws JobPersistenceException {
		return change((session) -> removals.removeTriggers(session, keys));
	}

	@Override
	public void clearAllSchedulingData() throws JobPersistenceException {
		write((session) -> {
			PauseRepository.unmarkAll(session);
			List<String> names = calendars.lockAll(session);
			removals.removeJobs(session, jobs.keys(session, GroupMatcher.anyJobGroup()));
			for (String name : names) {
				calendars.remove(session, name);
			}
			session.sql("DELETE FROM QRTZ_DECLARATIONS WHERE sched_name = :sched").update();
		});
	}

	@Override
	public @Nullable JobDetail retrieveJob(JobKey key) throws JobPersistenceException {
		return transactions.<@Nullable JobDetail>read((session) -> jobs.find(session, key));
	}

	@Override
	public List<JobDetail> getJobDetails(GroupMatcher<JobKey> matcher) throws JobPersistenceException {
		return transactions.read((session) -> jobs.find(session, matcher));
	}

	@Override
	public @Nullable OperableTrigger retrieveTrigger(TriggerKey key) throws JobPersistenceException {
		return transactions.read((session) -> triggers.find(session, List.of(key))).stream().findFirst().orElse(null);
	}

	@Override
	public List<OperableTrigger> getTriggersForJob(JobKey key) throws JobPersistenceException {
		return transactions.read((session) -> triggers.find(session, triggers.keysOfJobs(session, List.of(key))));
	}

	@Override
	public List<OperableTrigger> getTriggersByJobAndTriggerGroup(GroupMatcher<JobKey> ofJobs,
			GroupMatcher<TriggerKey> ofTriggers) throws JobPersistenceException {
		return transactions.read((session) -> {
			List<TriggerKey> keys = triggers.keysOfJobs(session, jobs.keys(session, ofJobs));
			return triggers.find(session, keys.stream().filter(ofTriggers::isMatch).toList());
		});
	}

	@Override
	public boolean checkExists(JobKey key) throws JobPersistenceException {
		return transactions.read((session) -> jobs.row(session, key).isPresent());
	}

	@Override
	public boolean checkExists(TriggerKey key) throws JobPersistenceException {
		return getTriggerState(key) != Trigger.TriggerState.NONE;
	}

	@Override
	public Trigger.TriggerState getTriggerState(TriggerKey key) throws JobPersistenceException {
		return transactions.read((session) -> triggers.state(session, key));
	}

	@Override
	public Set<JobKey> getJobKeys(GroupMatcher<JobKey> matcher) throws JobPersistenceException {
		return new HashSet<>(transactions.read((session) -> jobs.keys(session, matcher)));
	}

	@Override
	public Set<TriggerKey> getTriggerKeys(GroupMatcher<TriggerKey> matcher) throws JobPersistenceException {
		return new HashSet<>(
				transactions.read((session) -> triggers.keysInGroups(session, triggers.groups(session, matcher))));
	}

	@Override
	public List<String> getJobGroupNames() throws JobPersistenceException {
		return transactions.read((session) -> jobs.groups(session, GroupMatcher.anyJobGroup()));
	}

	@Override
	public List<String> getTriggerGroupNames() throws JobPersistenceException {
		return transactions.read((session) -> triggers.groups(session, GroupMatcher.anyTriggerGroup()));
	}

	@Override
	public int getNumberOfJobs() throws JobPersistenceException {
		return transactions.read(jobs::count);
	}

	@Override
	public int getNumberOfTriggers() throws JobPersistenceException {
		return transactions.read(triggers::count);
	}

	@Override
	public void storeCalendar(String name, Calendar calendar, boolean replace, boolean updateTriggers)
			throws JobPersistenceException {
		transactions.writeOrUndo(
				storing(replace, (session) -> calendars.store(session, name, calendar, replace, updateTriggers)));
	}

	@Override
	public boolean removeCalendar(String name) throws JobPersistenceException {
		return change((session) -> calendars.remove(session, name));
	}

	@Override
	public @Nullable Calendar retrieveCalendar(String name) throws JobPersistenceException {
		return transactions.<@Nullable Calendar>read((session) -> calendars.find(session, name));
	}

	@Override
	public List<String> getCalendarNames() throws JobPersistenceException {
		return transactions.read(calendars::names);
	}

	@Override
	public int getNumberOfCalendars() throws JobPersistenceException {
		return getCalendarNames().size();
	}

	@Override
	public void pauseTrigger(TriggerKey key) throws JobPersistenceException {
		write((session) -> pauses.pauseTrigger(session, key));
	}

	@Override
	public void resumeTrigger(TriggerKey key) throws JobPersistenceException {
		write((session) -> pauses.resumeTrigger(session, key));
	}

	@Override
	public void pauseJob(JobKey key) throws JobPersistenceException {
		write((session) -> pauses.pauseJob(session, key));
	}

	@Override
	public void resumeJob(JobKey key) throws JobPersistenceException {
		write((session) -> pauses.resumeJob(session, key));
	}

	@Override
	public Collection<String> pauseTriggers(GroupMatcher<TriggerKey> matcher) throws JobPersistenceException {
		return change((session) -> pauses.pauseTriggerGroups(session, matcher));
	}

	@Override
	public Collection<String> resumeTriggers(GroupMatcher<TriggerKey> matcher) throws JobPersistenceException {
		return change((session) -> pauses.resumeTriggerGroups(session, matcher));
	}

	@Override
	public Collection<String> pauseJobs(GroupMatcher<JobKey> matcher) throws JobPersistenceException {
		return change((session) -> pauses.pauseJobGroups(session, matcher));
	}

	@Override
	public Collection<String> resumeJobs(GroupMatcher<JobKey> matcher) throws JobPersistenceException {
		return change((session) -> pauses.resumeJobGroups(session, matcher));
	}

	@Override
	public void pauseAll() throws JobPersistenceException {
		write(pauses::pauseAll);
	}

	@Override
	public void resumeAll() throws JobPersistenceException {
		write(pauses::resumeAll);
	}

	@Override
	public Set<String> getPausedTriggerGroups() throws JobPersistenceException {
		return transactions.read(pauses::pausedTriggerGroups);
	}

	@Override
	public void resetTriggerFromErrorState(TriggerKey key) throws JobPersistenceException {
		write((session) -> pauses.resetErrors(session, List.of(key)));
	}

	private void write(SqlWork.Step step) throws JobPersistenceException {
		change(SqlWork.of(step));
	}

	private <T> T change(SqlWork<T> work) throws JobPersistenceException {
		return transactions.write((session) -> {
			coexistence.beforeChange(session);
			return work.apply(session);
		});
	}

	/** Only a replacement takes the coexistence lock: nobody can overwrite a new row. */
	private SqlWork<Boolean> storing(boolean replace, SqlWork.Step step) {
		return SqlWork.of((session) -> {
			if (replace) {
				coexistence.beforeChange(session);
			}
			step.apply(session);
		});
	}

}
