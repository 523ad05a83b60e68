package dev.quartet.internal.dispatch;

import java.sql.SQLException;
import java.time.Instant;

import dev.quartet.Attempt;
import dev.quartet.Outcome;
import dev.quartet.internal.cluster.Notification;
import dev.quartet.internal.cluster.Notifier;
import dev.quartet.internal.history.HistoryRepository;
import dev.quartet.internal.jdbc.Session;
import dev.quartet.internal.run.HistoryEntry;
import dev.quartet.internal.run.QueuedRun;
import dev.quartet.internal.run.RunIds;
import dev.quartet.internal.store.RunKeyRepository;
import dev.quartet.internal.store.StoreEvents;
import dev.quartet.internal.store.TriggerRow;
import dev.quartet.internal.support.Text;

/**
 * Reports triggers that can't fire, to the history and to the scheduler's listeners.
 */
public final class BadTriggers {

	private final HistoryRepository history;

	private final Notifier notifier;

	private final StoreEvents events;

	private final String node;

	public BadTriggers(HistoryRepository history, Notifier notifier, StoreEvents events, String node) {
		this.history = history;
		this.notifier = notifier;
		this.events = events;
		this.node = node;
	}

	/** Returns the history entry. A queued run ends with it. */
	HistoryEntry report(Session session, TriggerRow trigger, Throwable cause, long now) throws SQLException {
		boolean run = QueuedRun.isRun(trigger.key());
		String runId = run ? trigger.key().getName() : RunIds.next();
		int earlier = run ? history.attempts(session, runId).size() : 0;
		if (run) {
			RunKeyRepository.releaseUnknown(session, trigger.job(), runId);
			notifier.announce(session, Notification.FINISHES);
		}
		session.afterCommit(
				() -> events.error("Trigger " + trigger.key() + " can't fire and is now in the state ERROR", cause));
		Attempt attempt = new Attempt(earlier + 1, node, Instant.ofEpochMilli(trigger.next()), null,
				Instant.ofEpochMilli(now), Outcome.FAILED, Text.stackTrace(cause));
		return new HistoryEntry(runId, trigger.job(), trigger.key(), attempt, true, null, null);
	}

}
