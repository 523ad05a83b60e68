package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.store.DueTriggerRepository;
import dev.quartet.internal.store.DueTriggerRepository.DueTrigger;
import dev.quartet.internal.store.RunTriggers;
import dev.quartet.internal.store.TriggerRow;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * The triggers that this node may fire.
 */
public final class DueTriggers {

	private final DueTriggerRepository repository;

	private final RunTriggers runTriggers;

	private final JobFilter filter;

	private final Coexistence coexistence;

	public DueTriggers(DueTriggerRepository repository, RunTriggers runTriggers, JobFilter filter,
			Coexistence coexistence) {
		this.repository = repository;
		this.runTriggers = runTriggers;
		this.filter = filter;
		this.coexistence = coexistence;
	}

	/** Locks the first that are due, in Quartz's order. */
	List<DueTrigger> lockFirst(Session session, long floor, long now, int limit) throws SQLException {
		return repository.lockDue(session, filter.selection(), floor, now, limit);
	}

	DueTriggerRepository.NextDue next(Session session, long now, long horizon) throws SQLException {
		return repository.nextDue(session, filter.selection(), -Long.MAX_VALUE, now, horizon);
	}

	/** Returns the next time that is still to come, without a look at what is overdue. */
	long upcoming(Session session, long now, long horizon) throws SQLException {
		return Objects.requireNonNullElse(
				repository.nextDue(session, filter.selection(), now + 1, now, horizon).upcoming(), horizon);
	}

	/**
	 * Moves those of the locked triggers to the queue that stand for runs which belong
	 * there, and returns the keys of those that it moved. A claim must not wait for a
	 * job's lock, so a locked job's triggers stay.
	 */
	Set<TriggerKey> moveRuns(Session session, List<DueTrigger> locked) throws SQLException, JobPersistenceException {
		List<TriggerRow> runs = locked.stream().filter(this::belongsInQueue).map(DueTrigger::trigger).toList();
		Set<JobKey> kept = filter.tryKeep(session, runs.stream().map(TriggerRow::job).collect(Collectors.toSet()));
		List<TriggerRow> movable = runs.stream().filter((run) -> kept.contains(run.job())).toList();
		return runTriggers.moveToRuns(session, movable);
	}

	/**
	 * Returns the triggers to fire.
	 * @param withSchedules whether to put first the annotated schedules that are due
	 * behind them
	 */
	List<DueTrigger> toFire(Session session, List<DueTrigger> locked, Set<TriggerKey> moved, boolean withSchedules,
			long now) throws SQLException {
		Set<TriggerKey> done = new HashSet<>(moved);
		List<DueTrigger> schedules = (withSchedules && filter.servesAnnotatedSchedules())
				? repository.lockDueSchedules(session, filter::mayServe, now, locked.size()) : List.of();
		return Stream.concat(schedules.stream(), locked.stream())
			.filter((row) -> done.add(row.trigger().key())
					&& !(belongsInQueue(row) && filter.isContended(row.job().key())))
			.toList();
	}

	private boolean belongsInQueue(DueTrigger row) {
		return QueuedRun.isRun(row.trigger().key()) && row.trigger().next() > 0 && row.job().className() != null
				&& !coexistence.keepsRunsAsTriggers(row.job().key(), row.job().className());
	}

}
