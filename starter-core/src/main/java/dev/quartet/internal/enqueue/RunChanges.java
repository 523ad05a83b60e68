package dev.quartet.internal.enqueue;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.store.Coexistence;
import dev.quartet.internal.store.FiredTriggerRepository;
import dev.quartet.internal.store.Pauses;
import dev.quartet.internal.store.Removals;
import dev.quartet.internal.store.TriggerRepository;
import org.quartz.JobPersistenceException;
import org.quartz.Trigger;
import org.quartz.TriggerKey;

/**
 * The steps of cancelling and retrying a run that is stored.
 */
public final class RunChanges {

	private final TriggerRepository triggers;

	private final Removals removals;

	private final Pauses pauses;

	private final HistoryRepository history;

	private final Coexistence coexistence;

	private final Notifier notifier;

	public RunChanges(TriggerRepository triggers, Removals removals, Pauses pauses, HistoryRepository history,
			Coexistence coexistence, Notifier notifier) {
		this.triggers = triggers;
		this.removals = removals;
		this.pauses = pauses;
		this.history = history;
		this.coexistence = coexistence;
		this.notifier = notifier;
	}

	/**
	 * Tries twice, since the run may start or return to the queue during the first try.
	 */
	boolean cancel(Session session, String runId) throws SQLException, JobPersistenceException {
		for (int tries = 0; tries < 2; tries++) {
			if (FiredTriggerRepository.requestCancel(session, runId)) {
				notifier.announce(session, Notification.CANCELS);
				return true;
			}
			coexistence.beforeChange(session);
			if (removals.removeQueuedRun(session, runId)) {
				return true;
			}
		}
		return false;
	}

	Optional<HistoryEntry> reopen(Session session, String runId) throws SQLException {
		return history.reopen(session, runId);
	}

	/**
	 * Resets the trigger of a run that could not be read, which has the only copy of its
	 * data. Returns whether there is one.
	 */
	boolean resetError(Session session, String runId) throws SQLException {
		TriggerKey key = QueuedRun.keyOf(runId);
		boolean inError = triggers.state(session, key) == Trigger.TriggerState.ERROR;
		if (inError) {
			coexistence.beforeChange(session);
			pauses.resetErrors(session, List.of(key));
		}
		return inError;
	}

}
