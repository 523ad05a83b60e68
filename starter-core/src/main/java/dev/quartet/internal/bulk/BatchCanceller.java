package dev.quartet.internal.bulk;

import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.enqueue.RunChanges;
import dev.quartet.internal.jdbc.Keys;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.AttemptRepository;
import dev.quartet.internal.store.Chunks;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.store.LockedTrigger;
import dev.quartet.internal.store.Removals;
import dev.quartet.internal.store.TriggerRepository;
import dev.quartet.internal.store.UnfinishedRuns;
import org.quartz.JobKey;
import org.quartz.JobPersistenceException;
import org.quartz.TriggerKey;

/**
 * Cancels a chunk of runs, each as {@link RunChanges} cancels one.
 */
public final class BatchCanceller {

	/** A run's row is replaced when an attempt ends and another follows. */
	private static final int TRIES = 3;

	private final TriggerRepository triggers;

	private final Removals removals;

	private final RunChanges changes;

	private final Coexistence coexistence;

	private final Notifier notifier;

	public BatchCanceller(TriggerRepository triggers, Removals removals, RunChanges changes, Coexistence coexistence,
			Notifier notifier) {
		this.triggers = triggers;
		this.removals = removals;
		this.changes = changes;
		this.coexistence = coexistence;
		this.notifier = notifier;
	}

	/** Removes those of the runs that wait, and interrupts the others. */
	public void cancel(Session session, List<String> runIds) throws SQLException, JobPersistenceException {
		cancel(session, runIds, Running.INTERRUPT);
	}

	/** Returns how many of the runs it has cancelled. */
	int cancel(Session session, List<String> runIds, Running running) throws SQLException, JobPersistenceException {
		coexistence.beforeChange(session);
		Set<String> attempts = keepFirings(session, runIds);
		int removed = removeTriggers(session, runIds, running == Running.ERASE);
		List<String> rest = runIds;
		for (int tries = 0; tries < TRIES && !rest.isEmpty(); tries++) {
			List<UnfinishedRuns.Sized> rows = UnfinishedRuns.sizes(session, rest);
			List<String> ids = rows.stream().map(UnfinishedRuns.Sized::id).distinct().toList();
			int queued = removeQueued(session, rows);
			List<UnfinishedRuns.Row> started = (queued < ids.size()) ? UnfinishedRuns.lockRunning(session, ids)
					: List.of();
			List<String> startedIds = started.stream().map(UnfinishedRuns.Row::id).toList();
			started.forEach((run) -> attempts.add(Objects.requireNonNull(run.attemptId())));
			if (running == Running.ERASE) {
				UnfinishedRuns.eraseData(session, startedIds);
			}
			removed += queued;
			rest = (queued + started.size() < ids.size())
					? ids.stream().filter((id) -> !startedIds.contains(id)).toList() : List.of();
		}
		return removed + stop(session, attempts, running) + changes.releaseSequences(session, runIds);
	}

	/** Keeps the firings of plain jobs from ending, and returns their attempts' ids. */
	private static Set<String> keepFirings(Session session, List<String> runIds) throws SQLException {
		Set<String> wanted = Set.copyOf(runIds);
		Set<String> attempts = new HashSet<>();
		for (UnfinishedRuns.Row fired : UnfinishedRuns.fired(session, null)) {
			String attempt = Objects.requireNonNull(fired.attemptId());
			if (wanted.contains(fired.id()) && FiredTriggerRepository.keep(session, attempt)) {
				attempts.add(attempt);
			}
		}
		return attempts;
	}

	/** The trigger of a run that has started stays, unless its data has to go. */
	private int removeTriggers(Session session, List<String> runIds, boolean evenFired)
			throws SQLException, JobPersistenceException {
		List<TriggerKey> keys = Keys.inLockOrder(runIds.stream().map(QueuedRun::keyOf).toList());
		List<JobKey> owners = triggers.jobsOf(session, keys);
		if (owners.isEmpty()) {
			return 0;
		}
		removals.lockNonDurable(session, owners);
		List<TriggerKey> removable = triggers.lock(session, keys)
			.stream()
			.filter((row) -> evenFired || row.next() != null)
			.map(LockedTrigger::key)
			.toList();
		removals.removeTriggers(session, removable);
		return removable.size();
	}

	private int removeQueued(Session session, List<UnfinishedRuns.Sized> rows)
			throws SQLException, JobPersistenceException {
		int removed = 0;
		for (List<UnfinishedRuns.Sized> some : Chunks.bySize(rows, UnfinishedRuns.Sized::bytes)) {
			removed += removals.removeQueuedRuns(session,
					Keys.inLockOrder(some.stream().map(UnfinishedRuns.Sized::job).toList()),
					some.stream().map(UnfinishedRuns.Sized::id).distinct().toList());
		}
		return removed;
	}

	private int stop(Session session, Set<String> attempts, Running running) throws SQLException {
		if (attempts.isEmpty() || running == Running.LEAVE) {
			return 0;
		}
		if (running == Running.ERASE) {
			AttemptRepository.requestErasure(session, attempts);
		}
		else {
			AttemptRepository.requestCancel(session, attempts);
		}
		notifier.announce(session, Notification.CANCELS);
		return attempts.size();
	}

	/** What becomes of a run that has started. */
	enum Running {

		LEAVE, INTERRUPT, ERASE

	}

}
